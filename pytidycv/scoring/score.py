"""Score many candidates on many segments of rows, in one call."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints, Rows, bounds_of
from pytidycv.core.column import Column
from pytidycv.core.errors import ArgumentError, PytidycvError
from pytidycv.core.outcome import Predictions, event_code
from pytidycv.scoring.batch import MetricBatch, Segments

if TYPE_CHECKING:
    from pytidycv.scoring.metric import Metric

# A kernel's temporary arrays stay in the processor's cache if they are about this long.
_BATCH_CELLS = 2**16


@frozen(eq=False)
class Scores:
    """The value of each metric, and why any is missing."""

    # Shaped (metrics, candidates, segments), with NaN where a metric is undefined.
    values: Floats
    estimators: tuple[str, ...]
    # Each is (segment, candidate, message).
    notes: list[tuple[int, int, str]]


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
    with np.errstate(all="ignore"):
        for candidates, segments, batch in batches(truth, predictions, bounds, weights, event):
            scored[candidates, segments] = True
            batch = evolve(batch, unused=unused) if unused else batch
            for position, metric in enumerate(metrics):
                try:
                    found = _values(metric, estimators[position], batch)
                except Exception:
                    if strict:
                        raise
                    batch.remarks.clear()
                    found, failures = _values_one_by_one(metric, estimators[position], batch)
                    numbers = np.arange(len(bounds) - 1)[segments].tolist()
                    for segment, candidate, message in failures:
                        notes.append((numbers[segment], candidates.start + candidate, message))
                        failed[position, candidates.start + candidate, numbers[segment]] = True
                values[position][candidates, segments] = found
                while batch.remarks:
                    marked, remark = batch.remarks.pop()
                    places = np.zeros_like(scored)
                    places[candidates, segments] = marked & np.isfinite(found)
                    notes += _notes(places, f"`{metric.name}` {remark}.")
    if explain and not np.isfinite(values).all():
        notes += _notes(~scored, "No row has both a true value and a prediction to score.")
        for metric, estimator, found, ran in zip(metrics, estimators, values, ~failed, strict=True):
            averaged = metric.averages and estimator != "binary"
            cause = metric.undefined + (", with some class as the event" if averaged else "")
            for state, places in (("undefined", np.isnan(found)), ("infinite", np.isinf(found))):
                message = f"`{metric.name}` is {state}, because {cause}."
                notes += _notes(places & scored & ran, message)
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
    errors = np.full((len(predictions.values), 1), np.nan)
    if metric.over_rows is None:
        return errors[:, 0]
    whole = bounds_of([len(truth)])
    with np.errstate(all="ignore"):
        for candidates, _, batch in batches(truth, predictions, whole, weights, event):
            rows = batch.segments
            try:
                losses = _run_kernel(
                    metric, metric.estimator_for(batch.n_classes, weights is not None), batch
                )
            except Exception:
                # `score` has already said why.
                continue
            mean = rows.mean(losses)
            share = (1.0 if rows.weights is None else rows.weights) / rows.total
            squares = np.square(share * (losses - mean)).sum(axis=-1, keepdims=True)
            error = np.sqrt(squares * rows.sizes / (rows.sizes - 1))
            if metric.over_rows == "root":
                error = np.where(error == 0, 0.0, error / (2 * np.sqrt(mean)))
            errors[candidates] = error
    return errors[:, 0]


def _notes(places: Bools, message: str) -> list[tuple[int, int, str]]:
    return [(segment, candidate, message) for candidate, segment in np.argwhere(places).tolist()]


def _run_kernel(metric: Metric, estimator: str, batch: MetricBatch) -> Floats:
    options = dict(metric.options)
    if metric.averages:
        options["estimator"] = estimator
    if metric.event_level is not None and metric.needs != "numeric":
        batch = evolve(batch, event=event_code(batch.truth, batch.truth, metric.event_level))
    values = metric.kernel(batch, **options)
    unit, count = (
        ("row", len(batch.truth)) if metric.over_rows else ("segment", len(batch.segments))
    )
    if np.shape(values) != (shape := (len(batch.predictions.values), count)):
        raise ArgumentError(
            f"The metric `{metric.name}` must return a value for each candidate and {unit}, in an "
            f"array shaped {shape} (got {np.shape(values)})."
        )
    return values


def _values(metric: Metric, estimator: str, batch: MetricBatch) -> Floats:
    values = _run_kernel(metric, estimator, batch)
    if metric.over_rows:
        values = batch.segments.mean(values)
    return np.sqrt(values) if metric.over_rows == "root" else values


def _values_one_by_one(
    metric: Metric, estimator: str, batch: MetricBatch
) -> tuple[Floats, list[tuple[int, int, str]]]:
    """Score each candidate and segment alone, and say where the metric raises."""
    values = np.full((len(batch.predictions.values), len(batch.segments)), np.nan)
    failures = []
    for segment, rows in enumerate(batch.segments):
        weights = None if batch.segments.weights is None else batch.segments.weights[rows]
        truth, alone = (
            batch.truth.take(rows),
            Segments(bounds_of([rows.stop - rows.start]), weights),
        )
        for candidate in range(len(values)):
            predictions = batch.predictions.take(slice(candidate, candidate + 1), rows)
            try:
                part = MetricBatch(truth, predictions, alone, batch.event, batch.unused)
                values[candidate, segment] = _values(metric, estimator, part).item()
            except Exception as error:
                kind = "" if isinstance(error, PytidycvError) else f"{type(error).__name__}: "
                message = f"The metric `{metric.name}` failed. {kind}{error}"
                failures.append((segment, candidate, message))
    return values, failures


def batches(
    truth: Column, predictions: Predictions, bounds: Ints, weights: Floats | None, event: int
) -> Iterator[tuple[slice, Rows, MetricBatch]]:
    """Yield batches of usable rows, each after the candidates and segments that it covers."""
    for candidates, segments in _blocks(len(predictions.values), bounds, len(truth.levels)):
        edges = bounds[segments.start : segments.stop + 1]
        rows = slice(edges[0], edges[-1])
        block = _RawBatch(truth, predictions, weights, event).take(candidates, rows)
        for some, filled, batch in block.usable(edges - edges[0]):
            where = segments if filled is None else filled + segments.start
            yield slice(candidates.start + some.start, candidates.start + some.stop), where, batch


def _blocks(n_candidates: int, bounds: Ints, n_classes: int) -> Iterator[tuple[slice, slice]]:
    """Cut the candidates and the segments into blocks that fit the cache, if one segment does."""
    n_segments = len(bounds) - 1
    cells = bounds + np.arange(n_segments + 1) * n_classes**2 if n_classes else bounds
    first = 0
    while first < n_segments:
        last = max(int(cells.searchsorted(cells[first] + _BATCH_CELLS, "right")) - 1, first + 1)
        step = max(_BATCH_CELLS // max(int(cells[last] - cells[first]), 1), 1)
        for start in range(0, n_candidates, step):
            yield slice(start, min(start + step, n_candidates)), slice(first, last)
        first = last


@frozen(eq=False)
class _RawBatch:
    """Rows that may still have missing values."""

    truth: Column
    predictions: Predictions
    weights: Floats | None
    event: int

    def take(self, candidates: slice, rows: Rows) -> _RawBatch:
        return _RawBatch(
            self.truth.take(rows),
            self.predictions.take(candidates, rows),
            None if self.weights is None else self.weights[rows],
            self.event,
        )

    def _unusable(self) -> Bools | None:
        """Mark the rows to leave out, for each candidate; None if there are none."""
        values, truth = self.predictions.values, self.truth.values
        of_row = truth < 0 if self.truth.is_nominal else np.isnan(truth)
        if self.weights is not None:
            of_row |= ~(self.weights > 0)
        of_value = np.isnan(values)
        if not (of_row.any() or of_value.any()):
            return None
        marked: Bools = of_row | (of_value.any(axis=2) if values.ndim == 3 else of_value)
        return marked

    def usable(self, bounds: Ints) -> Iterator[tuple[slice, Ints | None, MetricBatch]]:
        """Yield candidates, their segments with rows (None for all), and those rows."""
        unusable, count = self._unusable(), len(self.predictions.values)
        if unusable is None:
            yield from self._filled(slice(0, count), bounds)
            return
        step = count if (unusable == unusable[0]).all() else 1
        for start in range(0, count, step):
            some, kept = slice(start, start + step), np.flatnonzero(~unusable[start])
            yield from self.take(some, kept)._filled(some, kept.searchsorted(bounds))

    def _filled(
        self, some: slice, bounds: Ints
    ) -> Iterator[tuple[slice, Ints | None, MetricBatch]]:
        has_rows = bounds[1:] > bounds[:-1]
        filled = None if has_rows.all() else np.flatnonzero(has_rows)
        if bounds[-1]:
            segments = Segments(bounds if filled is None else np.unique(bounds), self.weights)
            yield some, filled, MetricBatch(self.truth, self.predictions, segments, self.event)
