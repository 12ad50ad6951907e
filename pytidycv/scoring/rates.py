"""The two-by-two table of one class against the rest, and averages over the classes."""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.scoring.batch import MetricBatch

AVERAGES = ("macro", "macro_weighted", "micro")
NO_EVENT = "no row is truly an event"
ALL_OR_NO_EVENTS = "no row is truly an event, or every row is"


def average_over_classes(
    batch: MetricBatch, values: Floats, estimator: str, counted: Bools | None = None
) -> Floats:
    """Average along the last axis, over the `counted` classes: by default, those that occur."""
    counted = np.broadcast_to(batch.class_totals > 0 if counted is None else counted, values.shape)
    left_out = "leaves out the classes that do not occur, or for which it is undefined"
    batch.remark(np.asarray(~counted.all(axis=-1)), left_out)
    weights = counted * (batch.class_totals if estimator == "macro_weighted" else 1.0)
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
            # Where two classes occur, an unused level earns no credit for being rejected.
            counts[3] = counts[3] * (batch.used | (batch.used.sum() < 2))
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

    def average(self, values: Floats, counted: Bools | None = None) -> Floats:
        """Turn a value for each class into the metric."""
        if self.estimator in ("binary", "micro"):
            return values[..., 0]
        return average_over_classes(self.batch, values, self.estimator, counted)
