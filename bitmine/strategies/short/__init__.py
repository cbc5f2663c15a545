"""The search from the short side, for few baskets with many items (Pan et al.'s CARPENTER, 2003).

Closed sets of items and closed sets of baskets correspond one to one. So a node is a set of baskets, with the
list of the items that they share, and a branch adds one more basket. Counts rise on the way down.
"""
