"""Sets of metrics, and reading the arguments that name metrics."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.display import PrintedAsTable, Printout
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import EventLevel, is_indicator
from pytidycv.core.table import Data
from pytidycv.core.wording import list_items, offer_nearest
from pytidycv.scoring import classes, numeric, probabilities
from pytidycv.scoring.frames import MetricCall
from pytidycv.scoring.inputs import Columns, GroupedTable
from pytidycv.scoring.metric import KIND_WORDS, Metric

_DEFAULTS = {
    "regression": (numeric.rmse, numeric.rsq),
    "classification": (classes.accuracy, probabilities.roc_auc, probabilities.brier_class),
}
_BUILT_IN_NAMES = [
    name
    for module in (numeric, classes, probabilities)
    for name, value in vars(module).items()
    if isinstance(value, Metric)
]


@frozen(repr=False)
class MetricSet(PrintedAsTable):
    """Several metrics that are called as one. `metric_set` makes it.

    Examples
    --------
    >>> [metric.name for metric in metric_set(rmse, mae).metrics]
    ['rmse', 'mae']
    """

    metrics: tuple[Metric, ...]

    @public
    def __call__(
        self,
        data: Data,
        truth: str,
        *columns: Columns,
        estimate: Columns | None = None,
        estimator: str | None = None,
        na_rm: bool = True,
        case_weights: str | None = None,
        event_level: EventLevel = None,
    ) -> pd.DataFrame:
        """Give `.metric`, `.estimator` and `.estimate`, in a row for each metric and group."""
        # What `metric_tweak` fixed stays fixed.
        metrics = [
            metric.with_settings(
                metric.estimator or estimator,
                event_level if metric.event_level is None else metric.event_level,
            )
            for metric in _put_classes_first(self.metrics)
        ]
        call = MetricCall(GroupedTable.of(data), truth, columns, estimate, na_rm, case_weights)
        return call.tabulate(metrics)

    def _make_printout(self) -> Printout:
        rows = [(m.name, KIND_WORDS[m.needs], m.direction) for m in self.metrics]
        return Printout(["A metric set"], ("metric", "kind", "direction"), rows)


def _put_classes_first(metrics: Iterable[Metric]) -> tuple[Metric, ...]:
    return tuple(sorted(metrics, key=lambda metric: metric.needs == "prob"))


def _as_metric(argument: str, value: object) -> Metric:
    if isinstance(value, Metric):
        return value
    advice = ""
    name = value if isinstance(value, str) else getattr(value, "__name__", "")
    if isinstance(value, MetricSet | list | tuple):
        advice = "Give the metrics one by one: metric_set(rmse, mae)."
    elif name in _BUILT_IN_NAMES and isinstance(value, str):
        advice = f"Write it without quotes: metric_set({name})."
    elif isinstance(value, str) or (callable(value) and name.endswith("_vec")):
        advice = offer_nearest(name.removesuffix("_vec"), _BUILT_IN_NAMES)
    elif callable(value):
        advice = "Make it one with new_numeric_metric(), new_class_metric() or new_prob_metric()."
    refuse(argument, "a metric such as rmse", value, advice)


@public
def metric_set(*metrics: Metric) -> MetricSet:
    """Combine metrics, to call them as one or to pass them as `metrics=`.

    Parameters
    ----------
    *metrics
        Numeric metrics, or any mix of class and probability metrics. A mixed set is called with
        the probability columns after `truth`, and the predicted classes as `estimate=`.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 2, 6]})
    >>> metric_set(mse, mae)(scored, truth="y", estimate=".pred")
      .metric .estimator  .estimate
    0     mse   standard        3.0
    1     mae   standard        1.0
    """
    if not metrics:
        raise ArgumentError("metric_set() needs at least one metric, such as rmse.")
    chosen = tuple(dict.fromkeys(_as_metric("metrics", metric) for metric in metrics))
    names = [metric.name for metric in chosen]
    repeated = {name for name in names if names.count(name) > 1}
    if repeated:
        raise ArgumentError(
            f"Several metrics are named {list_items(repeated)}. Rename one with metric_tweak()."
        )
    of_numbers = [metric.name for metric in chosen if metric.needs == "numeric"]
    if 0 < len(of_numbers) < len(chosen):
        others = [name for name in names if name not in of_numbers]
        raise ArgumentError(
            f"A set cannot mix metrics for regression ({list_items(of_numbers)}) with metrics for "
            f"classification ({list_items(others)}). Make a set for each kind."
        )
    return MetricSet(chosen)


@public
def metrics(
    data: Data, truth: str, estimate: str, *columns: Columns, na_rm: bool = True
) -> pd.DataFrame:
    """Give `rmse`, `rsq` and `mae` for numbers, or `accuracy` and `kap` for classes.

    Parameters
    ----------
    data
        A table, or a grouped DataFrame.
    truth, estimate
        The columns of observed values and of predictions.
    *columns
        Class probabilities, which add `mn_log_loss` and `roc_auc`.
    na_rm
        Whether to leave out rows with a missing value. If False, one gives NaN.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> metrics(scored, "y", ".pred")[".metric"].tolist()
    ['rmse', 'rsq', 'mae']
    """
    groups = GroupedTable.of(data)
    both = groups.table.column_for("truth", truth), groups.table.column_for("estimate", estimate)
    chosen = [numeric.rmse, numeric.rsq, numeric.mae]
    if columns or any(each.is_nominal for each in both) or all(map(is_indicator, both)):
        chosen = [classes.accuracy, classes.kap]
    if columns:
        chosen += [probabilities.mn_log_loss, probabilities.roc_auc]
    return MetricCall(groups, truth, columns, estimate, na_rm, None).tabulate(chosen)


def metrics_for(value: object, mode: str) -> tuple[Metric, ...]:
    """Read a `metrics=` argument for a model of this mode, in the order of R's results."""
    defaults = _DEFAULTS[mode]
    if value is None:
        return defaults
    if not isinstance(value, MetricSet):
        given: Any = value if isinstance(value, list | tuple) else [value]
        value = metric_set(*given)
    if (value.metrics[0].needs == "numeric") != (mode == "regression"):
        raise ArgumentError(
            f"A {mode} model cannot be scored with {list_items(m.name for m in value.metrics)}. "
            f"Use {mode} metrics, such as metric_set({', '.join(m.name for m in defaults)})."
        )
    return _put_classes_first(value.metrics)


@public
def metric_tweak(name: str, fn: Metric, **options: Any) -> Metric:
    """Fix some of a metric's arguments, so that it can join a `metric_set`.

    Parameters
    ----------
    name
        The new metric's name in results.
    fn
        The metric.
    **options
        Its own options, `estimator` or `event_level`.

    Examples
    --------
    >>> f2 = metric_tweak("f2", f_meas, beta=2)
    >>> chosen = metric_set(f_meas, f2)
    """
    name = check_type("name", name, str, "a string")
    return evolve(_as_metric("fn", fn).with_settings(**options), name=name)
