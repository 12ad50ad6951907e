"""`collect_metrics`: the scores as a tidy table."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import check_choice, check_flag, public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.folds import ChosenFolds
from pytidycv.evaluation.record import ScoreTable
from pytidycv.evaluation.run import run_job
from pytidycv.evaluation.summary import average_scores, score_each_resample
from pytidycv.evaluation.tables import (
    config_column,
    make_table,
    mark_shown,
    take_strings,
)

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results


@public
def collect_metrics(
    x: "Results",
    summarize: bool = True,
    type: str = "long",
    *,
    training: bool = False,
    all_configs: bool = False,
) -> pd.DataFrame:
    """Give the metrics as a table.

    Parameters
    ----------
    summarize
        Whether to average over the resamples, or to give a row for each.
    type
        "long", or "wide" for a column per metric.
    training
        Whether to add each model's score on its own training rows, as `train_mean` or
        `.train_estimate`. This fits the models again.
    all_configs
        After a race, whether the candidates that were dropped are shown too.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = fit_resamples(linear_reg(), "mpg ~ poly(weight, 9)", folds, metrics=rmse)
    >>> results.collect_metrics(training=True)[["mean", "train_mean"]].round(2).to_numpy()
    array([[4.24, 4.13]])
    """
    check_choice("type", type, ("long", "wide"))
    shown = mark_shown(x, all_configs)
    on_training = _score_training_rows(x) if check_flag("training", training) else None
    if check_flag("summarize", summarize) and x._final_fit is None:
        table = make_table(x, summary_columns(x, shown, on_training))
    else:
        table = make_table(x, _resample_columns(x, shown, on_training))
    return table if type == "long" else _widen_table(table, x)


def summary_columns(
    x: "Results", shown: Bools, on_training: Floats | None = None
) -> dict[str, Any]:
    """Give a row for each candidate that is shown at all, and each metric by name."""
    fitted, by_name = np.flatnonzero(shown.any(axis=1)), np.argsort(x._metric_names)
    candidates, metrics = fitted.repeat(len(by_name)), np.tile(by_name, len(fitted))
    columns = x._candidates.columns(candidates) | _metric_columns(x, metrics)
    for name in ("mean", "n", "std_err"):
        columns[name] = getattr(x._estimates, name)[metrics, candidates]
    if on_training is not None:
        columns["train_mean"] = average_scores(on_training[..., x._counted]).mean[
            metrics, candidates
        ]
    return columns | config_column(x, candidates)


def _metric_columns(x: "Results", metrics: Ints) -> dict[str, Any]:
    return {
        ".metric": take_strings(x._metric_names, metrics),
        ".estimator": take_strings(x._scores.estimators, metrics),
    }


def _resample_columns(x: "Results", shown: Bools, on_training: Floats | None) -> dict[str, Any]:
    count = len(x._metrics)
    candidates, resamples = (each.repeat(count) for each in shown.nonzero())
    metrics = np.arange(len(candidates)) % count
    columns: dict[str, Any] = {} if x._final_fit else x.resamples.id_columns(resamples)
    columns |= x._candidates.columns(candidates) | _metric_columns(x, metrics)
    scores = {".estimate": score_each_resample(x), ".train_estimate": on_training}
    columns |= {k: v[metrics, candidates, resamples] for k, v in scores.items() if v is not None}
    return columns | config_column(x, candidates)


def _score_training_rows(x: "Results") -> Floats:
    if x.chosen is not None:
        raise ArgumentError("Nested results have no training error: each fold has its own model.")
    job, stream = x._job.without_extras(), x._job.stream
    job = evolve(job, keeps_scores=True, keeps_predictions=False, stream=stream and stream.copy())
    job = job.for_candidates(np.arange(len(x._candidates)))
    folds = ChosenFolds(x._folds, range(len(x.resamples)), on_training=True)
    record = run_job(job, folds).require_finished()
    return np.where(x._fitted, ScoreTable.merge(record.scores, x._fitted.shape).values, np.nan)


def _widen_table(table: pd.DataFrame, x: "Results") -> pd.DataFrame:
    count = len(x._metrics)
    keys = [
        name
        for name in (*x._candidates.ids, ".config", ".iter", "id", "id2", ".partial")
        if name in table
    ]
    wide = table[keys].iloc[::count].reset_index(drop=True)
    prefixes = {"mean": "", ".estimate": "", "train_mean": "train_", ".train_estimate": "train_"}
    columns = {
        prefix + name: table[column].to_numpy()[position::count]
        for column, prefix in prefixes.items()
        if column in table
        for position, name in enumerate(table[".metric"].iloc[:count])
    }
    return wide.assign(**columns)
