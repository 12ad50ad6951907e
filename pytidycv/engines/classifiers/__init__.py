"""Classifiers that give each class a score."""
