"""Rankings: each is a measure of a set, with its bound on the sets below a node."""
