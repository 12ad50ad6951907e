"""The results of a workflow set, side by side."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import pandas as pd

from pytidycv.core.checks import check_flag, public
from pytidycv.core.errors import ArgumentError
from pytidycv.evaluation.ranking import rank_across
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.tables import choose_common_metric
from pytidycv.scoring.metric import Metric
from pytidycv.workflows.entries import check_set

if TYPE_CHECKING:
    from pytidycv.workflows.sets import WorkflowSet


def _stack_tables(
    x: "WorkflowSet", collect: Callable[[Results], pd.DataFrame], results: Mapping[str, Results]
) -> pd.DataFrame:
    tables = []
    for id, each in results.items():
        table = collect(each).drop(columns=list(each._candidates.ids), errors="ignore")
        preproc, model = x._entry(id).labels()
        config = {".config": table.pop(".config")} if ".config" in table else {}
        front = {"wflow_id": id, **config, "preproc": preproc, "model": model}
        # Only the outcome's name is the user's own.
        table = table.rename(columns=dict.fromkeys(front, ".outcome"))
        tables.append(pd.concat([pd.DataFrame(front, table.index), table], axis=1))
    stacked = pd.concat(tables, ignore_index=True)
    return stacked.assign(**{".partial": True}) if x._interrupted else stacked


@public
def collect_metrics(x: "WorkflowSet", summarize: bool = True) -> pd.DataFrame:
    """Give the metrics of every workflow in one table.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
    >>> len(flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"))).collect_metrics())
    4
    """
    return _stack_tables(x, lambda each: each.collect_metrics(summarize), x._results_by_id())


@public
def collect_predictions(x: "WorkflowSet", summarize: bool = True) -> pd.DataFrame:
    """Give the held-out predictions of every workflow in one table.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
    >>> keep, folds = control_grid(save_pred=True), vfold_cv(load_dataset("Auto"))
    >>> len(flows.workflow_map(resamples=folds, control=keep).collect_predictions())
    784
    """
    return _stack_tables(x, lambda each: each.collect_predictions(summarize), x._results_by_id())


@public
def collect_notes(x: "WorkflowSet") -> pd.DataFrame:
    """Give the notes of every workflow in one table.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight"], [linear_reg()])
    >>> len(flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"))).collect_notes())
    0
    """
    return _stack_tables(x, Results.collect_notes, x._results_by_id())


@public
def extract_workflow_set_result(x: "WorkflowSet", id: str) -> Results:
    """Give the results of one workflow of a set.

    Examples
    --------
    >>> flows = workflow_set({"small": "mpg ~ weight"}, {"lm": linear_reg()})
    >>> flows = flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"), seed=1))
    >>> len(extract_workflow_set_result(flows, "small_lm").collect_metrics())
    2
    """
    result = check_set("x", x)._entry(id).result
    if not isinstance(result, Results):
        cause = f"It failed: {result}" if result else "Run the set with workflow_map() first."
        raise ArgumentError(f"`{id}` has no results. {cause}")
    return result


@public
def rank_results(
    x: "WorkflowSet", rank_metric: str | Metric | None = None, *, select_best: bool = False
) -> pd.DataFrame:
    """Rank every candidate of every workflow by a metric: by default, as in `show_best`.

    Candidates are compared on the rows that all of them scored. Workflows that were not scored on
    the same resamples and the same scale give a warning.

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
    results = check_set("x", x)._results_by_id("ranking them")
    metric = choose_common_metric(results, rank_metric, "rank_metric")
    keys = ["wflow_id", ".config"]
    rows = [(id, results[id]._candidates.configs[at]) for id, at in rank_across(results, metric)]
    ranked = pd.DataFrame(rows, columns=keys)
    if check_flag("select_best", select_best):
        ranked = ranked.drop_duplicates("wflow_id")
    table = _stack_tables(x, Results.collect_metrics, results).rename(
        columns={"preproc": "preprocessor"}
    )
    table = ranked.assign(rank=range(1, len(ranked) + 1)).merge(table, on=keys)
    return table[[*keys, ".metric", "mean", "std_err", "n", "preprocessor", "model", "rank"]]
