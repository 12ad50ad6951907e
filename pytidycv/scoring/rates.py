"""The two-by-two table of one class against the rest, and averages over the classes."""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.scoring.batch import MetricBatch

AVERAGES = ("macro", "macro_weighted", "micro")
ALL_OR_NO_EVENTS = "no row is truly an event, or every row is"


def class_average(
    batch: MetricBatch, values: Floats, estimator: str, also: Bools | bool = False
) -> Floats:
    """Average along the last axis, over the classes that truly occur and those marked `also`.

    Leaving classes out by the predictions would let a model gain by never predicting a hard one.
    """
    counted = np.broadcast_to((batch.class_totals > 0) | also, values.shape)
    batch.remark(np.asarray(~counted.all(axis=-1)), "leaves out the classes that do not occur")
    weights = batch.class_totals if estimator == "macro_weighted" else counted.astype(np.float64)
    average: Floats = np.vecdot(np.where(weights > 0, values, 0.0), weights) / weights.sum(axis=-1)
    return average


@frozen(eq=False)
class EventCounts:
    """Each count is shaped (candidates, segments, classes taken as the event)."""

    batch: MetricBatch
    estimator: str
    hits: Floats
    false_alarms: Floats
    misses: Floats
    rejections: Floats

    @classmethod
    def of(cls, batch: MetricBatch, estimator: str) -> "EventCounts":
        # Each count is a sum of cells, never a difference, so an empty one is exactly 0.
        table, others = batch.confusion, 1 - np.eye(batch.n_classes)
        truly_other = table @ others
        counts = [
            np.diagonal(table, axis1=-2, axis2=-1),
            np.diagonal(truly_other, axis1=-2, axis2=-1),
            (table * others).sum(axis=-2),
            (truly_other * others).sum(axis=-2),
        ]
        if estimator == "binary":
            counts = [each[..., batch.event, None] for each in counts]
        if estimator == "micro":
            # Where two classes occur, one that does not earns no credit for being rejected.
            occurs = batch.class_totals > 0
            counts[3] = counts[3] * (occurs | (occurs.sum(axis=-1, keepdims=True) < 2))
            counts = [each.sum(axis=-1, keepdims=True) for each in counts]
        return cls(batch, estimator, *counts)

    @property
    def total(self) -> Floats:
        return self.hits + self.misses + self.false_alarms + self.rejections

    @property
    def prevalence(self) -> Floats:
        return (self.hits + self.misses) / self.total

    @property
    def sensitivity(self) -> Floats:
        return self.hits / (self.hits + self.misses)

    @property
    def specificity(self) -> Floats:
        return self.rejections / (self.rejections + self.false_alarms)

    @property
    def precision(self) -> Floats:
        return self.hits / (self.hits + self.false_alarms)

    def average(self, values: Floats, also: Bools | bool = False) -> Floats:
        """Turn a value for each class into the metric."""
        if self.estimator in ("binary", "micro"):
            return values[..., 0]
        return class_average(self.batch, values, self.estimator, also)

    def zero_unless(self, predicted: Floats, values: Floats) -> Floats:
        """In an average, count 0 for a class whose value rests on no predictions."""
        return values if self.estimator == "binary" else np.where(predicted > 0, values, 0.0)
