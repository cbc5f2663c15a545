"""What every strategy starts from and ends with: the query, its rows and pairs, and batches of sets."""
