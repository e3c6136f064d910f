"""Tile features: making them, storing them with their identity, and reading them."""
