"""What a metric's kernel sees: complete rows, in segments, for several candidates at once."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from attrs import Factory, frozen

from pytidycv.core.arrays import Bools, Floats, Ints, Rows
from pytidycv.core.column import Column
from pytidycv.core.outcome import Predictions

# A kernel's temporary arrays stay in the processor's cache if they are about this long.
_BATCH_CELLS = 2**16


class Segments:
    """Runs of rows, none of them empty. Rows lie along the last axis of every array."""

    def __init__(self, bounds: Ints, weights: Floats | None) -> None:
        self.bounds, self.weights = bounds, weights
        self.starts = bounds[:-1]
        self.sizes = bounds[1:] - self.starts
        self.total: Floats = (
            self.sizes.astype(float) if weights is None else np.add.reduceat(weights, self.starts)
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def __iter__(self) -> Iterator[slice]:
        return (slice(start, stop) for start, stop in pairwise(self.bounds.tolist()))

    def weights_of(self, rows: slice) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def _apply_weights(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def mean(self, values: Floats) -> Floats:
        """Return each segment's weighted mean."""
        return np.add.reduceat(self._apply_weights(values), self.starts, axis=-1) / self.total

    def mean_product(self, left: Floats, right: Floats) -> Floats:
        """Return `mean(left * right)`, without storing the product if there is one segment."""
        if len(self) > 1:
            return self.mean(left * right)
        sums: Floats = np.vecdot(self._apply_weights(left), right)
        return sums[..., None] / self.total

    def repeat_for_rows(self, values: Floats) -> Floats:
        """Give each row its segment's value, in a shape that broadcasts against the rows."""
        return values if len(self) == 1 else values.repeat(self.sizes, axis=-1)

    def subtract_first(self, values: Floats) -> Floats:
        """Subtract each segment's first value: an offset costs no digits, and a constant is 0."""
        return values - self.repeat_for_rows(values.take(self.starts, axis=-1))

    def bessel_factor(self) -> Floats:
        """Return what turns a mean square into a sample variance: n / (n - 1) without weights."""
        mean_weight = 1.0 if self.weights is None else self.mean(self.weights)
        factor: Floats = np.divide(self.total, self.total - mean_weight)
        return factor


@frozen(eq=False)
class MetricBatch:
    """The rows that a function under `define_metric` scores: none is missing or of zero weight.

    Attributes
    ----------
    truth
        `truth.values` holds each row's number, or the position of its class in `truth.levels`.
    predictions
        `predictions.values` is shaped (candidates, rows), or for probabilities (candidates, rows,
        classes). Never change these arrays.
    segments
        The runs of rows that are scored apart, such as folds. `segments.mean(values)` averages
        over each, with the case weights.
    event
        The position of the class that is the event.

    Examples
    --------
    >>> @define_metric("class", "minimize")
    ... def error_rate(batch):
    ...     return batch.segments.mean(1.0 * (batch.classes != batch.truth.values))
    """

    truth: Column
    predictions: Predictions
    segments: Segments
    event: int
    # The levels that have no row in all the data, of which these rows may be a part.
    unused: tuple[int, ...] = ()
    # Remarks by a kernel on values that it still gave, marked by candidate and segment.
    remarks: list[tuple[Bools, str]] = Factory(list)

    @property
    def n_classes(self) -> int:
        return len(self.truth.levels)

    @property
    def used(self) -> Bools:
        """Mark the classes that occur in the data, though perhaps not in every segment."""
        return np.isin(np.arange(self.n_classes), self.unused, invert=True)

    @cached_property
    def errors(self) -> Floats:
        """Truth minus prediction, shaped (candidates, rows)."""
        errors: Floats = self.truth.values - self.predictions.values
        return errors

    @cached_property
    def classes(self) -> Ints:
        """The predicted classes, shaped (candidates, rows)."""
        return self.predictions.class_codes()

    @cached_property
    def confusion(self) -> Floats:
        """Weighted counts, shaped (candidates, segments, predicted class, true class)."""
        shape = (len(self.classes), len(self.segments), self.n_classes, self.n_classes)
        tables = np.arange(shape[0] * shape[1]).reshape(shape[:2])
        table = tables.repeat(self.segments.sizes, axis=-1)
        cells = (table * self.n_classes + self.classes) * self.n_classes + self.truth.values
        weights = self.segments.weights
        weights = None if weights is None else np.tile(weights, shape[0])
        counts = np.bincount(cells.ravel(), weights, minlength=tables.size * self.n_classes**2)
        return counts.reshape(shape).astype(np.float64, copy=False)

    @cached_property
    def class_totals(self) -> Floats:
        """The weight of each true class, shaped (segments, classes)."""
        shape = (len(self.segments), self.n_classes)
        cells = np.arange(shape[0]).repeat(self.segments.sizes) * shape[1] + self.truth.values
        totals = np.bincount(cells, self.segments.weights, minlength=shape[0] * shape[1])
        return totals.reshape(shape).astype(np.float64, copy=False)

    def remark(self, places: Bools, text: str) -> None:
        """Leave a note, which follows the metric's name, on some candidates and segments."""
        if places.any():
            self.remarks.append((places, text))

    def score_each(
        self, estimates: Floats | Ints, function: Callable[[Ints, Floats, Floats | None], object]
    ) -> Floats:
        """Call `function(truth, estimate, weights)` for each candidate and segment."""
        truth, segments = self.truth.values, self.segments
        values = [
            [function(truth[rows], each[rows], segments.weights_of(rows)) for rows in segments]
            for each in estimates
        ]
        return np.array(values, dtype=np.float64)


def make_batches(
    truth: Column,
    predictions: Predictions,
    bounds: Ints,
    weights: Floats | None,
    event: int,
    unused: tuple[int, ...] = (),
) -> Iterator[tuple[slice, Rows, MetricBatch]]:
    """Yield batches of usable rows, each after the candidates and segments that it covers."""
    for block, run in _cut_blocks(len(predictions.values), bounds, len(truth.levels)):
        edges = bounds[run.start : run.stop + 1]
        for candidates, rows, ends in _find_usable_rows(truth, predictions, weights, block, edges):
            covered: Rows = run
            if not (has_rows := ends[1:] > ends[:-1]).all():
                covered, ends = np.flatnonzero(has_rows) + run.start, np.unique(ends)
            if ends[-1]:
                segments = Segments(ends, None if weights is None else weights[rows])
                pair = truth.take(rows), predictions.take(candidates, rows)
                yield candidates, covered, MetricBatch(*pair, segments, event, unused)


def _cut_blocks(n_candidates: int, bounds: Ints, n_classes: int) -> Iterator[tuple[slice, slice]]:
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


def _find_usable_rows(
    truth: Column, predictions: Predictions, weights: Floats | None, candidates: slice, edges: Ints
) -> Iterator[tuple[slice, Rows, Ints]]:
    """Yield candidates, their rows with a truth, prediction and weight, and the new bounds."""
    rows = slice(edges[0], edges[-1])
    of_row = truth.values[rows] < 0 if truth.is_nominal else np.isnan(truth.values[rows])
    if weights is not None:
        of_row |= ~(weights[rows] > 0)
    of_value = np.isnan(predictions.values[candidates, rows])
    if not (of_row.any() or of_value.any()):
        yield candidates, rows, edges - edges[0]
        return
    unusable = of_row | (of_value.any(axis=2) if of_value.ndim == 3 else of_value)
    # Candidates stay together only if they all lack the same rows.
    step = len(unusable) if (unusable == unusable[0]).all() else 1
    for start in range(candidates.start, candidates.stop, step):
        usable = np.flatnonzero(~unusable[start - candidates.start]) + edges[0]
        yield slice(start, start + step), usable, usable.searchsorted(edges)
