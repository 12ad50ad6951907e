"""Tuning parameters and grids."""
