"""The Python API: one file for each command, and the steps that they share."""
