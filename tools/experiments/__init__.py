"""Our counterpart of each experiment in the two papers: `python -m tools.experiments`."""
