"""Tissue microarrays: finding cores, their rows and columns, and whose they are."""
