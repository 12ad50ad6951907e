"""Least squares on the first k columns, for many k, from one decomposition."""

from collections.abc import Sequence

import numpy as np

from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import Training

# A hundred times the share of its length below which `lm` calls a column aliased.
_CLEARLY_INDEPENDENT = 1e-5


def predict_leading(
    training: Training, design: Design, widths: Sequence[int]
) -> Predictions | None:
    """Predict from the fit to each number of leading columns, unless a column may be aliased.

    With X = QR, the first k columns of Q span those of X, and the first k columns of the new rows
    times the inverse of R are their coordinates. Each further column adds one term.
    """
    x, width = training.design.x.dense(), len(design.names)
    if len(x) <= width + 1 or not design.intercept or design.offset is not None:
        return None
    both = np.column_stack([x, training.y])
    weights = np.ones(len(x)) if training.weights is None else training.weights
    means, lengths = weights @ both / weights.sum(), np.sqrt(weights @ x**2)
    triangle = np.asarray(np.linalg.qr((both - means) * np.sqrt(weights)[:, None], mode="r"))
    if not (abs(triangle.diagonal()[:width]) > _CLEARLY_INDEPENDENT * lengths).all():
        return None
    coordinates = (design.x.dense() - means[:width]) @ np.linalg.inv(triangle[:width, :width])
    sums = (coordinates * triangle[:width, width]).cumsum(axis=1)
    return Predictions(means[width] + sums.T[np.array(widths) - 1])
