"""What is built on the miners: summaries, explanations, rules, reports, comparisons and synthetic data."""
