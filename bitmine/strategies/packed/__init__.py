"""The default strategy: GenMax's backtracking, with maximality decided from the data.

A node has chosen items, candidates, and excluded items: those that are frequent with the chosen ones
but are another branch's to add. A set is maximal if nothing is left of the last two. No list of found
sets is needed, so any subtree is a task of its own. `docs/algorithms.md` ties each step to its function.
"""
