"""A metric, and how one is defined."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self, TypeAlias

import pandas as pd
from attrs import evolve, field, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_keywords, check_type, public, refuse
from pytidycv.core.display import printable
from pytidycv.core.outcome import EventLevel
from pytidycv.core.table import Data
from pytidycv.scoring.frames import MetricCall
from pytidycv.scoring.inputs import Columns, GroupedTable

Direction: TypeAlias = Literal["minimize", "maximize", "zero"]
Needs: TypeAlias = Literal["numeric", "class", "prob"]
OverRows: TypeAlias = Literal["mean", "root"] | None
# Takes a `MetricBatch` and the metric's options; gives values shaped (candidates, segments).
Kernel: TypeAlias = Callable[..., Floats]
# Takes an option's name and value, and raises if the value will not do.
OptionCheck: TypeAlias = Callable[[str, Any], object]

KIND_WORDS = {"numeric": "numeric", "class": "class", "prob": "probability"}
_USUAL = ("estimate", "na_rm", "case_weights")
_ARGUMENTS = {
    "numeric": "estimate\n    The column of predictions.",
    "class": "estimate\n    The column of predicted classes.",
    "prob": "*columns\n    The probabilities: a column for each class, or one for two classes.",
}


@frozen(slots=False, repr=False)
class Metric(PublicObject):
    """A measure of how good predictions are: call it on a table, or put it in a `metric_set`.

    Examples
    --------
    >>> rmse.name, rmse.direction, rmse.needs
    ('rmse', 'minimize', 'numeric')
    """

    # `define_metric` explains these.
    name: str
    direction: Direction
    needs: Needs
    kernel: Kernel
    over_rows: OverRows
    averages: tuple[str, ...]
    undefined: str
    checks: tuple[tuple[str, OptionCheck], ...] = field(eq=False)
    options: tuple[tuple[str, Any], ...] = field(hash=False)
    estimator: str | None = None
    event_level: EventLevel = None

    @property
    def __name__(self) -> str:
        return self.name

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
        call = MetricCall(GroupedTable.of(data), truth, columns, estimate, na_rm, case_weights)
        return call.tabulate([metric])

    def __repr__(self) -> str:
        kind = KIND_WORDS[self.needs]
        return printable(f"{self.name}(), a {kind} metric | direction: {self.direction}")

    def __dir__(self) -> list[str]:
        return ["direction", "name", "needs"]

    def with_settings(
        self, estimator: str | None = None, event_level: EventLevel = None, **options: Any
    ) -> Self:
        """Return a copy with the given settings. One that is None stays as it is."""
        known = dict(self.options)
        offered = [*known, "estimator", "event_level"]
        # The usual arguments are never options, but one may be what a misspelling meant.
        usual = [name for name in _USUAL if name not in options]
        check_keywords(f"{self.name}()", options, [*offered, *usual])
        for name, value in options.items():
            if check := dict(self.checks).get(name):
                check(name, value)
        if estimator is not None:
            every = ("macro", "macro_weighted", "micro", "hand_till", "multiclass", "standard")
            check_choice("estimator", estimator, ("binary", *(self.averages or every)))
        return evolve(
            self,
            options=tuple({**known, **options}.items()),
            estimator=estimator or self.estimator,
            event_level=self.event_level if event_level is None else event_level,
        )

    def estimator_for(self, n_classes: int, weighted: bool) -> str:
        """Return the `.estimator` that is used for an outcome with this many classes."""
        if self.needs == "numeric":
            return "standard"
        if not self.averages:
            return "binary" if n_classes <= 2 else "multiclass"
        # Hand and Till's measure is not defined for weighted rows.
        usable = [each for each in self.averages if not (weighted and each == "hand_till")]
        if self.estimator is None:
            return "binary" if n_classes <= 2 else usable[0]
        if self.estimator == "binary" and n_classes > 2:
            refuse("estimator", f'an average such as "macro" for {n_classes} classes', "binary")
        if self.estimator not in ("binary", *usable):
            refuse("estimator", '"macro" or "macro_weighted" with case weights', self.estimator)
        return self.estimator


@public
def define_metric(
    needs: Needs,
    direction: Direction,
    *,
    name: str | None = None,
    over_rows: OverRows = None,
    averages: tuple[str, ...] = (),
    undefined: str = "some values are infinite",
    checks: Mapping[str, OptionCheck] | None = None,
) -> Callable[[Kernel], Metric]:
    """Decorate a function of a `MetricBatch`, which scores many candidates and resamples at once.

    The function gives an array shaped (candidates, segments). Its keyword-only arguments are the
    metric's options.

    Parameters
    ----------
    needs
        The predictions that it scores: "numeric", "class" or "prob".
    direction
        Which values are better: "minimize", "maximize" or "zero".
    name
        Its name in results; by default, the function's.
    over_rows
        "mean" or "root", if the function gives a loss shaped (candidates, rows) instead, and the
        metric is the weighted mean of that, or its root. Standard errors over rows need this.
    averages
        The ways to average over several classes, with the default first. The function then takes
        `estimator`, which is one of them or "binary".
    undefined
        When the metric has no value, in words that follow "because".
    checks
        For each option, a function of its name and value that raises if the value will not do.

    Examples
    --------
    >>> @define_metric("numeric", "zero", over_rows="mean")
    ... def msd(batch):
    ...     return batch.errors
    >>> msd(pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]}), "y", ".pred")
      .metric .estimator  .estimate
    0     msd   standard       -1.0
    """
    check_choice("needs", needs, KIND_WORDS)
    check_choice("direction", direction, ("minimize", "maximize", "zero"))
    if over_rows is not None:
        check_choice("over_rows", over_rows, ("mean", "root"))

    def define(kernel: Kernel) -> Metric:
        label = check_type("name", kernel.__name__ if name is None else name, str, "a string")
        arguments = inspect.signature(kernel).parameters.values()
        options = tuple((x.name, x.default) for x in arguments if x.kind is x.KEYWORD_ONLY)
        traits = over_rows, tuple(averages), undefined, tuple((checks or {}).items()), options
        metric = Metric(label, direction, needs, kernel, *traits)
        if inspect.isfunction(kernel):
            # The metric takes over the function's name, so pickle has to look inside it.
            kernel.__qualname__ += ".kernel"
            vars(metric).update(__doc__=_write_docstring(metric), __module__=kernel.__module__)
        return metric

    return define


def _write_docstring(metric: Metric) -> str:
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
        "na_rm\n    Whether to leave out rows with a missing value. If False, one gives NaN.",
        "case_weights\n    A column of weights.",
        averages
        and 'event_level\n    "first", "second" or the name of the class that is the event.',
    ]
    listing = "\n".join(filter(None, arguments))
    return f"{text}\n\nParameters\n----------\n{listing}\n\nExamples{example}\n"
