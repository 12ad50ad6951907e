"""One fit, and what is asked of it."""

from pytidycv.fitting.fit import fit, fit_xy
from pytidycv.fitting.model_fit import (
    ModelFit,
    WorkflowFit,
    extract_fit_engine,
    extract_fit_parsnip,
    extract_recipe,
    extract_spec_parsnip,
)
from pytidycv.fitting.tailor import adjust_probability_threshold, tailor

__all__ = [
    "ModelFit",
    "WorkflowFit",
    "adjust_probability_threshold",
    "extract_fit_engine",
    "extract_fit_parsnip",
    "extract_recipe",
    "extract_spec_parsnip",
    "fit",
    "fit_xy",
    "tailor",
]
