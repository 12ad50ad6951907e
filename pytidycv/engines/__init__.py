"""The algorithms that fit and predict."""
