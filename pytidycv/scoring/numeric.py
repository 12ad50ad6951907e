"""Metrics for regression."""

from functools import partial

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number
from pytidycv.core.constant import is_constant
from pytidycv.scoring.batch import MetricBatch
from pytidycv.scoring.metric import define_metric

_CONSTANT = "the predictions or the true values are all the same"


def _compute_moments(batch: MetricBatch) -> tuple[Floats, Floats, Floats]:
    """Return the variance of the truth, that of the predictions, and their covariance."""
    rows = batch.segments
    truth, estimate = map(rows.subtract_first, (batch.truth.values, batch.predictions.values))
    truth_mean, estimate_mean = rows.mean(truth), rows.mean(estimate)
    return (
        rows.mean_product(truth, truth) - truth_mean**2,
        rows.mean_product(estimate, estimate) - estimate_mean**2,
        rows.mean_product(truth, estimate) - truth_mean * estimate_mean,
    )


@define_metric("numeric", "minimize", over_rows="mean")
def mse(batch: MetricBatch) -> Floats:
    """Mean squared error.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(mse(scored, "y", ".pred")[".estimate"].item(), 3)
    1.667
    """
    return np.square(batch.errors)


@define_metric("numeric", "minimize", over_rows="root")
def rmse(batch: MetricBatch) -> Floats:
    """Root mean squared error.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(rmse(scored, "y", ".pred")[".estimate"].item(), 3)
    1.291
    """
    return mse.kernel(batch)


@define_metric("numeric", "minimize", over_rows="mean")
def mae(batch: MetricBatch) -> Floats:
    """Mean absolute error.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(mae(scored, "y", ".pred")[".estimate"].item(), 3)
    1.0
    """
    return np.abs(batch.errors)


@define_metric("numeric", "minimize", over_rows="mean", undefined="a true value is 0")
def mape(batch: MetricBatch) -> Floats:
    """Mean absolute error, in percent of the true value.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(mape(scored, "y", ".pred")[".estimate"].item(), 3)
    38.889
    """
    percent: Floats = 100 * np.abs(batch.errors / batch.truth.values)
    return percent


@define_metric(
    "numeric", "minimize", over_rows="mean", undefined="a true value and its prediction are both 0"
)
def smape(batch: MetricBatch) -> Floats:
    """Mean absolute error, in percent of the mean size of the true and the predicted value.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(smape(scored, "y", ".pred")[".estimate"].item(), 3)
    30.0
    """
    sizes: Floats = np.abs(batch.truth.values) + np.abs(batch.predictions.values)
    percent: Floats = 200 * np.abs(batch.errors) / sizes
    return percent


@define_metric(
    "numeric", "minimize", over_rows="mean", checks={"delta": partial(check_number, low=0)}
)
def huber_loss(batch: MetricBatch, *, delta: float = 1) -> Floats:
    """Mean Huber loss: half the square of a small error, and linear in a large one.

    Parameters
    ----------
    delta
        The size of error at which the loss turns linear.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(huber_loss(scored, "y", ".pred")[".estimate"].item(), 3)
    0.667
    """
    size = np.abs(batch.errors)
    quadratic_part = np.minimum(size, delta)
    return quadratic_part * (size - quadratic_part / 2)


@define_metric("numeric", "maximize", undefined=_CONSTANT)
def rsq(batch: MetricBatch) -> Floats:
    """R squared, as the squared correlation of the truth and the predictions.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(rsq(scored, "y", ".pred")[".estimate"].item(), 3)
    1.0
    """
    of_truth, of_estimate, covariance = _compute_moments(batch)
    # Predictions that differ only by rounding could correlate with anything.
    first = batch.predictions.values.take(batch.segments.starts, axis=-1)
    of_estimate[is_constant(first, first + np.sqrt(of_estimate))] = np.nan
    return np.minimum((covariance / of_truth) * (covariance / of_estimate), 1.0)


@define_metric("numeric", "maximize", undefined="the true values are all the same")
def rsq_trad(batch: MetricBatch) -> Floats:
    """R squared, as the share of the truth's variance that is explained. It can be negative.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(rsq_trad(scored, "y", ".pred")[".estimate"].item(), 3)
    -1.5
    """
    of_truth, _, _ = _compute_moments(batch)
    return 1 - batch.segments.mean(mse.kernel(batch)) / of_truth


@define_metric("numeric", "maximize", undefined=_CONSTANT, checks={"bias": check_flag})
def ccc(batch: MetricBatch, *, bias: bool = False) -> Floats:
    """Lin's concordance correlation coefficient: how near the points lie to the diagonal.

    Parameters
    ----------
    bias
        Whether variances are divided by n, and not by n - 1.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> round(ccc(scored, "y", ".pred")[".estimate"].item(), 3)
    0.667
    """
    of_truth, of_estimate, covariance = _compute_moments(batch)
    factor = 1.0 if bias else batch.segments.bessel_factor()
    offset = batch.segments.mean(batch.errors)
    return 2 * factor * covariance / (factor * (of_truth + of_estimate) + offset**2)
