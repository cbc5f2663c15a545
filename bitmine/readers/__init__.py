"""From data as people have it to order lines and trees. Each row uses only those below it.

read, trees/                     choose the way in
layouts, orders, ragged, fimi    what the cells mean
roles, bins, splitting           ids, customers, attributes and `keep`; ranges; baskets within cells
conditions, attributes           SQL conditions, and the columns that they look at
formats, folders                 which reader a file needs, and which files a name stands for
scans, sql, records, frames      tables: through DuckDB, from JSON and cursors, from data frames
grid, delimited, workbooks, arff tables from rows of cells
table, cells, numbers, times     columns and their values
source, database                 files and streams as text; DuckDB
lines, reading                   what a read gives, and what it was asked
"""
