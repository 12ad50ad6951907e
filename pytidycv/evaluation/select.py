"""Choosing among tuned candidates."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import (
    check_choice,
    check_flag,
    check_number,
    check_type,
    check_whole,
    public,
)
from pytidycv.core.errors import ArgumentError, FitError, warn
from pytidycv.core.tuning import chosen_values
from pytidycv.core.wording import listed
from pytidycv.evaluation.collect_metrics import summary_columns
from pytidycv.evaluation.fingerprint import Mark
from pytidycv.evaluation.schedule import order_key
from pytidycv.evaluation.state import ResultState, checked_results
from pytidycv.fitting.fit import fit_plan
from pytidycv.fitting.model_fit import WorkflowFit
from pytidycv.scoring.metric import Metric


@frozen(eq=False)
class Standing:
    """How the candidates stand on one metric."""

    # Less is better; NaN where there is no score.
    loss: Floats
    # Whether each was scored on as many resamples and rows as any other.
    whole: Bools

    @classmethod
    def of(cls, x: ResultState, metric: int) -> "Standing":
        mean, n = x.estimates.mean[metric], x.estimates.n[metric]
        loss = {"minimize": mean, "maximize": -mean, "zero": abs(mean)}[
            x.job.metrics[metric].direction
        ]
        unscored = np.nansum(x.tally.marks[Mark.UNSCORED_COUNT], axis=1)
        whole = (n == n.max()) & (unscored == unscored[n == n.max()].min())
        if not whole.all():
            configs = listed(x.configs(np.flatnonzero(~whole))[".config"], most=3)
            warn(
                f"`{x.metric_names[metric]}` was scored on fewer resamples or rows, or on none, "
                f"for {configs}. Such candidates are ranked last and never chosen."
            )
        return cls(loss, whole)

    @property
    def order(self) -> Ints:
        """The candidates, best first. A mean over less of the data is no match for the others."""
        return np.lexsort((self.loss, ~self.whole))


def _for_choosing(x: ResultState, metric: int) -> Standing:
    x.refuse_partial("choosing from it")
    if x.chosen is not None:
        raise ArgumentError(
            "Nested results only measure the error; `.chosen` has each fold's choice. To choose "
            "for all the rows, use tune_grid()."
        )
    standing = Standing.of(x, metric)
    if np.isnan(standing.loss).all():
        name = x.metric_names[metric]
        raise FitError(f"No candidate has a value for `{name}`. collect_notes() says why.")
    return standing


def best_candidate(x: ResultState, metric: int) -> int:
    return int(_for_choosing(x, metric).order[0])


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
    standing = Standing.of(x, position)
    scored = standing.order[~np.isnan(standing.loss[standing.order])]
    best = x.configs(scored[: check_whole("n", n)])[".config"]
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
    standing, ids, settings = _for_choosing(x, metric), x.job.schedule.ids, x.job.schedule.settings
    if not ids:
        raise ArgumentError("There is nothing to choose from: no argument was marked with tune().")
    if not order:
        raise ArgumentError(
            f"Name the parameters that order the candidates from simple to complex: {listed(ids)}. "
            'Write desc("penalty") for one whose largest value is the simplest.'
        )
    best = standing.order[0]
    if np.isnan(allowed := allowance(best)):
        warn(f"`{x.metric_names[metric]}` has no standard error here, so the best is chosen.")
    limit = standing.loss[best] + np.nan_to_num(allowed)
    close = np.flatnonzero(standing.whole & (standing.loss <= limit)).tolist()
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
        By default, the first of the metric set.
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
    if hasattr(type(x), "rank_results"):
        x = x.extract_workflow_set_result(x.rank_results(metric)["wflow_id"].iloc[0])
    results = checked_results("x", x)
    if results.final_fit is not None:
        raise ArgumentError("last_fit() has made its fit already: use extract_workflow().")
    if parameters is None:
        parameters = results.job.schedule.settings[
            best_candidate(results, results.metric_position(metric))
        ]
    plan, resamples = results.origin, results.resamples
    plan = plan.finalized(chosen_values(parameters, [each.id for each in plan.tunables()]))
    frame = resamples.frame
    if resamples.scheme == "validation_set" and not check_flag(
        "add_validation_set", add_validation_set
    ):
        frame = frame.take(resamples.folds.in_id(0))
    return fit_plan(WorkflowFit, plan, frame, seed)
