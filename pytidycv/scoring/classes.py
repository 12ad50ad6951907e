"""Metrics for predicted classes."""

from functools import partial

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_number
from pytidycv.scoring.batch import MetricBatch
from pytidycv.scoring.metric import define_metric
from pytidycv.scoring.rates import ALL_OR_NO_EVENTS, AVERAGES, NO_EVENT, EventCounts

_ONLY_EVENTS = "every row is truly an event"
_ONE_SIDED = "the true classes or the predicted classes are all events, or all non-events"
# A rate sets the event against the other classes, and may be averaged over each class as the event.
_define_rate = partial(define_metric, "class", "maximize", averages=AVERAGES)


def _check_share(name: str, value: object) -> None:
    if value is not None:
        check_number(name, value, 0, 1)


@define_metric("class", "maximize", over_rows="mean")
def accuracy(batch: MetricBatch) -> Floats:
    """The share of rows whose class is predicted correctly.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(accuracy(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.6
    """
    correct: Floats = (batch.classes == batch.truth.values).astype(np.float64)
    return correct


@define_metric(
    "class",
    "maximize",
    undefined="every true and predicted class is the same one",
    checks={"weighting": partial(check_choice, choices=("none", "linear", "quadratic"))},
)
def kap(batch: MetricBatch, *, weighting: str = "none") -> Floats:
    """Cohen's kappa: agreement beyond what chance would give.

    Parameters
    ----------
    weighting
        "none", "linear" or "quadratic": how much more a mistake costs between distant classes.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(kap(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.286
    """
    position = np.arange(batch.n_classes)
    distance = np.abs(position[:, None] - position)
    cost = {"none": np.sign(distance), "linear": distance, "quadratic": distance**2}[weighting]
    counts = batch.confusion
    by_chance = np.vecdot(counts.sum(axis=-1) @ cost, counts.sum(axis=-2)) / batch.segments.total
    kappa: Floats = 1 - (counts * cost).sum(axis=(-2, -1)) / by_chance
    return kappa


@define_metric("class", "maximize", undefined="the true or the predicted classes are all the same")
def mcc(batch: MetricBatch) -> Floats:
    """Matthews' correlation between the true and the predicted classes.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(mcc(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.408
    """
    counts = batch.confusion
    margins = counts.sum(axis=-1), counts.sum(axis=-2)
    predicted, actual = (each / each.sum(axis=-1, keepdims=True) for each in margins)
    correct = np.trace(counts, axis1=-2, axis2=-1) / batch.segments.total
    spread = (1 - np.vecdot(predicted, predicted)) * (1 - np.vecdot(actual, actual))
    return np.where(spread > 0, (correct - np.vecdot(predicted, actual)) / np.sqrt(spread), np.nan)


@_define_rate(undefined=NO_EVENT)
def sens(batch: MetricBatch, estimator: str) -> Floats:
    """Sensitivity: the share of true events that are predicted as events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(sens(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    counts = EventCounts.of(batch, estimator)
    return counts.average(counts.sensitivity)


@_define_rate(undefined=NO_EVENT)
def sensitivity(batch: MetricBatch, estimator: str) -> Floats:
    """The same as `sens`, under its full name.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(sensitivity(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    return sens.kernel(batch, estimator)


@_define_rate(undefined=NO_EVENT)
def recall(batch: MetricBatch, estimator: str) -> Floats:
    """Recall, which is another name for sensitivity.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(recall(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    return sens.kernel(batch, estimator)


@_define_rate(undefined=_ONLY_EVENTS)
def spec(batch: MetricBatch, estimator: str) -> Floats:
    """Specificity: the share of true non-events that are predicted as non-events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(spec(scored, "y", ".pred_class")[".estimate"].item(), 3)
    1.0
    """
    counts = EventCounts.of(batch, estimator)
    counted = batch.used & ~np.isnan(counts.specificity)
    average = counts.average(counts.specificity, counted)
    if estimator != "macro" or not batch.unused:
        return average
    # An unused level earns no credit, but predicting it is still a false alarm.
    false_alarms = (1 - counts.specificity[..., ~batch.used]).sum(axis=-1)
    charged: Floats = average - false_alarms / counted.sum(axis=-1)
    return charged


@_define_rate(undefined=_ONLY_EVENTS)
def specificity(batch: MetricBatch, estimator: str) -> Floats:
    """The same as `spec`, under its full name.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(specificity(scored, "y", ".pred_class")[".estimate"].item(), 3)
    1.0
    """
    return spec.kernel(batch, estimator)


@_define_rate(undefined="no row is predicted as an event")
def precision(batch: MetricBatch, estimator: str) -> Floats:
    """The share of predicted events that are true events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(precision(scored, "y", ".pred_class")[".estimate"].item(), 3)
    1.0
    """
    counts = EventCounts.of(batch, estimator)
    return counts.average(counts.precision, counts.hits + counts.false_alarms > 0)


@_define_rate(undefined=NO_EVENT, checks={"beta": partial(check_number, low=0)})
def f_meas(batch: MetricBatch, estimator: str, *, beta: float = 1) -> Floats:
    """The F measure: the weighted harmonic mean of precision and recall.

    Parameters
    ----------
    beta
        How many times as much recall counts as precision.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(f_meas(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.5
    """
    counts = EventCounts.of(batch, estimator)
    hits = (1 + beta**2) * counts.hits
    values = np.where(hits > 0, hits / (hits + beta**2 * counts.misses + counts.false_alarms), 0.0)
    return counts.average(np.where(counts.hits + counts.misses > 0, values, np.nan))


@_define_rate(undefined=ALL_OR_NO_EVENTS)
def bal_accuracy(batch: MetricBatch, estimator: str) -> Floats:
    """Balanced accuracy: the mean of sensitivity and specificity.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(bal_accuracy(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.667
    """
    counts = EventCounts.of(batch, estimator)
    return counts.average((counts.sensitivity + counts.specificity) / 2)


@_define_rate(undefined=ALL_OR_NO_EVENTS)
def j_index(batch: MetricBatch, estimator: str) -> Floats:
    """Youden's J: sensitivity plus specificity, minus 1.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(j_index(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    counts = EventCounts.of(batch, estimator)
    return counts.average(counts.sensitivity + counts.specificity - 1)


@_define_rate(undefined=_ONE_SIDED, checks={"prevalence": _check_share})
def ppv(batch: MetricBatch, estimator: str, *, prevalence: float | None = None) -> Floats:
    """Positive predictive value: the chance that a predicted event is one.

    Parameters
    ----------
    prevalence
        The share of events in the population; by default, their share in the data.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(ppv(scored, "y", ".pred_class")[".estimate"].item(), 3)
    1.0
    """
    counts = EventCounts.of(batch, estimator)
    share = counts.prevalence if prevalence is None else prevalence
    right = counts.sensitivity * share
    return counts.average(right / (right + (1 - counts.specificity) * (1 - share)))


@_define_rate(undefined=_ONE_SIDED, checks={"prevalence": _check_share})
def npv(batch: MetricBatch, estimator: str, *, prevalence: float | None = None) -> Floats:
    """Negative predictive value: the chance that a predicted non-event is one.

    Parameters
    ----------
    prevalence
        The share of events in the population; by default, their share in the data.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(npv(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.5
    """
    counts = EventCounts.of(batch, estimator)
    share = counts.prevalence if prevalence is None else prevalence
    right = counts.specificity * (1 - share)
    return counts.average(right / (right + (1 - counts.sensitivity) * share))


@_define_rate()
def detection_prevalence(batch: MetricBatch, estimator: str) -> Floats:
    """The share of rows that are predicted as events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(detection_prevalence(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.2
    """
    counts = EventCounts.of(batch, estimator)
    return counts.average((counts.hits + counts.false_alarms) / counts.total, batch.used)
