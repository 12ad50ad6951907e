"""Schemes that divide rows."""
