"""Schemes that divide rows."""

from pytidycv.resampling.bootstrap import bootstraps
from pytidycv.resampling.by_time import sliding_index, sliding_period
from pytidycv.resampling.group_initial import group_initial_split
from pytidycv.resampling.group_vfold import group_vfold_cv
from pytidycv.resampling.initial import initial_split, initial_time_split
from pytidycv.resampling.intervals import int_bca, int_pctl, int_t
from pytidycv.resampling.loo import loo_cv
from pytidycv.resampling.manual import make_splits, manual_rset
from pytidycv.resampling.monte_carlo import mc_cv
from pytidycv.resampling.nested import nested_cv
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rolling import rolling_origin
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.sliding import sliding_window
from pytidycv.resampling.split import (
    Split,
    ThreeWaySplit,
    analysis,
    assessment,
    testing,
    training,
    validation,
)
from pytidycv.resampling.three_way import initial_validation_split, validation_set
from pytidycv.resampling.vfold import vfold_cv

__all__ = [
    "Resamples",
    "Split",
    "ThreeWaySplit",
    "analysis",
    "assessment",
    "bootstraps",
    "group_initial_split",
    "group_vfold_cv",
    "initial_split",
    "initial_time_split",
    "initial_validation_split",
    "int_bca",
    "int_pctl",
    "int_t",
    "loo_cv",
    "make_splits",
    "manual_rset",
    "mc_cv",
    "nested_cv",
    "new_rset",
    "rolling_origin",
    "sliding_index",
    "sliding_period",
    "sliding_window",
    "testing",
    "training",
    "validation",
    "validation_set",
    "vfold_cv",
]
