"""Workflows and sets of them."""
