"""What a metric's kernel sees: complete rows, in segments, for several candidates at once."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from attrs import Factory, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.column import Column
from pytidycv.core.outcome import Predictions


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

    def _weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def mean(self, values: Floats) -> Floats:
        """Return each segment's weighted mean."""
        return np.add.reduceat(self._weighted(values), self.starts, axis=-1) / self.total

    def mean_product(self, left: Floats, right: Floats) -> Floats:
        """Return `mean(left * right)`, without storing the product if there is one segment."""
        if len(self) > 1:
            return self.mean(left * right)
        sums: Floats = np.vecdot(self._weighted(left), right)
        return sums[..., None] / self.total

    def spread(self, values: Floats) -> Floats:
        """Give each row its segment's value, in a shape that broadcasts against the rows."""
        return values if len(self) == 1 else values.repeat(self.sizes, axis=-1)

    def shifted(self, values: Floats) -> Floats:
        """Subtract each segment's first value: an offset costs no digits, and a constant is 0."""
        return values - self.spread(values.take(self.starts, axis=-1))

    def unbiased(self) -> Floats:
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

    def each(
        self, estimates: Floats | Ints, function: Callable[[Ints, Floats, Floats | None], object]
    ) -> Floats:
        """Call `function(truth, estimate, weights)` for each candidate and segment."""
        truth, weights = self.truth.values, self.segments.weights
        return np.array(
            [
                [
                    function(truth[rows], each[rows], None if weights is None else weights[rows])
                    for rows in self.segments
                ]
                for each in estimates
            ],
            dtype=np.float64,
        )
