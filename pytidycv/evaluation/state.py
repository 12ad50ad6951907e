"""What results hold. The verbs work on this; `results.py` binds them."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.checks import check_choice, check_type, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.report import Job, Note
from pytidycv.evaluation.run import Run
from pytidycv.evaluation.tally import Estimates, Tally
from pytidycv.fitting.model_fit import WorkflowFit
from pytidycv.fitting.plan import Plan
from pytidycv.resampling.resamples import Resamples
from pytidycv.scoring.metric import Metric

# A column of so few rows is cached whole: picking its strings is a tenth of a small run.
_FEW_ROWS = 16


@frozen(eq=False, repr=False)
class ResultState:
    # The workflow or model as the user gave it.
    source: Any
    origin: Plan
    resamples: Resamples
    job: Job
    seeds: Ints | None
    run: Run
    tally: Tally
    estimates: Estimates
    notes: tuple[Note, ...]
    parameters: ParameterSet | None = None
    # From `last_fit`.
    final_fit: WorkflowFit | None = None
    # From `tune_nested`: the candidate that each outer resample chose.
    chosen: pd.DataFrame | None = None

    @property
    def metric_names(self) -> list[str]:
        return [metric.name for metric in self.job.metrics]

    @property
    def counted(self) -> Bools:
        """Mark the resamples that summaries average over: all but the apparent one."""
        marks: Bools = np.arange(len(self.resamples)) != self.resamples.apparent
        return marks

    @cached_property
    def _setting_columns(self) -> dict[str, Any]:
        schedule = self.job.schedule
        columns = {id: [each[id] for each in schedule.settings] for id in schedule.ids}
        # pandas would turn None, which asks for a default, into NaN.
        return {
            id: pd.Series(values, dtype=object if any(x is None for x in values) else None).array
            for id, values in columns.items()
        }

    def settings(self, candidates: Ints) -> dict[str, Any]:
        """Give the columns of tuned values for some candidates."""
        return {id: values.take(candidates) for id, values in self._setting_columns.items()}

    def configs(self, candidates: Ints) -> dict[str, Any]:
        return {".config": strings(self.job.schedule.configs, candidates)}

    def table(self, columns: Mapping[str, Any]) -> pd.DataFrame:
        """Make a table of results. One from an interrupted run says so in a column."""
        if self.run.interruption:
            warn(self.run.interruption)
            columns = {**columns, ".partial": True}
        return pd.DataFrame(columns, copy=False)

    def refuse_partial(self, purpose: str) -> None:
        if self.run.interruption:
            raise ArgumentError(f"{self.run.interruption} Run it again, whole, before {purpose}.")

    def metric_position(self, metric: str | Metric | None, argument: str = "metric") -> int:
        """Find a metric by name; by default, the first."""
        if metric is None:
            return 0
        name = metric.name if isinstance(metric, Metric) else metric
        return self.metric_names.index(check_choice(argument, name, self.metric_names))


def strings(distinct: Sequence[str], positions: Ints) -> Any:
    """Give a column of strings, each converted once however often it comes."""
    if len(positions) <= _FEW_ROWS:
        return _converted(tuple(distinct[each] for each in positions.tolist())).copy()
    return _converted(tuple(distinct)).take(positions)


@lru_cache(maxsize=32)
def _converted(distinct: tuple[str, ...]) -> Any:
    return pd.Series(distinct).array


def checked_results(argument: str, value: object) -> ResultState:
    if isinstance(value, Resamples):
        refuse(argument, "results", value, "Pass these resamples to fit_resamples() first.")
    return check_type(argument, value, ResultState, "the results of fit_resamples() or tune_grid()")
