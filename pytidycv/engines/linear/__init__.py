"""Least squares, and the generalised linear models that are built on it."""
