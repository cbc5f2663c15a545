"""From data as people have it to order lines and trees.

read, trees          choose the way in
layouts, fimi        what the cells mean
grid, frames, sql    tables: from rows of cells, from data frames, and through DuckDB
formats, delimited   rows from Excel, ARFF and CSV
source               files and streams as text
"""
