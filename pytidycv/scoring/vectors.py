"""Each metric as a function of arrays, which gives one number."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import public, refuse
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.core.outcome import EventLevel
from pytidycv.core.reading import read_column
from pytidycv.core.table import Table, as_frame
from pytidycv.core.vectors import convert_vector
from pytidycv.scoring import classes, numeric, probabilities
from pytidycv.scoring.frames import MetricCall
from pytidycv.scoring.inputs import GroupedTable
from pytidycv.scoring.metric import Metric

# A Series, an array or a list. Values are matched by position, whatever their index.
Vector: TypeAlias = Any

_EXAMPLES = {
    "numeric": "[1, 2, 3], [1, 3, 5]",
    "class": '["a", "a", "b"], ["a", "b", "b"]',
    "prob": "[1, 1, 0], [0.9, 0.4, 0.6]",
}


@frozen(slots=False, repr=False)
class VectorMetric(PublicObject):
    """A metric's `_vec` form."""

    metric: Metric

    def __attrs_post_init__(self) -> None:
        name = self.metric.name
        doc = (
            f"Give `{name}` of `truth` and `estimate`, which are Series, arrays or lists.\n\n"
            f"It takes the keywords of `{name}`, with `case_weights` as values.\n\n"
            f"Examples\n--------\n>>> value = {name}_vec({_EXAMPLES[self.metric.needs]})\n"
        )
        vars(self).update(__doc__=doc, __name__=f"{name}_vec")

    @public
    def __call__(
        self,
        truth: Vector,
        estimate: Vector,
        *,
        estimator: str | None = None,
        na_rm: bool = True,
        case_weights: Vector | None = None,
        event_level: EventLevel = None,
        **options: Any,
    ) -> float:
        """Give the metric. Probabilities of several classes are a matrix or a table."""
        metric = self.metric.with_settings(estimator, event_level, **options)
        estimates = _read_estimates(estimate, metric.needs == "prob")
        columns = {**estimates, "truth": _read_vector("truth", truth)}
        weights = None if case_weights is None else "case_weights"
        if weights:
            columns[weights] = _read_vector(weights, case_weights)
        whole = GroupedTable.whole(_make_table(columns))
        call = MetricCall(whole, "truth", [*estimates], None, na_rm, weights)
        return float(call.score_groups([metric]).values.item())

    def __repr__(self) -> str:
        return f"{self.metric.name}_vec(truth, estimate)"


def _read_vector(argument: str, values: Vector) -> Column:
    vector = convert_vector(argument, values)
    if getattr(vector, "ndim", 1) != 1 or not pd.api.types.is_list_like(vector, allow_sets=False):
        advice = "To name columns of a table, leave out `_vec`." if isinstance(values, str) else ""
        refuse(argument, "a Series, an array or a list of values", values, advice)
    return read_column(vector)


def _read_estimates(estimate: Vector, are_probabilities: bool) -> dict[str, Column]:
    """Read the predictions. Probabilities keep their names, which may say their class."""
    if not are_probabilities:
        return {"estimate": _read_vector("estimate", estimate)}
    if isinstance(estimate, list | tuple) and any(map(pd.api.types.is_list_like, estimate[:1])):
        estimate = pd.DataFrame(estimate)
    if len(getattr(estimate, "shape", ())) != 2:
        name = str(getattr(estimate, "name", ""))
        name = name if name.startswith(".pred_") else "estimate"
        return {name: _read_vector("estimate", estimate)}
    frame = as_frame(pd.DataFrame(estimate) if isinstance(estimate, np.ndarray) else estimate)
    if isinstance(frame.columns, pd.RangeIndex):
        # Positions must not be mistaken for the levels 0, 1, 2.
        frame = frame.add_prefix("estimate ")
    table = Table.of(frame)
    return table.read(table.names)


def _make_table(columns: Mapping[str, Column]) -> Table:
    count = len(columns["truth"])
    for name, column in columns.items():
        if len(column) != count:
            raise DataError(
                f"`truth` and `{name}` must have the same length (got {count:,} and "
                f"{len(column):,})."
            )
    if not count:
        raise DataError("`truth` is empty. Check the code that made it.")
    return Table(columns, count)


mse_vec = VectorMetric(numeric.mse)
rmse_vec = VectorMetric(numeric.rmse)
mae_vec = VectorMetric(numeric.mae)
mape_vec = VectorMetric(numeric.mape)
smape_vec = VectorMetric(numeric.smape)
huber_loss_vec = VectorMetric(numeric.huber_loss)
rsq_vec = VectorMetric(numeric.rsq)
rsq_trad_vec = VectorMetric(numeric.rsq_trad)
ccc_vec = VectorMetric(numeric.ccc)
accuracy_vec = VectorMetric(classes.accuracy)
kap_vec = VectorMetric(classes.kap)
mcc_vec = VectorMetric(classes.mcc)
sens_vec = VectorMetric(classes.sens)
sensitivity_vec = VectorMetric(classes.sensitivity)
recall_vec = VectorMetric(classes.recall)
spec_vec = VectorMetric(classes.spec)
specificity_vec = VectorMetric(classes.specificity)
precision_vec = VectorMetric(classes.precision)
f_meas_vec = VectorMetric(classes.f_meas)
bal_accuracy_vec = VectorMetric(classes.bal_accuracy)
j_index_vec = VectorMetric(classes.j_index)
ppv_vec = VectorMetric(classes.ppv)
npv_vec = VectorMetric(classes.npv)
detection_prevalence_vec = VectorMetric(classes.detection_prevalence)
roc_auc_vec = VectorMetric(probabilities.roc_auc)
pr_auc_vec = VectorMetric(probabilities.pr_auc)
mn_log_loss_vec = VectorMetric(probabilities.mn_log_loss)
brier_class_vec = VectorMetric(probabilities.brier_class)
