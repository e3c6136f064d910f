"""Slides: finding and reading them, their tissue and tile grids, and drawn ones."""
