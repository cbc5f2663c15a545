"""From a table of results to text, Arrow and a person's screen."""
