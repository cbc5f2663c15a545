"""What a search returns: columns of sets and of rules."""
