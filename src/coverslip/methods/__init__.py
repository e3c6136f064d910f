"""Ways of learning from a cohort, one file each, and the training loop that they share."""
