"""Label tables, and matching their rows to slides and patients."""
