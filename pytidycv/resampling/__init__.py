"""Schemes that divide rows."""

from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.split import (
    Split,
    ThreeWaySplit,
    analysis,
    assessment,
    testing,
    training,
    validation,
)
from pytidycv.resampling.vfold import vfold_cv

__all__ = [
    "Resamples",
    "Split",
    "ThreeWaySplit",
    "analysis",
    "assessment",
    "testing",
    "training",
    "validation",
    "vfold_cv",
]
