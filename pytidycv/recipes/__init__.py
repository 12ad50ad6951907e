"""Preprocessing that is learned from training rows."""
