"""The sinks: keep every set, keep the best, or count them."""
