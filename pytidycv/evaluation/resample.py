"""`tune_grid`; `fit_resamples`, which has one candidate; and `last_fit`, which has one split."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_flag, check_type, public, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.random import stream_for
from pytidycv.core.table import Table
from pytidycv.core.wording import listed
from pytidycv.dials import ParameterSet, parameter_set
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.grid import read_grid
from pytidycv.evaluation.notes import remarks
from pytidycv.evaluation.report import Job
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.run import Run, run
from pytidycv.evaluation.schedule import Setting, make_schedule
from pytidycv.evaluation.tally import estimate
from pytidycv.fitting.plan import Plan, plan_and_input
from pytidycv.fitting.predicting import refuse_without_probabilities
from pytidycv.fitting.training import engine_seeds, read_weights
from pytidycv.resampling import Resamples, Split, ThreeWaySplit, manual_rset
from pytidycv.scoring.metric import metrics_for

_ARGUMENTS = ("preprocessor", "resamples")
_RESULT_COLUMNS = ("id", "id2", "mean", "n", "std_err", "train_mean")
# The most scores that a run may hold.
MOST_SCORES = 200_000_000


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
    folds = checked_resamples(resamples)
    job = make_job(plan, plan.checked(folds.table), [{}], metrics, control)
    return announced(evaluate(object, plan, folds, job, seed))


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
    folds = checked_resamples(resamples)
    job, parameters = tuning_job(plan, folds, param_info, grid, metrics, control)
    return announced(evolve(evaluate(object, plan, folds, job, seed), parameters=parameters))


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
    job = make_job(plan, plan.checked(folds.table), [{}], metrics, control)
    control = evolve(job.control, save_pred=True, allow_par=False)
    stream = stream_for(seed)
    # The results keep the stream as it was, so that the training error is this very fit's.
    job = evolve(job, keeps_fits=True, control=control, stream=stream.copy())
    results = evolve(evaluate(object, plan, folds, evolve(job, stream=stream), seed), job=job)
    fit = results.run.report.fits[0, 0]
    return announced(evolve(results, final_fit=fit.keeping(two_way.frame, two_way.in_id)))


def checked_resamples(value: object) -> Resamples:
    if not isinstance(value, Resamples):
        one_split = isinstance(value, Split | ThreeWaySplit)
        advice = "For one split, use last_fit()." if one_split else "Make them from the data first."
        refuse("resamples", "resamples, such as vfold_cv(data) gives", value, advice)
    return value


def tuning_job(
    plan: Plan, resamples: Resamples, param_info: Any, grid: Any, metrics: Any, control: Any
) -> tuple[Job, ParameterSet]:
    parameters, table = parameter_set(plan.tunables()), plan.checked(resamples.table)
    if taken := [id for id in parameters if id in _RESULT_COLUMNS or id.startswith(".")]:
        raise ArgumentError(
            f"Tables of results have a column {listed(taken)} of their own. Use another id, as in "
            f'tune("my_{taken[0]}").'
        )
    if not parameters:
        warn("No argument is marked with tune(), so there is one candidate, as in fit_resamples().")
        return make_job(plan, table, [{}], metrics, control), parameters
    if param_info is not None:
        given = check_type("param_info", param_info, ParameterSet, "a set from parameters()")
        parameters = parameters.update(**{id: given[id] for id in given if given.get(id)})
    return make_job(
        plan, table, read_grid(grid, plan, parameters, table), metrics, control
    ), parameters


def make_job(plan: Plan, table: Table, grid: Sequence[Setting], metrics: Any, control: Any) -> Job:
    """Check all that can be checked before any fitting."""
    control = check_type("control", control or Control(), Control, "made by control_resamples()")
    chosen, schedule = metrics_for(metrics, plan.spec.mode), make_schedule(plan, grid)
    if not schedule.stages[0].fits[0].engine.gives_probabilities:
        chosen = chosen if metrics else tuple(each for each in chosen if each.needs != "prob")
        refuse_without_probabilities(all(each.needs != "prob" for each in chosen))
    if plan.weights is not None:
        read_weights(plan.weights, table)
    return Job(table, schedule, chosen, control, plan.text_classes(table))


def seeds_for(plan: Plan, count: int, seed: int | None) -> Ints | None:
    return engine_seeds(plan.spec.engine_class(), stream_for(seed), count)


def evaluate(source: Any, plan: Plan, resamples: Resamples, job: Job, seed: int | None) -> Results:
    if len(job.metrics) * len(job.schedule.configs) * len(resamples) > MOST_SCORES:
        raise ArgumentError(
            f"{len(job.schedule.configs):,} candidates on {len(resamples):,} resamples would give "
            f"more than {MOST_SCORES:,} scores. Use a smaller grid or fewer resamples."
        )
    job = evolve(job, pooled=resamples.folds.leave_one_out)
    seeds = seeds_for(plan, len(resamples), seed)
    return summarised(source, plan, resamples, job, seeds, run(job, resamples.folds, seeds))


def summarised(
    source: Any, plan: Plan, resamples: Resamples, job: Job, seeds: Ints | None, done: Run
) -> Results:
    tally, estimates, notes = estimate(job, done, resamples.apparent)
    return Results(
        source, plan, resamples, job, seeds, done, tally, estimates, (*done.report.notes, *notes)
    )


def announced(results: Results) -> Results:
    """Give one warning for the whole run."""
    if lines := remarks(results):
        warn("\n".join(lines))
    return results
