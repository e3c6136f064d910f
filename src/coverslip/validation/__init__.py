"""Honest measurement: cross-validation by patient, and figures with their intervals."""
