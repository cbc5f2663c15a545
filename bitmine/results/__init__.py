"""What a search returns, and the ways out of it."""
