"""What is asked: a target, a threshold and constraints, and the baskets in the layouts that kernels read."""
