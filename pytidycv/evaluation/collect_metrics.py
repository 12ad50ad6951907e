"""`collect_metrics`: the scores as a tidy table."""

from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_choice, check_flag, public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.folds import Chosen
from pytidycv.evaluation.report import score_held_out
from pytidycv.evaluation.run import run
from pytidycv.evaluation.state import ResultState, strings
from pytidycv.evaluation.tally import Tally, averaged


@public
def collect_metrics(
    x: ResultState, summarize: bool = True, type: str = "long", *, training: bool = False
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

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = fit_resamples(linear_reg(), "mpg ~ poly(weight, 9)", folds, metrics=rmse)
    >>> results.collect_metrics(training=True)[["mean", "train_mean"]].round(2).to_numpy()
    array([[4.24, 4.13]])
    """
    check_choice("type", type, ("long", "wide"))
    on_training = _training_scores(x) if check_flag("training", training) else None
    if check_flag("summarize", summarize) and x.final_fit is None:
        table = x.table(summary_columns(x, on_training))
    else:
        table = x.table(_resample_columns(x, on_training))
    return table if type == "long" else _widened(table, x)


def summary_columns(x: ResultState, on_training: Floats | None = None) -> dict[str, Any]:
    """Give a row for each candidate that was fitted at all, and each metric by name."""
    fitted, by_name = np.flatnonzero(x.run.predicted.any(axis=1)), np.argsort(x.metric_names)
    candidates, metrics = fitted.repeat(len(by_name)), np.tile(by_name, len(fitted))
    columns = x.settings(candidates) | _metric_columns(x, metrics)
    for name in ("mean", "n", "std_err"):
        columns[name] = getattr(x.estimates, name)[metrics, candidates]
    if on_training is not None:
        columns["train_mean"] = averaged(on_training[..., x.counted]).mean[metrics, candidates]
    return columns | x.configs(candidates)


def _metric_columns(x: ResultState, metrics: Ints) -> dict[str, Any]:
    return {
        ".metric": strings(x.metric_names, metrics),
        ".estimator": strings(x.tally.estimators, metrics),
    }


def resample_tally(x: ResultState) -> Tally:
    """Give each resample's scores, which leave-one-out computes only when they are asked for."""
    if not x.job.pooled:
        return x.tally
    parts = (
        score_held_out(held, x.job.metrics, x.job.control, explain=False)
        for held in x.run.report.held_out
    )
    return Tally.of([scored for scored, _ in parts], x.run.predicted)


def _resample_columns(x: ResultState, on_training: Floats | None) -> dict[str, Any]:
    count = len(x.job.metrics)
    candidates, resamples = (each.repeat(count) for each in x.run.predicted.nonzero())
    metrics = np.arange(len(candidates)) % count
    columns: dict[str, Any] = {} if x.final_fit else x.resamples.id_columns(resamples)
    columns |= x.settings(candidates) | _metric_columns(x, metrics)
    scores = {".estimate": resample_tally(x).values, ".train_estimate": on_training}
    columns |= {k: v[metrics, candidates, resamples] for k, v in scores.items() if v is not None}
    return columns | x.configs(candidates)


def _training_scores(x: ResultState) -> Floats:
    if x.chosen is not None:
        raise ArgumentError("Nested results have no training error: each fold has its own model.")
    job = evolve(x.job, pooled=False, control=evolve(x.job.control, save_pred=False, extract=None))
    job = evolve(job, stream=job.stream and job.stream.copy())
    folds = Chosen(x.resamples.folds, range(len(x.resamples)), on_training=True)
    again = run(job, folds, x.seeds)
    if again.interruption:
        raise KeyboardInterrupt
    return Tally.of(again.report.scored, again.predicted & x.run.predicted).values


def _widened(table: pd.DataFrame, x: ResultState) -> pd.DataFrame:
    count = len(x.job.metrics)
    keys = [
        name for name in (*x.job.schedule.ids, ".config", "id", "id2", ".partial") if name in table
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
