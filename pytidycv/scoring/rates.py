"""The two-by-two table of one class against the rest, and averages over the classes."""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.scoring.batch import Batch

AVERAGES = ("macro", "macro_weighted", "micro")
ALL_OR_NO_EVENTS = "no row is truly an event, or every row is"


def class_average(batch: Batch, values: Floats, estimator: str, lenient: bool = False) -> Floats:
    """Average along the last axis. If `lenient`, classes that have no value are left out."""
    weights = (
        batch.confusion.sum(axis=-2) if estimator == "macro_weighted" else np.ones_like(values)
    )
    if lenient:
        undefined = np.isnan(values)
        weights = np.where(undefined, 0.0, weights)
        remark = "leaves out the classes for which it is undefined"
        batch.remark(np.asarray(undefined.any(axis=-1)), remark)
    average: Floats = np.vecdot(np.where(weights > 0, values, 0.0), weights) / weights.sum(axis=-1)
    return average


@frozen(eq=False)
class Counts:
    """Each count is shaped (candidates, segments, classes taken as the event)."""

    batch: Batch
    estimator: str
    hits: Floats
    false_alarms: Floats
    misses: Floats
    rejections: Floats

    @classmethod
    def of(cls, batch: Batch, estimator: str) -> "Counts":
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

    def average(self, values: Floats, lenient: bool = True) -> Floats:
        """Turn a value for each class into the metric. R is `lenient` for some and not others."""
        if self.estimator in ("binary", "micro"):
            return values[..., 0]
        return class_average(self.batch, values, self.estimator, lenient)
