"""The category tree, and DiverseRank in exact fractions."""
