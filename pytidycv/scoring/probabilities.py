"""Metrics for predicted probabilities."""

from collections.abc import Callable
from itertools import permutations

import numpy as np

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import check_flag
from pytidycv.core.errors import DataError
from pytidycv.scoring.batch import MetricBatch
from pytidycv.scoring.metric import define_metric
from pytidycv.scoring.ranking import pr_area, roc_area
from pytidycv.scoring.rates import ALL_OR_NO_EVENTS, NO_EVENT, average_over_classes

_EPSILON = float(np.finfo(np.float64).eps)
_ROUNDING = 1e-6


def _check_probabilities(batch: MetricBatch) -> Floats:
    values = batch.predictions.values
    low, high = values.min(), values.max()
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        raise DataError(
            f"Probabilities must be from 0 to 1 (got {high if high > 1 else low:g}). Only "
            "roc_auc() and pr_auc() take other scores."
        )
    return values


def _area_against_rest(
    batch: MetricBatch, estimator: str, area: Callable[[Bools, Floats, Floats | None], float]
) -> Floats:
    """Give the area for the event, or its average with each class as the event."""

    def for_class(code: int) -> Floats:
        scores = batch.predictions.values[..., code]
        return batch.score_each(scores, lambda truth, *others: area(truth == code, *others))

    if estimator == "binary":
        return for_class(batch.event)
    areas = np.stack([for_class(code) for code in range(batch.n_classes)], axis=-1)
    return average_over_classes(batch, areas, estimator)


def _hand_till_area(truth: Ints, values: Floats, _weights: Floats | None) -> float:
    """Average the area over every ordered pair of the classes that occur."""
    by_class = {code: values[truth == code] for code in np.unique(truth).tolist()}
    areas = []
    for event, other in permutations(by_class, 2):
        scores = np.concatenate([by_class[event][:, event], by_class[other][:, event]])
        areas.append(roc_area(np.arange(len(scores)) < len(by_class[event]), scores, None))
    return sum(areas) / len(areas) if areas else np.nan


@define_metric(
    "prob",
    "maximize",
    averages=("hand_till", "macro", "macro_weighted"),
    undefined=ALL_OR_NO_EVENTS,
)
def roc_auc(batch: MetricBatch, estimator: str) -> Floats:
    """The area under the ROC curve: the chance that an event outscores a non-event.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aabb"), ".pred_a": [0.9, 0.4, 0.6, 0.2]})
    >>> round(roc_auc(scored, "y", ".pred_a")[".estimate"].item(), 3)
    0.75
    """
    if estimator != "hand_till":
        return _area_against_rest(batch, estimator, roc_area)
    absent = np.asarray((batch.class_totals == 0).any(axis=-1))
    batch.remark(absent, "leaves out the classes that do not occur")
    return batch.score_each(batch.predictions.values, _hand_till_area)


@define_metric("prob", "maximize", averages=("macro", "macro_weighted"), undefined=NO_EVENT)
def pr_auc(batch: MetricBatch, estimator: str) -> Floats:
    """The area under the precision-recall curve.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aabb"), ".pred_a": [0.9, 0.4, 0.6, 0.2]})
    >>> round(pr_auc(scored, "y", ".pred_a")[".estimate"].item(), 3)
    0.792
    """
    return _area_against_rest(batch, estimator, pr_area)


@define_metric("prob", "minimize", over_rows="mean", checks={"sum": check_flag})
def mn_log_loss(batch: MetricBatch, *, sum: bool = False) -> Floats:
    """Mean log loss: minus the log of the probability given to the true class.

    Parameters
    ----------
    sum
        Whether to give the sum over the rows, and not the mean.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aabb"), ".pred_a": [0.9, 0.4, 0.6, 0.2]})
    >>> round(mn_log_loss(scored, "y", ".pred_a")[".estimate"].item(), 3)
    0.54
    """
    given = _check_probabilities(batch)[:, np.arange(len(batch.truth)), batch.truth.values]
    losses: Floats = -np.log(given.clip(_EPSILON, 1 - _EPSILON))
    return losses * batch.segments.repeat_for_rows(batch.segments.total) if sum else losses


@define_metric("prob", "minimize", over_rows="mean")
def brier_class(batch: MetricBatch) -> Floats:
    """The Brier score: half the squared error of the probabilities, summed over the classes.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aabb"), ".pred_a": [0.9, 0.4, 0.6, 0.2]})
    >>> round(brier_class(scored, "y", ".pred_a")[".estimate"].item(), 3)
    0.193
    """
    is_true_class = batch.truth.values[:, None] == np.arange(batch.n_classes)
    errors = _check_probabilities(batch) - is_true_class
    squares: Floats = np.einsum("...k,...k->...", errors, errors)
    return squares / 2
