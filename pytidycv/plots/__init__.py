"""Plots of tidy tables."""
