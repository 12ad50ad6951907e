"""Subset selection for linear regression."""
