"""Predictions and printouts, as engines of several families give them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_whole
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import count_noun
from pytidycv.engines.base import SharedPredictions, Training


def concatenate_predictions(vouched: Mapping[int, Predictions]) -> SharedPredictions | None:
    """Put the held-out predictions of some resamples, in rising order, end to end."""
    if not vouched:
        return None
    values = np.hstack([each.values for each in vouched.values()])
    classes = [each.classes for each in vouched.values() if each.classes is not None]
    predictions = Predictions(values, np.hstack(classes) if classes else None)
    return SharedPredictions(np.array(list(vouched)), predictions)


def tree_counts(submodels: Sequence[Any] | None, fitted: int) -> list[int]:
    """Check how many of the fitted trees each prediction is to use."""
    counts = [fitted] if submodels is None else submodels
    return [check_whole("trees", count, high=fitted) for count in counts]


def size_text(training: Training) -> str:
    design = training.design
    return f"{count_noun(design.n_rows, 'row')} and {count_noun(len(design.names), 'predictor')}"


def mode_text(training: Training) -> str:
    return "classification" if training.classes else "regression"


def describe_fit(title: str, training: Training) -> str:
    """Give the first line of a printout: "Title (regression) on 392 rows and 2 predictors"."""
    return f"{title} ({mode_text(training)}) on {size_text(training)}"


def importance_table(values: Any, names: Sequence[str]) -> "pd.Series[float]":
    return pd.Series(values, index=list(names), dtype=float)
