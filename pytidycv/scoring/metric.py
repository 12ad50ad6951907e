"""Metrics and sets of them."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.display import Summarised, Summary
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import EventLevel
from pytidycv.core.table import Data
from pytidycv.core.wording import listed, nearest
from pytidycv.scoring.frames import Request
from pytidycv.scoring.inputs import Columns, Groups
from pytidycv.scoring.kernel import Direction, Kernel, Needs, Scorer

_KIND_WORDS = {"numeric": "numeric", "class": "class", "prob": "probability"}
_DEFAULTS = {
    "regression": ("rmse", "rsq"),
    "classification": ("accuracy", "roc_auc", "brier_class"),
}
_ARGUMENTS = {
    "numeric": "estimate\n    The column of predictions.",
    "class": "estimate\n    The column of predicted classes.",
    "prob": "*columns\n    The probabilities: a column for each class, or one for two classes.",
}
_built_in: dict[str, "Metric"] = {}


@frozen(slots=False, repr=False)
class Metric(Scorer):
    """A measure of how good predictions are: call it on a table, or put it in a `metric_set`.

    Examples
    --------
    >>> rmse.name, rmse.direction, rmse.needs
    ('rmse', 'minimize', 'numeric')
    """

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
        **options: Any,
    ) -> pd.DataFrame:
        """Give `.metric`, `.estimator` and `.estimate`, in a row for each group."""
        metric = self.with_settings(estimator, event_level, **options)
        request = Request(Groups.of(data), truth, columns, estimate, na_rm, case_weights)
        return request.frame([metric])

    def __repr__(self) -> str:
        return f"{self.name}(), a {_KIND_WORDS[self.needs]} metric | direction: {self.direction}"


@frozen(repr=False)
class MetricSet(Summarised):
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
            for metric in _classes_first(self.metrics)
        ]
        request = Request(Groups.of(data), truth, columns, estimate, na_rm, case_weights)
        return request.frame(metrics)

    def _summary(self) -> Summary:
        rows = [(m.name, _KIND_WORDS[m.needs], m.direction) for m in self.metrics]
        return Summary(["A metric set"], ("metric", "kind", "direction"), rows)


def _classes_first(metrics: Iterable[Metric]) -> tuple[Metric, ...]:
    return tuple(sorted(metrics, key=lambda metric: metric.needs == "prob"))


def _as_metric(argument: str, value: object) -> Metric:
    if isinstance(value, Metric):
        return value
    advice = ""
    name = value if isinstance(value, str) else getattr(value, "__name__", "")
    if isinstance(value, MetricSet | list | tuple):
        advice = "Give the metrics one by one: metric_set(rmse, mae)."
    elif name in _built_in and isinstance(value, str):
        advice = f"Write it without quotes: metric_set({name})."
    elif isinstance(value, str) or (callable(value) and name.endswith("_vec")):
        advice = nearest(name.removesuffix("_vec"), _built_in)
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
            f"Several metrics are named {listed(repeated)}. Give each its own name."
        )
    numeric = [metric.name for metric in chosen if metric.needs == "numeric"]
    if 0 < len(numeric) < len(chosen):
        others = [name for name in names if name not in numeric]
        raise ArgumentError(
            f"A set cannot mix metrics for regression ({listed(numeric)}) with metrics for "
            f"classification ({listed(others)})."
        )
    return MetricSet(chosen)


def metrics_for(value: object, mode: str) -> tuple[Metric, ...]:
    """Read a `metrics=` argument for a model of this mode, in the order of R's results."""
    defaults = _DEFAULTS[mode]
    if value is None:
        return tuple(_built_in[name] for name in defaults)
    if not isinstance(value, MetricSet):
        given: Any = value if isinstance(value, list | tuple) else [value]
        value = metric_set(*given)
    if (value.metrics[0].needs == "numeric") != (mode == "regression"):
        raise ArgumentError(
            f"A {mode} model cannot be scored with {listed(m.name for m in value.metrics)}. "
            f"Use {mode} metrics, such as metric_set({', '.join(defaults)})."
        )
    return _classes_first(value.metrics)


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


def built_in(needs: Needs, direction: Direction, **traits: Any) -> Callable[[Kernel], Metric]:
    """Turn a kernel into the metric of its name. Its keyword defaults are the metric's options."""

    def define(kernel: Kernel) -> Metric:
        name, options = kernel.__name__, tuple((kernel.__kwdefaults__ or {}).items())
        metric = Metric(name, direction, needs, kernel, options=options, **traits)
        # The metric takes over the kernel's name, so pickle has to look inside it.
        kernel.__qualname__ += ".kernel"
        vars(metric).update(
            __doc__=_documented(metric), __name__=name, __module__=kernel.__module__
        )
        _built_in[name] = metric
        return metric

    return define


def _documented(metric: Metric) -> str:
    """Add the arguments that all metrics share to a kernel's docstring."""
    text, _, example = inspect.cleandoc(metric.kernel.__doc__ or "").partition("\n\nExamples")
    text, _, own = text.partition("\n\nParameters\n----------\n")
    averages = ", ".join(f'"{each}"' for each in metric.averages)
    arguments = [
        "data\n    A table, or a grouped DataFrame.",
        "truth\n    The column of observed values.",
        _ARGUMENTS[metric.needs],
        own,
        averages and f'estimator\n    "binary", or an average over the classes: {averages}.',
        "na_rm\n    Whether to leave out rows with a gap. If False, a gap makes the metric NaN.",
        "case_weights\n    A column of weights.",
        averages
        and 'event_level\n    "first", "second" or the name of the class that is the event.',
    ]
    listing = "\n".join(filter(None, arguments))
    return f"{text}\n\nParameters\n----------\n{listing}\n\nExamples{example}\n"
