"""Baskets held vertically: one Roaring bitmap for each item."""
