"""An interval for a fitted model's prediction error, by nested cross-validation.

The method is that of Bates, Hastie and Tibshirani (2023), "Cross-validation: what does it estimate
and how well does it do it?".
"""

from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_type, check_whole, public
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.folds import Folds, Partition
from pytidycv.core.table import Data
from pytidycv.core.wording import list_items
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.held_out import HeldOut
from pytidycv.evaluation.job import Job, make_job
from pytidycv.evaluation.notes import describe_missing_rows
from pytidycv.evaluation.record import Record
from pytidycv.evaluation.results import raise_cause
from pytidycv.evaluation.run import evaluate_job, keep_finished_work
from pytidycv.fitting.plan import WorkflowBase
from pytidycv.resampling import vfold_cv
from pytidycv.resampling.intervals import check_alpha
from pytidycv.scoring import accuracy
from pytidycv.scoring.score import score

MOST_FITS = 2_000_000


@frozen(eq=False)
class _FoldPairs(Folds):
    """In each repeat, a resample without each fold, and one without each pair of folds."""

    # Shaped (repeats, rows).
    labels: Ints
    v: int

    @property
    def n_rows(self) -> int:  # type: ignore[override]
        return int(self.labels.shape[1])

    @cached_property
    def pairs(self) -> Ints:
        """The two folds that each resample of a repeat holds out. They may be the same one."""
        return np.transpose(np.triu_indices(self.v))

    def __len__(self) -> int:
        return len(self.labels) * len(self.pairs)

    def _is_held_out(self, index: int) -> Any:
        repeat, pair = divmod(index, len(self.pairs))
        one, other = self.pairs[pair].tolist()
        return (self.labels[repeat] == one) | (self.labels[repeat] == other)

    def in_id(self, index: int) -> Ints:
        return np.flatnonzero(~self._is_held_out(index))

    def out_id(self, index: int) -> Ints:
        return np.flatnonzero(self._is_held_out(index))


class _Sum(IntEnum):
    """Sums over rows, where w is a row's weight and x its loss."""

    COUNT = 0
    W = 1
    WX = 2
    WW = 3
    WWX = 4
    WWXX = 5


@public
def int_cv(
    workflow: Any,
    data: Data,
    v: int = 10,
    repeats: int = 50,
    metrics: Any = None,
    alpha: float = 0.05,
    *,
    control: Control | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Give an interval for the error that a workflow, fitted to `data`, will make on new rows.

    `mean` plus or minus `std_err` from `collect_metrics` is too narrow for that. This makes
    `repeats * v * (v + 1) / 2` fits.

    Parameters
    ----------
    workflow
        A workflow with nothing left to tune.
    data
        The training rows.
    v, repeats
        The number of folds, and how often they are dealt. More repeats make the interval steadier.
    metrics
        Metrics that are means over rows, or roots of such means. By default rmse, or accuracy and
        brier_class.
    alpha
        0.05 gives a 95% interval.
    control, seed
        As in `fit_resamples`. `seed` also deals the folds.

    Returns
    -------
    pandas.DataFrame
        `term` (the metric), `.lower`, `.estimate`, `.upper`, `.alpha` and `.method`.

    Examples
    --------
    >>> flow = workflow("mpg ~ weight + year", linear_reg())
    >>> int_cv(flow, load_dataset("Auto"), seed=1)[[".lower", ".upper"]].round(1).to_numpy()
    array([[3.1, 3.8]])
    """
    rule = 'a workflow, such as workflow("y ~ x", linear_reg())'
    plan = check_type("workflow", workflow, WorkflowBase, rule).plan()  # type: ignore[type-abstract]
    alpha, v = check_alpha(alpha), check_whole("v", v, 3)
    if (n_fits := check_whole("repeats", repeats) * v * (v + 1) // 2) > MOST_FITS:
        raise ArgumentError(
            f"`v` and `repeats` ask for {n_fits:,} fits; the limit is {MOST_FITS:,}. Lower them."
        )
    dealt = vfold_cv(data, v, repeats, seed=seed)
    if 2 * v > dealt.folds.n_rows:
        raise ArgumentError(f"`v` must leave two rows or more in each fold (got {v}). Lower it.")
    assert isinstance(dealt.folds, Partition)
    folds = _FoldPairs(dealt.folds.labels, v)
    job = make_job(plan, dealt.table, metrics, control).without_extras()
    if metrics is None:
        job = evolve(job, metrics=tuple(each for each in job.metrics if each.over_rows))
    if others := [each.name for each in job.metrics if each.over_rows is None]:
        raise ArgumentError(
            f"int_cv() cannot use {list_items(others)}: it needs a metric that is a mean over "
            "rows, or the root of one, such as rmse, mae, accuracy, brier_class or mn_log_loss."
        )
    job = evolve(job.on_folds(folds, seed), keeps_scores=False, keeps_predictions=True)
    sums = _sum_losses(job, folds)
    rows = [_estimate_interval(each, alpha) for each in sums]
    bounds = np.clip(
        rows, 0, [[1 if each.kernel is accuracy.kernel else np.inf] for each in job.metrics]
    )
    bounds **= np.array([[0.5 if each.over_rows == "root" else 1] for each in job.metrics])
    columns = dict(zip((".lower", ".estimate", ".upper"), bounds.T, strict=True))
    terms = [each.name for each in job.metrics]
    return pd.DataFrame({"term": terms, **columns, ".alpha": alpha, ".method": "nested-cv"})


def _sum_losses(job: Job, folds: _FoldPairs) -> Floats:
    """Give `_Sum`s shaped (metrics, sums, repeats, a, b), for the repeats that are whole.

    They are over the rows of fold b, as predicted by the fit without folds a and b.
    """
    sums = np.zeros((len(job.metrics), len(_Sum), len(folds.labels), folds.v, folds.v))
    fitted, record = np.zeros(len(folds), dtype=bool), Record()
    with keep_finished_work(record, len(folds), "fit", job.control.verbose) as advance:
        for count, part in evaluate_job(job, folds):
            for held in part.predictions:
                _add_losses(job, folds, held, sums)
                fitted[held.resamples] = True
            record.append(evolve(part, predictions=[]))
            advance(count)
    if not (whole := fitted.reshape(len(folds.labels), -1).all(axis=1)).any():
        raise_cause(record.require_finished().notes, 1)
    lines = describe_missing_rows(record.missing)
    lines += list(dict.fromkeys(f"In some fits: {note.text}" for note in record.notes))[:3]
    if not whole.all():
        lines.append(f"The interval uses only the {whole.sum():,} repeats that finished.")
    if lines:
        warn("\n".join(lines))
    return sums[:, :, whole]


def _add_losses(job: Job, folds: _FoldPairs, held: HeldOut, sums: Floats) -> None:
    repeat, pair = np.divmod(held.resample_of_rows(), len(folds.pairs))
    own = folds.labels[repeat, held.rows].astype(np.intp)
    cells = (repeat * folds.v + folds.pairs.sum(axis=1)[pair] - own) * folds.v + own
    each_row, event = np.arange(len(cells) + 1), held.event(job.control.event_level)
    scores = score(job.metrics, held.truth, held.predictions, each_row, event=event, explain=False)
    known = held.scorable()[0]
    if not known.any():
        return
    w = np.ones(known.sum()) if held.weights is None else held.weights[known]
    start, cells = cells.min(), cells[known] - cells.min()
    for metric, values, totals in zip(job.metrics, scores.values[:, 0], sums, strict=True):
        x = values[known] ** (2 if metric.over_rows == "root" else 1)
        with np.errstate(invalid="ignore", over="ignore"):
            terms = None, w, w * x, w * w, w * w * x, np.square(w * x)
        for total, term in zip(totals, terms, strict=True):
            added = np.bincount(cells, term)
            total.reshape(-1)[start : start + len(added)] += added


def _mean_and_its_variance(sums: Floats) -> tuple[Floats, Floats]:
    mean, count = sums[_Sum.WX] / sums[_Sum.W], sums[_Sum.COUNT]
    squares = sums[_Sum.WWXX] - 2 * mean * sums[_Sum.WWX] + mean**2 * sums[_Sum.WW]
    return mean, np.maximum(squares, 0) / sums[_Sum.W] ** 2 * count / (count - 1)


def _estimate_interval(sums: Floats, alpha: float) -> list[float]:
    from scipy import special

    v, outer = sums.shape[-1], sums.diagonal(axis1=-2, axis2=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        inner = sums.sum(axis=-1) - outer
        outer_means, variances = _mean_and_its_variance(outer)
        squared_errors = np.square(inner[_Sum.WX] / inner[_Sum.W] - outer_means) - variances
        usable = outer[_Sum.COUNT] > 1
        mse = (v - 1) / v * squared_errors.sum(where=usable) / usable.sum()
        plain_means, plain_variances = _mean_and_its_variance(outer.sum(axis=-1))
        plain, inner_mean = plain_variances.mean(), inner[_Sum.WX].sum() / inner[_Sum.W].sum()
        centre = inner_mean - (1 + (v - 2) / v) * (inner_mean - plain_means.mean())
        reach = special.ndtri(1 - alpha / 2) * np.sqrt(np.clip(mse, plain, v * plain))
        return [centre - reach, centre, centre + reach]
