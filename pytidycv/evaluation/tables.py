"""What the verbs of results share: finding a metric, and the columns of their tables."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.checks import check_choice, check_flag, check_type, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.wording import list_items
from pytidycv.resampling.resamples import Resamples
from pytidycv.scoring.metric import Metric

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results

# A column of so few rows is cached whole: picking its strings is a tenth of a small run.
_FEW_ROWS = 16


class ResultsById(ABC):
    """A workflow set, as the layers below `workflows` know it."""

    __slots__ = ()

    @abstractmethod
    def _results_by_id(self, purpose: str | None = None) -> dict[str, "Results"]:
        """Give the results that there are. With a `purpose`, the run must have finished."""


def check_results(argument: str, value: object) -> "Results":
    # Results binds the verbs that call this.
    from pytidycv.evaluation.results import Results

    if isinstance(value, Resamples):
        refuse(argument, "results", value, "Pass these resamples to fit_resamples() first.")
    return check_type(argument, value, Results, "the results of fit_resamples() or tune_grid()")


def refuse_partial(x: "Results", purpose: str) -> None:
    if x._interruption:
        raise ArgumentError(f"{x._interruption} Run it again to the end before {purpose}.")


def find_metric(x: "Results", metric: str | Metric, argument: str = "metric") -> int:
    name = metric.name if isinstance(metric, Metric) else metric
    return x._metric_names.index(check_choice(argument, name, x._metric_names))


def choose_metric(x: "Results", metric: str | Metric | None) -> str:
    """Name the metric to choose by. Without one, take R's default, and say so."""
    return choose_common_metric({"x": x}, metric, "metric")


def choose_common_metric(
    results: Mapping[str, "Results"], metric: str | Metric | None, argument: str
) -> str:
    """Name the metric to rank several results by. The default is the first that all have."""
    first = next(iter(results.values()))
    names = [metric.name if isinstance(metric, Metric) else metric]
    if metric is None:
        names = [first._default_metric, *first._metric_names]
    lacking = [[id for id, x in results.items() if name not in x._metric_names] for name in names]
    if all(lacking):
        if len(lacking[0]) == len(results):
            find_metric(first, str(names[0]), argument)
        raise ArgumentError(
            f"`{names[0]}` was not computed for {list_items(lacking[0], most=3)}. Choose a metric "
            "that all have, or run them with the same `metrics`."
        )
    name = str(names[lacking.index([])])
    if metric is None and any(len(x._metric_names) > 1 for x in results.values()):
        warn(f'No metric was given, so "{name}" is used. Pass {argument}= to choose one.')
    return name


def config_column(x: "Results", candidates: Ints) -> dict[str, Any]:
    """Give `.config`, and after an iterative search `.iter`."""
    columns = {".config": take_strings(x._candidates.configs, candidates)}
    if x._candidates.iterations:
        columns[".iter"] = np.take(x._candidates.iterations, candidates)
    return columns


def mark_shown(x: "Results", all_configs: bool = False) -> Bools:
    """Mark, by candidate and resample, the fits that tables show: not those that lost a race."""
    shown = x._fitted.copy()
    if not check_flag("all_configs", all_configs):
        shown[list(x._dropped)] = False
    return shown


def make_table(x: "Results", columns: Mapping[str, Any]) -> pd.DataFrame:
    """Make a table of results. One from an interrupted run says so in a column."""
    if x._interruption:
        warn(x._interruption)
        columns = {**columns, ".partial": True}
    return pd.DataFrame(columns, copy=False)


def take_strings(distinct: Sequence[str], positions: Ints) -> Any:
    """Give a column of strings, each converted once however often it comes."""
    if len(positions) <= _FEW_ROWS:
        return _convert_strings(tuple(distinct[each] for each in positions.tolist())).copy()
    return _convert_strings(tuple(distinct)).take(positions)


@lru_cache(maxsize=32)
def _convert_strings(distinct: tuple[str, ...]) -> Any:
    return pd.Series(distinct).array
