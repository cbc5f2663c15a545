"""The default strategy: GenMax's backtracking, with maximality decided from the data.

A node has chosen items, candidates, and excluded items: those that are frequent with the chosen ones
but are another branch's to add. A set is maximal if nothing is left of the last two. No list of found
sets is needed, so any subtree is a task of its own.

    plan     what a query's tasks share, and the first of them
    tasks    pieces of the search, and how they are cut
    worker   one thread's buffers: loads, runs and splits a task
    root     the table that every task starts from
    breadth  which of its baskets can hold a set that scores 1

    search   the backtracking loop (compiled, as are the rest)
    sparse   a branch on lists of rows
    dense    a branch on a bit matrix
    clean    which branches to skip, where single rows are frequent
    repack   when to shrink a bit matrix to what is still in play
    merge    how: equal rows become one with a weight, by way of `tiles`
    exhaust  when to finish a node in one step
    lattice  how: the counts of all subsets of its candidates, from which `subsets` picks and `spoil` weeds
    matrix   counting in a bit matrix
    report   writes the sets found
    space    the state that they share, and `table`, the layouts of a node's baskets
"""
