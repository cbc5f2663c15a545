"""The forms that a node's baskets can have."""

from bitmine.query.rows import RowTable

# A table holds the baskets of a node, over the columns that were still in play there.
SHARED = 0  # the rows of the whole query, which all threads read
ROWS = 1  # rows in this thread's cells
GATHERED = 2  # rows copied from the source table, and not yet laid out
BITS = 3  # a bit matrix with a bit for each basket
MERGED = 4  # a bit matrix in which equal rows are merged and weighted


class Table(RowTable):
    form: int
    source: int
    items: int  # where each column's item lies among the cells
    matrix: int  # where the columns lie among the words, one after another
    width: int  # words to a column
    shifts: int  # for each word of a column, the log of its rows' weight
    heavy: int  # how many of a column's last words hold rows that are frequent by themselves
    base: int  # the weight of the rows that hold every column, which the matrix leaves out
