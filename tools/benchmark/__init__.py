"""Times bitmine beside its peers, and checks the results as it goes. Run `python -m tools.benchmark --help`."""
