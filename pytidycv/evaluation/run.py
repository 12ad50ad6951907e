"""One pipeline: share what can be shared, refit the rest, and add up the reports."""

from collections.abc import Iterator
from typing import NoReturn

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.errors import FitError, PytidycvError
from pytidycv.core.folds import Folds
from pytidycv.evaluation.executor import mapped
from pytidycv.evaluation.plain import Task, refit
from pytidycv.evaluation.progress import progress
from pytidycv.evaluation.report import Job, Note, Report
from pytidycv.evaluation.shared import reusable_design, share

# A pool of workers that breaks this often is not tried again.
_ATTEMPTS = 3


@frozen(eq=False)
class Run:
    report: Report
    # Shaped (candidates, resamples): where there are predictions.
    predicted: Bools
    # If the run did not finish, a sentence on why and how far it got.
    interruption: str | None


def run(job: Job, folds: Folds, seeds: Ints | None) -> Run:
    """Do a job on every resample."""
    pending = np.ones((sum(len(stage.fits) for stage in job.schedule.stages), len(folds)), bool)
    unit = "resample" if len(pending) == 1 else "fit"
    return collected(_work(job, folds, seeds, pending), job, len(folds), pending.size, unit)


def collected(
    work: Iterator[tuple[int, Report]], job: Job, n_resamples: int, total: int, unit: str
) -> Run:
    """Add up reports, each given with how many units it did. Ctrl-C keeps those that came."""
    report, done, interruption = Report(), 0, None
    try:
        with progress(total, unit, job.control.verbose) as reached:
            for count, part in work:
                report.absorb(part)
                done += count
                reached(done)
    except (KeyboardInterrupt, FitError) as stop:
        if not report.predicted:
            raise
        cause = str(stop) or "Ctrl-C stopped the run."
        interruption = f"These results are partial: {done:,} of {total:,} {unit}s. {cause}"
    report.notes.sort(key=lambda note: int(note.resamples[0]))
    if not report.predicted:
        _raise_cause(next(note for note in report.notes if note.error), n_resamples)
    predicted = np.zeros((len(job.schedule.configs), n_resamples), dtype=bool)
    for candidates, resamples in report.predicted:
        for candidate in candidates.tolist():
            predicted[candidate][resamples] = True
    return Run(evolve(report, predicted=[]), predicted, interruption)


def _raise_cause(cause: Note, n_resamples: int) -> NoReturn:
    assert cause.error is not None
    error = cause.error(("Every resample failed. " if n_resamples > 1 else "") + cause.text)
    if cause.error is PytidycvError:
        # It came from the user's code or a library's, so show where.
        error.add_note(str(cause.trace))
    raise error


def _work(
    job: Job, folds: Folds, seeds: Ints | None, pending: Bools
) -> Iterator[tuple[int, Report]]:
    """Do the fits that are `pending`, which is shaped (fits, resamples), and tick them off."""
    control = job.control
    if control.share_work and control.extract is None and len(folds) > 1:
        for fit, resamples, part in share(job, folds):
            pending[fit][resamples] = False
            yield len(resamples), part
        if pending.any():
            job = evolve(job, design=reusable_design(job))
    failures = 0
    while left := np.flatnonzero(pending.any(axis=0)).tolist():
        job = evolve(job, table=job.table.loaded())
        tasks = (Task.of(folds, index, seeds, pending[:, index].copy()) for index in left)
        try:
            for index, part in mapped(
                refit, job, tasks, control.n_jobs if control.allow_par else 1
            ):
                count, pending[:, index] = int(pending[:, index].sum()), False
                yield count, part
        except PytidycvError:
            raise
        except Exception as error:
            # Tasks report their own failures, so this is a lost worker or a broken transfer.
            failures += 1
            if failures == _ATTEMPTS:
                raise FitError(f"The workers failed {failures} times: {error!r}") from error
