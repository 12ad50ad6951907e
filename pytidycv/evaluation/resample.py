"""`tune_grid`; `fit_resamples`, which has one candidate; and `last_fit`, which has one split."""

from typing import Any

import numpy as np
from attrs import evolve

from pytidycv.core.checks import check_flag, check_type, public, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.random import stream_for, with_seed
from pytidycv.core.wording import listed
from pytidycv.dials import ParameterSet, parameter_set
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.grid import read_grid
from pytidycv.evaluation.job import Job, drop_lagged_rows, make_job
from pytidycv.evaluation.notes import warn_about_run
from pytidycv.evaluation.results import Results, make_results
from pytidycv.evaluation.run import run_resamples
from pytidycv.fitting.plan import Plan, plan_and_input
from pytidycv.resampling import Resamples, Split, ThreeWaySplit, manual_rset

_ARGUMENTS = ("preprocessor", "resamples")
_RESULT_COLUMNS = ("id", "id2", "mean", "n", "std_err", "train_mean")


@public
def fit_resamples(
    object: Any,
    preprocessor: Any = None,
    resamples: Resamples | None = None,
    *,
    metrics: Any = None,
    control: Control | None = None,
    seed: int | None = None,
) -> Results:
    """Fit a model to each resample's training rows, and score it on the rows held out.

    Call it as `fit_resamples(workflow, resamples)` or `fit_resamples(spec, formula, resamples)`.

    Parameters
    ----------
    object
        A workflow or a model specification.
    preprocessor
        For a model specification: a formula or a recipe.
    resamples
        Such as `vfold_cv` gives.
    metrics
        A `metric_set`. By default rmse and rsq, or accuracy, roc_auc and brier_class.
    control
        From `control_resamples`.
    seed
        For models that draw random numbers, in place of the global stream, which never advances.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), v=10, seed=1)
    >>> results = workflow("mpg ~ weight", linear_reg()).fit_resamples(folds, metrics=rmse)
    >>> round(results.collect_metrics()["mean"].item(), 2)
    4.29
    """
    plan, resamples = plan_and_input(object, preprocessor, resamples, _ARGUMENTS)
    plan.refuse_tuning()
    folds = check_resamples(resamples)
    job = make_job(plan, plan.check_table(folds.table), [{}], metrics, control)
    return warn_about_run(run_job(object, job.on_folds(folds.folds, seed), folds))


@public
def tune_grid(
    object: Any,
    preprocessor: Any = None,
    resamples: Resamples | None = None,
    *,
    param_info: ParameterSet | None = None,
    grid: Any = 10,
    metrics: Any = None,
    control: Control | None = None,
    seed: int | None = None,
) -> Results:
    """Resample a model at each of several values of the arguments marked with `tune()`.

    Parameters
    ----------
    object, preprocessor, resamples, metrics, control, seed
        As in `fit_resamples`.
    param_info
        The ranges that a grid of a given size is spread over: see `extract_parameter_set_dials`.
    grid
        A table with a row for each candidate; a dict of values, for all their combinations; or
        the size of a space-filling grid.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> steps = recipe("mpg ~ horsepower", data=auto).step_poly("horsepower", degree=tune())
    >>> results = tune_grid(linear_reg(), steps, vfold_cv(auto, seed=1), grid={"degree": [1, 2]})
    >>> results.select_best(metric="rmse")["degree"].item()
    2
    """
    plan, resamples = plan_and_input(object, preprocessor, resamples, _ARGUMENTS)
    folds = check_resamples(resamples)
    job, parameters = make_tuning_job(plan, folds, param_info, grid, metrics, control, seed)
    return warn_about_run(run_job(object, job, folds, parameters=parameters))


@public
def last_fit(
    object: Any,
    preprocessor: Any = None,
    split: Split | ThreeWaySplit | None = None,
    *,
    metrics: Any = None,
    control: Control | None = None,
    add_validation_set: bool = False,
    seed: int | None = None,
) -> Results:
    """Fit a model to the training set, and score it once on the test set.

    Parameters
    ----------
    object, preprocessor, metrics, control, seed
        As in `fit_resamples`, but the predictions are always kept, and the stream moves on as it
        does in `fit`.
    split
        From `initial_split` or `initial_validation_split`.
    add_validation_set
        Whether the validation rows of a three-way split are fitted too.

    Examples
    --------
    >>> split = initial_split(load_dataset("Auto"), seed=1)
    >>> workflow("mpg ~ weight", linear_reg()).last_fit(split).collect_metrics()[".metric"].tolist()
    ['rmse', 'rsq']
    """
    plan, given = plan_and_input(object, preprocessor, split, ("preprocessor", "split"))
    plan.refuse_tuning()
    if isinstance(given, ThreeWaySplit):
        added = (
            [given.validation_id] if check_flag("add_validation_set", add_validation_set) else []
        )
        given = Split(given.frame, given.table, np.concatenate([given.in_id, *added]), given.out_id)
    two_way = check_type("split", given, Split, "a split, such as initial_split() gives")
    folds = manual_rset([two_way], ["train/test split"])
    job = make_job(plan, plan.check_table(folds.table), [{}], metrics, control)
    control = evolve(job.control, save_pred=True, allow_par=False)
    stream = stream_for(seed)
    before = stream.copy()
    job = evolve(job, control=control, stream=stream).on_folds(folds.folds, seed)
    results = run_job(object, job, folds)
    assert results._final_fit is not None
    fit = results._final_fit
    fit = evolve(fit, model=fit._model.detached(two_way.frame.index[two_way.in_id]))
    # The results keep the stream as it was, so that the training error is this very fit's.
    return warn_about_run(evolve(results, job=evolve(results._job, stream=before), final_fit=fit))


def check_resamples(value: object) -> Resamples:
    if not isinstance(value, Resamples):
        one_split = isinstance(value, Split | ThreeWaySplit)
        advice = "For one split, use last_fit()." if one_split else "Make them from the data first."
        refuse("resamples", "resamples, such as vfold_cv(data) gives", value, advice)
    return value


def make_tuning_job(
    plan: Plan,
    resamples: Resamples,
    param_info: Any,
    grid: Any,
    metrics: Any,
    control: Any,
    seed: int | None,
) -> tuple[Job, ParameterSet]:
    parameters, table = parameter_set(plan.tunables()), plan.check_table(resamples.table)
    if taken := [id for id in parameters if id in _RESULT_COLUMNS or id.startswith(".")]:
        raise ArgumentError(
            f"Tables of results have a column {listed(taken)} of their own. Use another id, as in "
            f'tune("my_{taken[0]}").'
        )
    if not parameters:
        warn("No argument is marked with tune(), so there is one candidate, as in fit_resamples().")
    elif param_info is not None:
        given = check_type("param_info", param_info, ParameterSet, "a set from parameters()")
        parameters = parameters.update(**{id: given[id] for id in given if given.get(id)})
    # A grid of a given size may draw random numbers.
    with with_seed(seed):
        settings = read_grid(grid, plan, parameters, table) if parameters else [{}]
        job = make_job(plan, table, settings, metrics, control)
        return job.on_folds(resamples.folds, None), parameters


def run_job(source: Any, job: Job, resamples: Resamples, **extras: Any) -> Results:
    return make_results(
        source, job, resamples, run_resamples(job, drop_lagged_rows(resamples.folds)), **extras
    )
