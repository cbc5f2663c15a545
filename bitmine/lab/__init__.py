"""For researchers: strategies side by side, and synthetic data to run them on."""
