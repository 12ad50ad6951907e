"""Tuning inside each outer resample, for an estimate of error that tuning has not flattered."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.checks import public, refuse
from pytidycv.core.errors import warn
from pytidycv.core.tuning import read_candidate
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.candidates import Candidates
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.job import Job, drop_lagged_rows, make_tuning_job
from pytidycv.evaluation.notes import warn_about_run
from pytidycv.evaluation.record import NotedFailure, Record
from pytidycv.evaluation.resample import read_plan_and_resamples
from pytidycv.evaluation.results import Results, make_results
from pytidycv.evaluation.run import WorkersLost, evaluate_job, keep_finished_work, run_job
from pytidycv.evaluation.schedule import make_schedule
from pytidycv.evaluation.select import select_best
from pytidycv.resampling import Resamples
from pytidycv.resampling.nested import InnerFolds

# The procedure as a whole is what gets scored.
_ONE_CANDIDATE = Candidates((), ({},), ("pre0_mod0_post0",))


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
    plan, outer = read_plan_and_resamples(object, preprocessor, resamples)
    if outer.inner_resamples is None:
        refuse("resamples", "nested, as nested_cv() gives", outer)
    if not callable(select):
        refuse("select", "a function of tuning results, such as select_best", select)
    tuning = make_tuning_job(plan, outer, param_info, grid, metrics, control, seed)
    if select is select_best:
        name = tuning.metrics[tuning.default_metric].name
        select = partial(select_best, metric=name)
        if len(tuning.metrics) > 1:
            warn(f'Each outer resample chooses by "{name}". To change that, pass `select=`.')
    folds, chosen = drop_lagged_rows(outer.folds), {}
    job = evolve(tuning, candidates=_ONE_CANDIDATE).on_folds(folds, seed)
    job = evolve(job, control=evolve(job.control, allow_par=False))
    tuning = evolve(tuning, control=evolve(tuning.control, verbose=False)).without_extras()

    def tune_then_fit(index: int, inner: Resamples) -> Record:
        record = Record()
        try:
            with record.catch_notes(np.array([index]), "inner resamples"):
                inner_job, inner = _cut_to_own_rows(tuning, inner)
                inner_job = inner_job.on_folds(inner.folds, seed)
                inner_record = run_job(inner_job, inner.folds).require_finished()
                tuned = make_results(object, inner_job, inner, inner_record)
                chosen[index] = read_candidate(select(warn_about_run(tuned)), tuning.candidates.ids)
                final = plan.finalize_marks(chosen[index])
                final.refuse_tuning()
            final_job = evolve(job, plan=final, schedule=make_schedule(final, {0: {}}))
            for _, part in evaluate_job(final_job, folds, np.array([index])):
                record.append(part)
        except NotedFailure as failure:
            if isinstance(failure.__cause__, WorkersLost):
                raise failure.__cause__ from None
        return record

    record = Record()
    with keep_finished_work(record, len(outer), "resample", job.control.verbose) as advance:
        for index, inner in enumerate(outer.inner_resamples):
            record.append(tune_then_fit(index, inner))
            advance(1)
    ids = pd.DataFrame(outer.id_columns(np.array(list(chosen), dtype=np.intp)))
    choices = ids.join(pd.DataFrame(chosen.values()))
    return warn_about_run(make_results(object, job, outer, record, chosen=choices))


def _cut_to_own_rows(job: Job, inner: Resamples) -> tuple[Job, Resamples]:
    """Cut the data down to the outer training rows, so that inner v-folds can share work."""
    folds = inner.folds
    if not isinstance(folds, InnerFolds) or folds.copies is not None:
        return job, inner
    frame, table = inner.frame.take(folds.rows), job.table.take(folds.rows)
    return evolve(job, table=table), evolve(inner, frame=frame, table=table, folds=folds.inner)
