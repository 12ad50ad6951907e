"""Metrics for predicted classes."""

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.scoring.batch import Batch
from pytidycv.scoring.metric import built_in
from pytidycv.scoring.rates import ALL_OR_NO_EVENTS, AVERAGES, Counts

_NO_EVENT = "no row is truly an event"
_ONLY_EVENTS = "every row is truly an event"
_ONE_SIDED = "events are all or none of the true classes, or of the predicted ones"


@built_in("class", "maximize", over_rows="mean")
def accuracy(batch: Batch) -> Floats:
    """The share of rows whose class is predicted correctly.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(accuracy(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.6
    """
    correct: Floats = (batch.classes == batch.truth.values).astype(np.float64)
    return correct


@built_in("class", "maximize", undefined="every true and predicted class is the same one")
def kap(batch: Batch, *, weighting: str = "none") -> Floats:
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


@built_in("class", "maximize", undefined="the true or the predicted classes are all the same")
def mcc(batch: Batch) -> Floats:
    """Matthews' correlation between the true and the predicted classes.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(mcc(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.408
    """
    counts = batch.confusion
    predicted, actual = (_shares(counts.sum(axis=axis)) for axis in (-1, -2))
    correct = np.trace(counts, axis1=-2, axis2=-1) / batch.segments.total
    spread = (1 - np.vecdot(predicted, predicted)) * (1 - np.vecdot(actual, actual))
    return np.where(spread > 0, (correct - np.vecdot(predicted, actual)) / np.sqrt(spread), np.nan)


def _shares(counts: Floats) -> Floats:
    shares: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return shares


@built_in("class", "maximize", averages=AVERAGES, undefined=_NO_EVENT)
def sens(batch: Batch, estimator: str) -> Floats:
    """Sensitivity: the share of true events that are predicted as events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(sens(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    counts = Counts.of(batch, estimator)
    return counts.average(counts.sensitivity)


@built_in("class", "maximize", averages=AVERAGES, undefined=_NO_EVENT)
def sensitivity(batch: Batch, estimator: str) -> Floats:
    """The same as `sens`, under its full name.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(sensitivity(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    return sens.kernel(batch, estimator)


@built_in("class", "maximize", averages=AVERAGES, undefined=_NO_EVENT)
def recall(batch: Batch, estimator: str) -> Floats:
    """Recall, which is another name for sensitivity.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(recall(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    return sens.kernel(batch, estimator)


@built_in("class", "maximize", averages=AVERAGES, undefined=_ONLY_EVENTS)
def spec(batch: Batch, estimator: str) -> Floats:
    """Specificity: the share of true non-events that are predicted as non-events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(spec(scored, "y", ".pred_class")[".estimate"].item(), 3)
    1.0
    """
    counts = Counts.of(batch, estimator)
    return counts.average(counts.specificity)


@built_in("class", "maximize", averages=AVERAGES, undefined=_ONLY_EVENTS)
def specificity(batch: Batch, estimator: str) -> Floats:
    """The same as `spec`, under its full name.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(specificity(scored, "y", ".pred_class")[".estimate"].item(), 3)
    1.0
    """
    return spec.kernel(batch, estimator)


@built_in("class", "maximize", averages=AVERAGES, undefined="no row is predicted as an event")
def precision(batch: Batch, estimator: str) -> Floats:
    """The share of predicted events that are true events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(precision(scored, "y", ".pred_class")[".estimate"].item(), 3)
    1.0
    """
    counts = Counts.of(batch, estimator)
    return counts.average(counts.precision)


@built_in(
    "class",
    "maximize",
    averages=AVERAGES,
    undefined="there are no true events or no predicted events",
)
def f_meas(batch: Batch, estimator: str, *, beta: float = 1) -> Floats:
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
    counts = Counts.of(batch, estimator)
    product = counts.precision * counts.sensitivity
    blend = beta**2 * counts.precision + counts.sensitivity
    return counts.average(np.where(blend == 0, 0.0, (1 + beta**2) * product / blend))


@built_in("class", "maximize", averages=AVERAGES, undefined=ALL_OR_NO_EVENTS)
def bal_accuracy(batch: Batch, estimator: str) -> Floats:
    """Balanced accuracy: the mean of sensitivity and specificity.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(bal_accuracy(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.667
    """
    counts = Counts.of(batch, estimator)
    return counts.average((counts.sensitivity + counts.specificity) / 2, lenient=False)


@built_in("class", "maximize", averages=AVERAGES, undefined=ALL_OR_NO_EVENTS)
def j_index(batch: Batch, estimator: str) -> Floats:
    """Youden's J: sensitivity plus specificity, minus 1.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(j_index(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.333
    """
    counts = Counts.of(batch, estimator)
    return counts.average(counts.sensitivity + counts.specificity - 1)


@built_in("class", "maximize", averages=AVERAGES, undefined=_ONE_SIDED)
def ppv(batch: Batch, estimator: str, *, prevalence: float | None = None) -> Floats:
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
    counts = Counts.of(batch, estimator)
    share = counts.prevalence if prevalence is None else prevalence
    right = counts.sensitivity * share
    return counts.average(right / (right + (1 - counts.specificity) * (1 - share)), lenient=False)


@built_in("class", "maximize", averages=AVERAGES, undefined=_ONE_SIDED)
def npv(batch: Batch, estimator: str, *, prevalence: float | None = None) -> Floats:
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
    counts = Counts.of(batch, estimator)
    share = counts.prevalence if prevalence is None else prevalence
    right = counts.specificity * (1 - share)
    return counts.average(right / (right + (1 - counts.sensitivity) * share), lenient=False)


@built_in("class", "maximize", averages=AVERAGES)
def detection_prevalence(batch: Batch, estimator: str) -> Floats:
    """The share of rows that are predicted as events.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaabb"), ".pred_class": list("abbbb")})
    >>> round(detection_prevalence(scored, "y", ".pred_class")[".estimate"].item(), 3)
    0.2
    """
    counts = Counts.of(batch, estimator)
    return counts.average((counts.hits + counts.false_alarms) / counts.total)
