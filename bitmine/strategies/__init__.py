"""The search algorithms. Each answers one question: the itemsets of this query, or of this task."""
