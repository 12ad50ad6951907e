"""Schedule, held-out predictions, scores and results."""

from pytidycv.evaluation.collect_predictions import conf_mat_resampled
from pytidycv.evaluation.compare import compare_models
from pytidycv.evaluation.control import control_grid, control_last_fit, control_resamples
from pytidycv.evaluation.int_cv import int_cv
from pytidycv.evaluation.nested import tune_nested
from pytidycv.evaluation.notes import collect_extracts
from pytidycv.evaluation.resample import fit_resamples, last_fit, tune_grid
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.select import (
    desc,
    fit_best,
    select_best,
    select_by_one_std_err,
    select_by_pct_loss,
    show_best,
)

__all__ = [
    "Results",
    "collect_extracts",
    "compare_models",
    "conf_mat_resampled",
    "control_grid",
    "control_last_fit",
    "control_resamples",
    "desc",
    "fit_best",
    "fit_resamples",
    "int_cv",
    "last_fit",
    "select_best",
    "select_by_one_std_err",
    "select_by_pct_loss",
    "show_best",
    "tune_grid",
    "tune_nested",
]
