"""Training rows as the arrays that engines of several families need."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.constant import constant_columns
from pytidycv.core.design import Design
from pytidycv.core.errors import DataError, FitError
from pytidycv.core.matrix import Matrix, Part
from pytidycv.core.stream import Stream
from pytidycv.engines.base import Training
from pytidycv.engines.classifiers.scores import PresentClasses

LARGEST_SINGLE = float(np.finfo(np.float32).max)
_LARGEST_TO_SQUARE = 1e150
MAX_CLASS_CELLS = 2**28


def count_predictors(training: Training) -> int:
    """Count the columns to fit, and refuse a design without any."""
    if not training.design.names:
        raise FitError("This kind of model needs at least one predictor, and there are none.")
    return len(training.design.names)


def predictors_of(training: Training) -> Floats:
    """Give the rows to fit, shaped (rows, columns)."""
    count_predictors(training)
    return training.design.x.dense()


def _copy_rows(x: Matrix) -> Matrix:
    """Keep only these rows, where later changes to the user's data do not reach them."""

    def is_column(part: Part) -> bool:
        return isinstance(part, np.ndarray) and part.ndim == 1

    # One large array is filled in half the time of many small ones.
    columns = tuple((part,) for term in x.terms for part in term if is_column(part))
    copies: Iterator[Floats] = iter(evolve(x, terms=columns).dense().T)

    def copy_array(values: Any) -> Any:
        return values.copy() if x.source_rows is None else values.take(x.source_rows, axis=-1)

    def copy_part(part: Part) -> Part:
        if isinstance(part, np.ndarray):
            return next(copies) if is_column(part) else copy_array(part)
        return evolve(part, codes=copy_array(part.codes))

    return Matrix(tuple(tuple(map(copy_part, term)) for term in x.terms), x.n_rows)


def copy_training(training: Training) -> Training:
    """Copy the rows for a model that looks at them again after the fit."""
    design = evolve(training.design, x=_copy_rows(training.design.x))
    return evolve(training, design=design, y=training.y.copy(), weights=copy(training.weights))


def check_moderate(
    training: Training, largest: float = _LARGEST_TO_SQUARE, *, predictors: bool = True
) -> None:
    """Refuse an outcome, and predictors if asked, at which a fit would overflow."""
    design, sizes = training.design, np.zeros(len(training.design.names))
    for _, block in design.x.blocks() if predictors else ():
        sizes = np.fmax(sizes, np.fmax.reduce(abs(block), axis=1))
    if (huge := np.append(sizes, abs(training.y).max()) > largest).any():
        raise DataError(
            f"`{(*design.names, design.outcome_name)[huge.argmax()]}` holds numbers beyond "
            f"{largest:g}, which are too large for this kind of model. Rescale it."
        )


def check_class_count(training: Training, width: Callable[[int], int] = int) -> None:
    """Refuse classes too many for memory. `width` gives the numbers per row that they need."""
    count = np.count_nonzero(np.bincount(training.y)) if training.classes else 1
    if (cells := len(training.y) * width(int(count))) > MAX_CLASS_CELLS:
        raise FitError(
            f"`{training.design.outcome_name}` has {count:,} classes in {len(training.y):,} rows, "
            f"for which this model would hold {cells:,} numbers; the limit is "
            f"{MAX_CLASS_CELLS:,}. Merge the rare classes. If the outcome is a number, use "
            "regression instead."
        )


def find_classes(training: Training) -> PresentClasses | None:
    """Give the classes that have rows, if they are not too many; None in regression."""
    check_class_count(training)
    return PresentClasses.of(training) if training.classes else None


def stream_of(training: Training) -> Stream:
    """Give a stream to draw from: R's own where a fit stands on it, else one from the seed."""
    return Stream(training.seed) if training.stream is None else training.stream.copy()


def check_finite(x: Floats, design: Design) -> Floats:
    """Refuse to measure distances from infinite values."""
    infinite = np.isinf(x).any(axis=0)
    if infinite.any():
        raise DataError(
            f"`{design.names[infinite.argmax()]}` has infinite values, which this kind of model "
            "cannot predict from. Remove those rows, or make the values missing."
        )
    return x


def spreads_of(x: Floats) -> Floats:
    """Give each column's standard deviation, or 0 if it is constant up to rounding."""
    if len(x) < 2:
        return np.zeros(x.shape[1])
    return np.where(constant_columns(x), 0.0, x.std(axis=0, ddof=1))


def one_hot(codes: Ints, n_classes: int) -> Floats:
    indicators: Floats = (codes[..., None] == np.arange(n_classes)).astype(float)
    return indicators
