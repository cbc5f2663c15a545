"""Questions about a store or a result."""
