"""The results of a workflow set, side by side."""

from collections.abc import Callable, Mapping

import pandas as pd

from pytidycv.core.checks import (
    check_flag,
    public,
)
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.evaluation.likeness import Entrant, mismatch
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.select import Standing
from pytidycv.scoring.metric import Metric
from pytidycv.workflows.set_state import SetState, checked_set


def _stacked(
    x: SetState, collect: Callable[[Results], pd.DataFrame], results: Mapping[str, Results]
) -> pd.DataFrame:
    tables = []
    for id, each in results.items():
        table = collect(each).drop(columns=list(each.job.schedule.ids), errors="ignore")
        preproc, model = x.entry(id).labels()
        config = {".config": table.pop(".config")} if ".config" in table else {}
        front = {"wflow_id": id, **config, "preproc": preproc, "model": model}
        # Only the outcome's name is the user's own.
        table = table.rename(columns=dict.fromkeys(front, ".outcome"))
        tables.append(pd.concat([pd.DataFrame(front, table.index), table], axis=1))
    stacked = pd.concat(tables, ignore_index=True)
    return stacked.assign(**{".partial": True}) if x.interrupted else stacked


@public
def collect_metrics(x: SetState, summarize: bool = True) -> pd.DataFrame:
    """Give the metrics of every workflow in one table.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
    >>> len(flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"))).collect_metrics())
    4
    """
    return _stacked(x, lambda each: each.collect_metrics(summarize), x.results_by_id())


@public
def collect_predictions(x: SetState, summarize: bool = True) -> pd.DataFrame:
    """Give the held-out predictions of every workflow in one table.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
    >>> keep, folds = control_grid(save_pred=True), vfold_cv(load_dataset("Auto"))
    >>> len(flows.workflow_map(resamples=folds, control=keep).collect_predictions())
    784
    """
    return _stacked(x, lambda each: each.collect_predictions(summarize), x.results_by_id())


@public
def collect_notes(x: SetState) -> pd.DataFrame:
    """Give the notes of every workflow in one table.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight"], [linear_reg()])
    >>> len(flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"))).collect_notes())
    0
    """
    return _stacked(x, Results.collect_notes, x.results_by_id())


@public
def extract_workflow_set_result(x: SetState, id: str) -> Results:
    """Give the results of one workflow of a set.

    Examples
    --------
    >>> flows = workflow_set({"small": "mpg ~ weight"}, {"lm": linear_reg()})
    >>> flows = flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"), seed=1))
    >>> len(extract_workflow_set_result(flows, "small_lm").collect_metrics())
    2
    """
    result = checked_set("x", x).entry(id).result
    if not isinstance(result, Results):
        cause = f"It failed: {result}" if result else "Run the set with workflow_map() first."
        raise ArgumentError(f"`{id}` has no results. {cause}")
    return result


@public
def rank_results(
    x: SetState, rank_metric: str | Metric | None = None, *, select_best: bool = False
) -> pd.DataFrame:
    """Rank every candidate of every workflow by a metric: by default, the first.

    Candidates that failed on some of their resamples come last. Workflows that were not scored
    on the same rows and the same scale give a warning.

    Parameters
    ----------
    x
        A workflow set that `workflow_map` has run.
    rank_metric
        The metric's name.
    select_best
        Whether to keep only each workflow's best candidate.

    Examples
    --------
    >>> flows = workflow_set({"year": "mpg ~ year", "weight": "mpg ~ weight"}, {"lm": linear_reg()})
    >>> flows = flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"), seed=1), metrics=rmse)
    >>> rank_results(flows)["wflow_id"].tolist()
    ['weight_lm', 'year_lm']
    """
    results = checked_set("x", x).results_by_id("ranking them")
    first = next(iter(results.values()))
    metric = first.metric_names[first.metric_position(rank_metric, "rank_metric")]
    entrants, standings = [], []
    for id, each in results.items():
        standing = Standing.of(each, each.metric_position(metric, "rank_metric"))
        entrants.append(Entrant(id, each, int(standing.order[0])))
        short = ~(standing.whole & each.run.predicted.all(axis=1))
        columns = {
            ".config": list(each.job.schedule.configs),
            "short": short,
            "loss": standing.loss,
        }
        standings.append(pd.DataFrame({"wflow_id": id, **columns})[each.run.predicted.any(axis=1)])
    if reasons := [why for other in entrants[1:] if (why := mismatch(entrants[0], other, metric))]:
        warn("This ranking compares unlike scores. " + " ".join(reasons[:3]))
    ranked = pd.concat(standings).sort_values(["short", "loss"], kind="stable")
    if check_flag("select_best", select_best):
        ranked = ranked.drop_duplicates("wflow_id")
    keys = ["wflow_id", ".config"]
    table = _stacked(x, Results.collect_metrics, results).rename(
        columns={"preproc": "preprocessor"}
    )
    table = ranked[keys].assign(rank=range(1, len(ranked) + 1)).merge(table, on=keys)
    return table[[*keys, ".metric", "mean", "std_err", "n", "preprocessor", "model", "rank"]]
