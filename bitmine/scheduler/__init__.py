"""Running a search: on threads or a cluster, within limits, with progress and checkpoints."""
