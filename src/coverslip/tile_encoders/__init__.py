"""Tile encoders: their table, their one-time preparation, and the runtimes that run them."""
