"""Choosing among tuned candidates."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import check_choice, check_number, check_type, check_whole, public
from pytidycv.core.errors import ArgumentError, FitError, warn
from pytidycv.core.wording import listed
from pytidycv.evaluation.collect_metrics import summary_columns
from pytidycv.evaluation.grid import chosen_values
from pytidycv.evaluation.schedule import order_key
from pytidycv.evaluation.state import ResultState, checked_results
from pytidycv.fitting.fit import fit_plan
from pytidycv.fitting.fitted import WorkflowFit
from pytidycv.scoring.metric import Metric


def as_loss(metric: Metric, values: Any) -> Any:
    """Put a metric on a scale where less is better."""
    return {"minimize": values, "maximize": -values, "zero": abs(values)}[metric.direction]


def _ranked(x: ResultState, metric: int) -> tuple[Ints, Floats, Bools]:
    """Order the scored candidates, best first; give all losses, and mark those that may be chosen.

    A mean over fewer resamples is no match for the others, so those candidates come last.
    """
    loss, n = as_loss(x.job.metrics[metric], x.estimates.mean[metric]), x.estimates.n[metric]
    scored = np.flatnonzero(~np.isnan(loss))
    name = x.metric_names[metric]
    if not len(scored):
        raise FitError(f"No candidate has a value for `{name}`. collect_notes() says why.")
    whole = n == n.max()
    if not whole.all():
        configs = listed(x.configs(np.flatnonzero(~whole))[".config"], most=3)
        warn(
            f"`{name}` was scored on fewer resamples, or on none, for {configs}. Such candidates "
            "are ranked last and never chosen."
        )
    return scored[np.lexsort((loss[scored], ~whole[scored]))], loss, whole


def best_candidate(x: ResultState, metric: int) -> int:
    x.refuse_partial("choosing from it")
    return int(_ranked(x, metric)[0][0])


def _row(x: ResultState, candidate: int) -> pd.DataFrame:
    one = np.array([candidate])
    return pd.DataFrame(x.settings(one) | x.configs(one))


@public
def show_best(x: ResultState, metric: str | Metric | None = None, n: int = 5) -> pd.DataFrame:
    """Give the `n` best candidates by a metric: by default, the first of the metric set.

    Examples
    --------
    >>> spec = nearest_neighbor("regression", neighbors=tune())
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = tune_grid(spec, "mpg ~ weight + year", folds, grid={"neighbors": [1, 5, 25]})
    >>> show_best(results, metric="rmse", n=2)["neighbors"].tolist()
    [25, 5]
    """
    position = checked_results("x", x).metric_position(metric)
    best = x.configs(_ranked(x, position)[0][: check_whole("n", n)])[".config"]
    table = x.table(summary_columns(x))
    table = table[table[".metric"] == x.metric_names[position]]
    return table.take(pd.Index(table[".config"]).get_indexer(best)).reset_index(drop=True)


@public
def select_best(x: ResultState, metric: str | Metric | None = None) -> pd.DataFrame:
    """Give the values of the best candidate, as a one-row table for `finalize_workflow`.

    Examples
    --------
    >>> spec = nearest_neighbor("regression", neighbors=tune())
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = tune_grid(spec, "mpg ~ weight + year", folds, grid={"neighbors": [1, 5, 25]})
    >>> select_best(results, metric="rmse")["neighbors"].item()
    25
    """
    return _row(x, best_candidate(x, checked_results("x", x).metric_position(metric)))


@public
def desc(name: str) -> str:
    """Say that the largest value of a parameter is the simplest. It gives "-name".

    Examples
    --------
    >>> desc("penalty")
    '-penalty'
    """
    return "-" + check_type("name", name, str, "the name of a parameter")


def _simplest(
    x: ResultState, order: tuple[str, ...], metric: int, allowance: Callable[[int], float]
) -> pd.DataFrame:
    x.refuse_partial("choosing from it")
    ids, settings = x.job.schedule.ids, x.job.schedule.settings
    if not order:
        raise ArgumentError(
            f"Name the parameters that order the candidates from simple to complex: {listed(ids)}. "
            'Write desc("penalty") for one whose largest value is the simplest.'
        )
    ranked, loss, whole = _ranked(x, metric)
    limit = loss[ranked[0]] + np.nan_to_num(allowance(ranked[0]))
    close = np.flatnonzero(whole & (loss <= limit)).tolist()
    for each in reversed(order):
        written = check_type("order", each, str, "the name of a parameter")
        name = written.removeprefix("-").removeprefix("desc(").removesuffix(")")
        id = check_choice("order", written if written in ids else name, ids)
        close.sort(key=lambda candidate: order_key(settings[candidate][id]), reverse=id != written)
    return _row(x, close[0])


@public
def select_by_one_std_err(
    x: ResultState, *order: str, metric: str | Metric | None = None
) -> pd.DataFrame:
    """Give the simplest candidate within one standard error of the best.

    Parameters
    ----------
    x
        Tuning results.
    *order
        The parameters to sort by, so that the simplest comes first: "degree", `desc("penalty")`.
    metric
        By default, the first of the metric set.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> steps = recipe("mpg ~ horsepower", data=auto).step_poly("horsepower", degree=tune())
    >>> results = tune_grid(linear_reg(), steps, vfold_cv(auto, seed=1), grid={"degree": [1, 2, 7]})
    >>> select_by_one_std_err(results, "degree", metric="rmse")["degree"].item()
    2
    """
    position = checked_results("x", x).metric_position(metric)
    return _simplest(x, order, position, lambda best: x.estimates.std_err[position, best])


@public
def select_by_pct_loss(
    x: ResultState, *order: str, metric: str | Metric | None = None, limit: float = 2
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
    position, share = (
        checked_results("x", x).metric_position(metric),
        check_number("limit", limit, 0) / 100,
    )
    return _simplest(x, order, position, lambda best: share * abs(x.estimates.mean[position, best]))


@public
def fit_best(
    x: ResultState,
    metric: str | Metric | None = None,
    parameters: Any = None,
    *,
    seed: int | None = None,
) -> WorkflowFit:
    """Fit the best candidate, or the one in `parameters`, to all the rows that were resampled.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> steps = recipe("mpg ~ horsepower", data=auto).step_poly("horsepower", degree=tune())
    >>> results = tune_grid(linear_reg(), steps, vfold_cv(auto, seed=1), grid={"degree": [1, 2]})
    >>> len(fit_best(results).tidy())
    3
    """
    schedule = checked_results("x", x).job.schedule
    if parameters is None:
        parameters = schedule.settings[best_candidate(x, x.metric_position(metric))]
    plan = x.origin.finalized(chosen_values(parameters, [each.id for each in x.origin.tunables()]))
    return fit_plan(WorkflowFit, plan, x.resamples.frame, seed)
