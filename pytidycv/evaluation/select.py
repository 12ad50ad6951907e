"""Choosing among tuned candidates."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import (
    check_choice,
    check_flag,
    check_number,
    check_type,
    check_whole,
    public,
)
from pytidycv.core.errors import ArgumentError, FitError, warn
from pytidycv.core.tuning import read_candidate
from pytidycv.core.wording import list_items
from pytidycv.evaluation.candidates import order_key
from pytidycv.evaluation.collect_metrics import summary_columns
from pytidycv.evaluation.ranking import Ranking, list_entrants, rank_across, rank_entrants
from pytidycv.evaluation.tables import (
    ResultsById,
    check_results,
    choose_common_metric,
    choose_metric,
    config_column,
    make_table,
    refuse_partial,
)
from pytidycv.fitting.fit import fit_plan
from pytidycv.fitting.model_fit import WorkflowFit
from pytidycv.scoring.metric import Metric

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results


def _rank_for_choosing(x: "Results", metric: str) -> Ranking:
    refuse_partial(x, "choosing from it")
    if x.chosen is not None:
        raise ArgumentError(
            "tune_nested() estimates the error of tuning, and has no single best candidate. Its "
            "`.chosen` gives each fold's choice. To choose for all the rows, use tune_grid()."
        )
    ranking = rank_entrants(list_entrants(x), metric)
    if not np.isfinite(ranking.loss[ranking.eligible]).any():
        raise FitError(
            f"No candidate has a value for `{metric}` that is finite. collect_notes() says why. "
            "Choose by another metric."
        )
    return ranking


def best_candidate(x: "Results", metric: str | Metric | None) -> int:
    return int(_rank_for_choosing(x, choose_metric(x, metric)).order[0])


def _make_row(x: "Results", candidate: int) -> pd.DataFrame:
    one = np.array([candidate])
    return pd.DataFrame(x._candidates.columns(one) | {".config": config_column(x, one)[".config"]})


@public
def show_best(x: "Results", metric: str | Metric | None = None, n: int = 5) -> pd.DataFrame:
    """Give the `n` best candidates by a metric.

    By default that is the first of the metric set that was given, or else rmse or roc_auc.

    Examples
    --------
    >>> spec = nearest_neighbor("regression", neighbors=tune())
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = tune_grid(spec, "mpg ~ weight + year", folds, grid={"neighbors": [1, 5, 25]})
    >>> show_best(results, metric="rmse", n=2)["neighbors"].tolist()
    [25, 5]
    """
    name = choose_metric(check_results("x", x), metric)
    ranking = rank_entrants(list_entrants(x), name)
    scored = np.array([at for at in ranking.order if at not in x._dropped], dtype=np.intp)
    scored = scored[~np.isnan(ranking.loss[scored])]
    best = config_column(x, scored[: check_whole("n", n)])[".config"]
    table = make_table(x, summary_columns(x, x._fitted))
    table = table[table[".metric"] == name]
    return table.take(pd.Index(table[".config"]).get_indexer(best)).reset_index(drop=True)


@public
def select_best(x: "Results", metric: str | Metric | None = None) -> pd.DataFrame:
    """Give the values of the best candidate, as a one-row table for `finalize_workflow`.

    Examples
    --------
    >>> spec = nearest_neighbor("regression", neighbors=tune())
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = tune_grid(spec, "mpg ~ weight + year", folds, grid={"neighbors": [1, 5, 25]})
    >>> select_best(results, metric="rmse")["neighbors"].item()
    25
    """
    return _make_row(x, best_candidate(check_results("x", x), metric))


@public
def desc(name: str) -> str:
    """Say that the largest value of a parameter is the simplest. It gives "-name".

    Examples
    --------
    >>> desc("penalty")
    '-penalty'
    """
    return "-" + check_type("name", name, str, "the name of a parameter")


def _select_simplest(
    x: "Results",
    order: tuple[str, ...],
    metric: str | Metric | None,
    allowance: Callable[[Ranking, int], float],
) -> pd.DataFrame:
    ids, settings = check_results("x", x)._candidates.ids, x._candidates.settings
    if not ids:
        raise ArgumentError("There is nothing to choose from: no argument was marked with tune().")
    if not order:
        raise ArgumentError(
            "Name the parameters that order the candidates from simple to complex: "
            f'{list_items(ids)}. Write desc("penalty") for one whose largest value is the simplest.'
        )
    metric = choose_metric(x, metric)
    ranking = _rank_for_choosing(x, metric)
    best = ranking.order[0]
    if np.isnan(allowed := allowance(ranking, best)):
        warn(f"`{metric}` has no standard error here, so the best is chosen.")
    limit = ranking.loss[best] + np.nan_to_num(allowed)
    close = np.flatnonzero(ranking.eligible & (ranking.loss <= limit)).tolist()
    for each in reversed(order):
        written = check_type("order", each, str, "the name of a parameter")
        name = written.removeprefix("-").removeprefix("desc(").removesuffix(")")
        id = check_choice("order", written if written in ids else name, ids)
        close.sort(key=lambda candidate: order_key(settings[candidate][id]), reverse=id != written)
    return _make_row(x, close[0])


@public
def select_by_one_std_err(
    x: "Results", *order: str, metric: str | Metric | None = None
) -> pd.DataFrame:
    """Give the simplest candidate within one standard error of the best.

    Parameters
    ----------
    x
        Tuning results.
    *order
        The parameters to sort by, so that the simplest comes first: "degree", `desc("penalty")`.
    metric
        As in `show_best`.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> steps = recipe("mpg ~ horsepower", data=auto).step_poly("horsepower", degree=tune())
    >>> results = tune_grid(linear_reg(), steps, vfold_cv(auto, seed=1), grid={"degree": [1, 2, 7]})
    >>> select_by_one_std_err(results, "degree", metric="rmse")["degree"].item()
    2
    """
    return _select_simplest(x, order, metric, lambda ranking, best: ranking.std_err[best])


@public
def select_by_pct_loss(
    x: "Results", *order: str, metric: str | Metric | None = None, limit: float = 2
) -> pd.DataFrame:
    """Give the simplest candidate within `limit` percent of the best.

    `order` and `metric` are as in `select_by_one_std_err`.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> steps = recipe("mpg ~ horsepower", data=auto).step_poly("horsepower", degree=tune())
    >>> results = tune_grid(linear_reg(), steps, vfold_cv(auto, seed=1), grid={"degree": [1, 2, 7]})
    >>> select_by_pct_loss(results, "degree", metric="rmse", limit=5)["degree"].item()
    2
    """
    share = check_number("limit", limit, 0) / 100
    return _select_simplest(x, order, metric, lambda ranking, best: share * abs(ranking.loss[best]))


@public
def fit_best(
    x: Any,
    metric: str | Metric | None = None,
    parameters: Any = None,
    *,
    add_validation_set: bool = False,
    seed: int | None = None,
) -> WorkflowFit:
    """Fit the best candidate to all the rows that were resampled.

    Parameters
    ----------
    x
        Results, or a workflow set for the best of its best workflow.
    metric
        As in `show_best`.
    parameters
        A candidate to fit in place of the best.
    add_validation_set
        After `validation_set`, whether its validation rows are fitted too.
    seed
        As in `fit`.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> steps = recipe("mpg ~ horsepower", data=auto).step_poly("horsepower", degree=tune())
    >>> results = tune_grid(linear_reg(), steps, vfold_cv(auto, seed=1), grid={"degree": [1, 2]})
    >>> len(fit_best(results).tidy())
    3
    """
    if isinstance(x, ResultsById):
        by_id = x._results_by_id("choosing from it")
        id, best = rank_across(by_id, choose_common_metric(by_id, metric, "metric"))[0]
        x = by_id[id]
        parameters = x._candidates.settings[best] if parameters is None else parameters
    results = check_results("x", x)
    if results._final_fit is not None:
        raise ArgumentError("last_fit() has made its fit already: use extract_workflow().")
    refuse_partial(results, "choosing from it")
    plan, resamples = results._job.plan, results.resamples
    if parameters is None:
        best = best_candidate(results, metric) if plan.tunables() else 0
        parameters = results._candidates.settings[best]
    plan = plan.finalize_marks(read_candidate(parameters, [each.id for each in plan.tunables()]))
    frame, all_rows = resamples.frame, check_flag("add_validation_set", add_validation_set)
    if resamples.scheme == "validation_set" and not all_rows:
        frame = frame.take(resamples.folds.in_id(0))
    return fit_plan(WorkflowFit, plan, frame, seed)
