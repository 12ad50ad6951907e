"""Score many candidates on many segments of rows, in one call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints, bounds_of
from pytidycv.core.column import Column
from pytidycv.core.errors import ArgumentError, PytidycvError
from pytidycv.core.outcome import Predictions, event_code
from pytidycv.scoring.batch import MetricBatch, Segments, make_batches

if TYPE_CHECKING:
    from pytidycv.scoring.metric import Metric

# The segment, the candidate and the message.
ScoreNote: TypeAlias = tuple[int, int, str]

_WHEN_AVERAGED = " (the average takes each class as the event in turn)"


@frozen(eq=False)
class Scores:
    """The value of each metric, and why any is missing."""

    # Shaped (metrics, candidates, segments), with NaN where a metric is undefined.
    values: Floats
    estimators: tuple[str, ...]
    notes: list[ScoreNote]


def score(
    metrics: Sequence[Metric],
    truth: Column,
    predictions: Predictions,
    bounds: Ints,
    *,
    weights: Floats | None = None,
    event: int = 0,
    explain: bool = True,
    strict: bool = False,
    unused: tuple[int, ...] | None = None,
) -> Scores:
    """Score each candidate on each segment, which is rows `bounds[i]:bounds[i + 1]`.

    Rows with no truth, no prediction or no weight are left out. `explain` asks for a note on each
    value that is missing. A metric that raises loses only that value, unless `strict`.
    `unused` lists the levels that averages leave out: by default, those with no row here.
    """
    unused = find_unused_levels(truth, weights) if unused is None else unused
    estimators = tuple(m.estimator_for(len(truth.levels), weights is not None) for m in metrics)
    values = np.full((len(metrics), len(predictions.values), len(bounds) - 1), np.nan)
    scored = np.zeros(values.shape[1:], dtype=bool)
    failed = np.zeros(values.shape, dtype=bool)
    notes = []
    batches = make_batches(truth, predictions, bounds, weights, event, unused)
    with np.errstate(all="ignore"):
        for candidates, segments, batch in batches:
            scored[candidates, segments] = True
            for position, metric in enumerate(metrics):
                try:
                    found = _score_batch(metric, estimators[position], batch)
                except Exception:
                    if strict:
                        raise
                    batch.remarks.clear()
                    found, failures = _score_one_by_one(metric, estimators[position], batch)
                    numbers = np.arange(len(bounds) - 1)[segments].tolist()
                    for segment, candidate, message in failures:
                        notes.append((numbers[segment], candidates.start + candidate, message))
                        failed[position, candidates.start + candidate, numbers[segment]] = True
                values[position][candidates, segments] = found
                while batch.remarks:
                    marked, remark = batch.remarks.pop()
                    places = np.zeros_like(scored)
                    places[candidates, segments] = marked & np.isfinite(found)
                    notes += _note_places(places, f"`{metric.name}` {remark}.")
    if explain and not np.isfinite(values).all():
        notes += _note_places(~scored, "No row has both a true value and a prediction to score.")
        for metric, estimator, found, ran in zip(metrics, estimators, values, ~failed, strict=True):
            averaged = metric.averages and estimator != "binary"
            cause = metric.undefined + (_WHEN_AVERAGED if averaged else "")
            for state, places in (("undefined", np.isnan(found)), ("infinite", np.isinf(found))):
                message = f"`{metric.name}` is {state}, because {cause}."
                notes += _note_places(places & scored & ran, message)
    return Scores(values, estimators, sorted(notes, key=lambda note: note[:2]))


def find_unused_levels(truth: Column, weights: Floats | None = None) -> tuple[int, ...]:
    """Give the positions of the levels that have no row, where there are more than two."""
    if len(truth.levels) <= 2:
        return ()
    codes = truth.values if weights is None else truth.values[weights > 0]
    counts = np.bincount(codes[codes >= 0], minlength=len(truth.levels))
    return tuple(np.flatnonzero(counts == 0).tolist())


def pooled_std_err(
    metric: Metric,
    truth: Column,
    predictions: Predictions,
    *,
    weights: Floats | None = None,
    event: int = 0,
) -> Floats:
    """Return each candidate's standard error, if the metric is a mean over rows or its root."""
    errors = np.full(len(predictions.values), np.nan)
    if metric.over_rows is None:
        return errors
    estimator = metric.estimator_for(len(truth.levels), weights is not None)
    whole = bounds_of([len(truth)])
    with np.errstate(all="ignore"):
        for candidates, _, batch in make_batches(truth, predictions, whole, weights, event):
            rows = batch.segments
            try:
                losses = _run_kernel(metric, estimator, batch)
            except Exception:
                # `score` has already said why.
                continue
            mean = rows.mean(losses)
            share = (1.0 if rows.weights is None else rows.weights) / rows.total
            squares = np.square(share * (losses - mean)).sum(axis=-1, keepdims=True)
            error = np.sqrt(squares * rows.sizes / (rows.sizes - 1))
            if metric.over_rows == "root":
                error = np.where(error == 0, 0.0, error / (2 * np.sqrt(mean)))
            errors[candidates] = error[:, 0]
    return errors


def _note_places(places: Bools, message: str) -> list[ScoreNote]:
    return [(segment, candidate, message) for candidate, segment in np.argwhere(places).tolist()]


def _run_kernel(metric: Metric, estimator: str, batch: MetricBatch) -> Floats:
    options = dict(metric.options)
    if metric.averages:
        options["estimator"] = estimator
    if metric.event_level is not None and metric.needs != "numeric":
        batch = evolve(batch, event=event_code(batch.truth, batch.truth, metric.event_level))
    values = metric.kernel(batch, **options)
    unit = "row" if metric.over_rows else "segment"
    count = len(batch.truth if metric.over_rows else batch.segments)
    if np.shape(values) != (shape := (len(batch.predictions.values), count)):
        raise ArgumentError(
            f"The metric `{metric.name}` must return a value for each candidate and {unit}, in an "
            f"array shaped {shape} (got {np.shape(values)})."
        )
    return values


def _score_batch(metric: Metric, estimator: str, batch: MetricBatch) -> Floats:
    values = _run_kernel(metric, estimator, batch)
    if metric.over_rows:
        values = batch.segments.mean(values)
    return np.sqrt(values) if metric.over_rows == "root" else values


def _score_one_by_one(
    metric: Metric, estimator: str, batch: MetricBatch
) -> tuple[Floats, list[ScoreNote]]:
    """Score each candidate and segment alone, and say where the metric raises."""
    values = np.full((len(batch.predictions.values), len(batch.segments)), np.nan)
    failures = []
    for segment, rows in enumerate(batch.segments):
        truth = batch.truth.take(rows)
        alone = Segments(bounds_of([len(truth)]), batch.segments.weights_of(rows))
        for candidate in range(len(values)):
            predictions = batch.predictions.take(slice(candidate, candidate + 1), rows)
            try:
                part = MetricBatch(truth, predictions, alone, batch.event, batch.unused)
                values[candidate, segment] = _score_batch(metric, estimator, part).item()
            except Exception as error:
                kind = "" if isinstance(error, PytidycvError) else f"{type(error).__name__}: "
                message = f"The metric `{metric.name}` failed. {kind}{error}"
                failures.append((segment, candidate, message))
    return values, failures
