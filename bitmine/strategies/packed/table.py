"""The layouts that a node's baskets can have."""

from bitmine.compiled import record
from bitmine.query.rows import ROW_FIELDS

# A table holds the baskets of a node, over the columns that were still in play there.
SHARED = 0  # the rows of the whole query, which all threads read
ROWS = 1  # rows in this thread's cells
GATHERED = 2  # rows copied from the source table, and not yet laid out
BITS = 3  # a bit matrix with a bit for each basket
MERGED = 4  # a bit matrix in which equal rows are merged and weighted

TABLE = record(
    *ROW_FIELDS,
    "layout",
    "source",
    "items",  # where each column's item lies among the cells
    "matrix",  # where the columns lie among the words, one after another
    "width",  # words to a column
    "shifts",  # for each word of a column, the log of its rows' weight
    "heavy",  # how many of a column's last words hold rows that are frequent by themselves
    "base",  # the weight of the rows that hold every column, which the matrix leaves out
)
