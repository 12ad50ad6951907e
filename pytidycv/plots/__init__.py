"""Plots of tidy tables."""

from pytidycv.plots.dispatch import autoplot
from pytidycv.plots.importance import vip

__all__ = ["autoplot", "vip"]
