"""The miners that users call."""
