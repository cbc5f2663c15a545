"""Category trees, DiverseRank, its bounds and the top k."""
