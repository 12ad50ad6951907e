"""One fit, and what is asked of it."""
