"""`tune_grid`; `fit_resamples`, which has one candidate; and `last_fit`, which has one split."""

from typing import Any

import numpy as np
from attrs import evolve

from pytidycv.core.checks import check_flag, check_type, public, refuse
from pytidycv.core.random import stream_for
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.job import make_job, make_tuning_job
from pytidycv.evaluation.notes import warn_about_run
from pytidycv.evaluation.results import Results, make_results
from pytidycv.evaluation.run import run_job
from pytidycv.fitting.plan import Plan, plan_and_input
from pytidycv.resampling import Resamples, Split, ThreeWaySplit, manual_rset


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
    plan, resamples = read_plan_and_resamples(object, preprocessor, resamples)
    job = make_job(plan, resamples.table, metrics, control).on_folds(resamples.folds, seed)
    return warn_about_run(make_results(object, job, resamples, run_job(job, resamples.folds)))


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
    plan, resamples = read_plan_and_resamples(object, preprocessor, resamples)
    job = make_tuning_job(plan, resamples, param_info, grid, metrics, control, seed)
    return warn_about_run(make_results(object, job, resamples, run_job(job, resamples.folds)))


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
    if isinstance(given, ThreeWaySplit):
        fitted = given.in_id
        if check_flag("add_validation_set", add_validation_set):
            fitted = np.concatenate([fitted, given.validation_id])
        given = Split(given.frame, given.table, fitted, given.out_id)
    two_way = check_type("split", given, Split, "a split, such as initial_split() gives")
    resamples, stream = manual_rset([two_way], ["train/test split"]), stream_for(seed)
    job = make_job(plan, resamples.table, metrics, control)
    control = evolve(job.control, save_pred=True, allow_par=False)
    # The results keep the stream as it is now, so that the training error is this very fit's.
    job = evolve(job, control=control, stream=stream.copy()).on_folds(resamples.folds, seed)
    record = run_job(evolve(job, stream=stream), resamples.folds)
    if fit := record.final_fit:
        index = two_way.frame.index[two_way.in_id]
        record.final_fit = evolve(fit, model=fit._model.keep_own_rows(index))
    return warn_about_run(make_results(object, job, resamples, record))


def read_plan_and_resamples(object: Any, second: Any, third: Any) -> tuple[Plan, Resamples]:
    plan, given = plan_and_input(object, second, third, ("preprocessor", "resamples"))
    return plan, check_resamples(given)


def check_resamples(value: object) -> Resamples:
    if not isinstance(value, Resamples):
        one_split = isinstance(value, Split | ThreeWaySplit)
        advice = "For one split, use last_fit()." if one_split else "Make them from the data first."
        refuse("resamples", "resamples, such as vfold_cv(data) gives", value, advice)
    return value
