"""One fit, and what is asked of it."""

from pytidycv.fitting.fit import fit
from pytidycv.fitting.model_fit import (
    ModelFit,
    WorkflowFit,
    extract_fit_engine,
    extract_fit_parsnip,
    extract_recipe,
    extract_spec_parsnip,
)

__all__ = [
    "ModelFit",
    "WorkflowFit",
    "extract_fit_engine",
    "extract_fit_parsnip",
    "extract_recipe",
    "extract_spec_parsnip",
    "fit",
]
