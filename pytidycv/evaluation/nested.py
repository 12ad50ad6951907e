"""Tuning inside each outer resample, for an estimate of error that tuning has not flattered."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.checks import public, refuse
from pytidycv.core.tuning import chosen_values
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.plain import Task, refit
from pytidycv.evaluation.report import Failed, Job, Report
from pytidycv.evaluation.resample import (
    announced,
    checked_resamples,
    evaluate,
    seeds_for,
    summarised,
    tuning_job,
)
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.run import collected
from pytidycv.evaluation.schedule import UNTUNED, make_schedule
from pytidycv.evaluation.select import select_best
from pytidycv.fitting.plan import plan_and_input
from pytidycv.resampling import Resamples
from pytidycv.resampling.nested import Within


@public
def tune_nested(
    object: Any,
    preprocessor: Any = None,
    resamples: Resamples | None = None,
    *,
    param_info: ParameterSet | None = None,
    grid: Any = 10,
    metrics: Any = None,
    select: Callable[[Results], Any] = select_best,
    control: Control | None = None,
    seed: int | None = None,
) -> Results:
    """Tune on each outer resample's inner ones, then score the choice on the rows held out.

    The best score of `tune_grid` is too good, since it was picked for being the best. This scores
    the whole procedure, choice included. `.chosen` gives each outer resample's candidate.

    Parameters
    ----------
    object, preprocessor, param_info, grid, metrics, control, seed
        As in `tune_grid`.
    resamples
        From `nested_cv`.
    select
        A function that picks a candidate from the inner results.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> set_seed(1)
    >>> folds = nested_cv(auto, vfold_cv(auto, v=3), lambda rows: vfold_cv(rows, v=5))
    >>> steps = recipe("mpg ~ horsepower", data=auto).step_poly("horsepower", degree=tune())
    >>> results = tune_nested(linear_reg(), steps, folds, grid={"degree": [1, 2]})
    >>> results.chosen["degree"].tolist()
    [2, 2, 2]
    """
    plan, given = plan_and_input(object, preprocessor, resamples, ("preprocessor", "resamples"))
    outer = checked_resamples(given)
    if outer.inner_resamples is None:
        refuse("resamples", "nested, as nested_cv() gives", outer)
    if not callable(select):
        refuse("select", "a function of tuning results, such as select_best", select)
    tuning, _ = tuning_job(plan, outer, param_info, grid, metrics, control)
    job = evolve(tuning, schedule=UNTUNED, pooled=outer.folds.leave_one_out)
    tuning = evolve(
        tuning, control=evolve(job.control, save_pred=False, extract=None, verbose=False)
    )
    seeds, chosen = seeds_for(plan, len(outer), seed), {}

    def outer_fit(index: int, inner: Resamples) -> Report:
        report = Report()
        with suppress(Failed):
            with report.noting(np.array([index]), "inner resamples"):
                tuned = evaluate(object, plan, *_on_own_rows(inner, tuning), seed)
                if tuned.run.interruption:
                    raise KeyboardInterrupt
                chosen[index] = chosen_values(select(announced(tuned)), tuning.schedule.ids)
                final = plan.finalized(chosen[index])
                final.refuse_tuning()
            task = Task.of(outer.folds, index, seeds, np.ones(1, dtype=bool))
            report.absorb(refit(evolve(job, schedule=make_schedule(final, [{}])), task)[1])
        return report

    work = ((1, outer_fit(*each)) for each in enumerate(outer.inner_resamples))
    done = collected(work, job, len(outer), len(outer), "resample")
    ids = pd.DataFrame(outer.id_columns(np.array(list(chosen))))
    results = summarised(object, plan, outer, job, seeds, done)
    return announced(evolve(results, chosen=ids.join(pd.DataFrame(chosen.values()))))


def _on_own_rows(inner: Resamples, job: Job) -> tuple[Resamples, Job]:
    """Cut the data down to the outer training rows, so that inner v-folds can share work."""
    folds = inner.folds
    if not isinstance(folds, Within) or folds.copies is not None:
        return inner, job
    frame, table = inner.frame.take(folds.rows), job.table.take(folds.rows)
    return evolve(inner, frame=frame, table=table, folds=folds.inner), evolve(job, table=table)
