"""Predictions, printouts and warnings, as engines of several families give them."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_whole
from pytidycv.core.errors import warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import counted
from pytidycv.engines.base import Shared, Training


def among_all_classes(values: Floats, present: Ints, n_classes: int) -> Floats:
    """Add a column of zeros for each class that had no training rows."""
    result = np.zeros((*values.shape[:-1], n_classes))
    result[..., present] = values
    return result


def concatenate_predictions(vouched: Mapping[int, Predictions]) -> Shared | None:
    """Put the held-out predictions of some resamples, in rising order, end to end."""
    if not vouched:
        return None
    values = np.hstack([each.values for each in vouched.values()])
    classes = [each.classes for each in vouched.values() if each.classes is not None]
    predictions = Predictions(values, np.hstack(classes) if classes else None)
    return Shared(np.array(list(vouched)), predictions)


def tree_counts(submodels: Sequence[Any] | None, fitted: int) -> list[int]:
    """Check how many of the fitted trees each prediction is to use."""
    counts = [fitted] if submodels is None else submodels
    return [check_whole("trees", count, high=fitted) for count in counts]


def size_text(training: Training) -> str:
    design = training.design
    return f"{counted(design.n_rows, 'row')} and {counted(len(design.names), 'predictor')}"


def mode_text(training: Training) -> str:
    return "classification" if training.classes else "regression"


def importance_table(values: Any, names: Sequence[str]) -> "pd.Series[float]":
    return pd.Series(values, index=list(names), dtype=float)


@contextmanager
def passed_warnings() -> Iterator[None]:
    """Hand a library's warnings to `warn`, so that resampling can note them."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    for message in dict.fromkeys(str(each.message) for each in caught or ()):
        warn(message)
