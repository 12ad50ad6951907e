"""One pipeline: share what can be shared, refit the rest, and add up the records."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.errors import FitError, PytidycvError
from pytidycv.core.folds import ChosenFolds, Folds
from pytidycv.evaluation.executor import count_workers, run_on_workers, wait_for_workers
from pytidycv.evaluation.job import Job, drop_lagged_rows
from pytidycv.evaluation.plain import RefitTask, refit_on_worker, refit_resample
from pytidycv.evaluation.progress import show_progress
from pytidycv.evaluation.record import Record
from pytidycv.evaluation.shared import reusable_design, share_resamples

# A pool of workers that breaks this often is not tried again.
_ATTEMPTS = 3


class WorkersLost(FitError):
    """The workers kept failing. What they were fitting must not be tried in the user's process."""


def run_job(job: Job, folds: Folds, resamples: Ints | None = None) -> Record:
    """Do a job on some resamples, or all."""
    record, n_fits = Record(), _count_fits(job)
    total = n_fits * len(folds if resamples is None else resamples)
    unit = "resample" if n_fits == 1 else "fit"
    with keep_finished_work(record, total, unit, job.control.verbose) as advance:
        for count, part in evaluate_job(job, folds, resamples):
            record.append(part)
            advance(count)
    return record


def _count_fits(job: Job) -> int:
    return sum(len(stage.fits) for stage in job.schedule)


@contextmanager
def keep_finished_work(
    record: Record, total: int, unit: str, verbose: bool
) -> Iterator[Callable[[int], None]]:
    """Show the progress of a block that fills a record. Give a function that counts units done.

    Ctrl-C, or the loss of the workers, ends the block and is recorded, if any work is done.
    """
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        reached(done := done + count)

    try:
        with show_progress(total, unit, verbose) as reached:
            yield advance
    except (KeyboardInterrupt, FitError) as stop:
        if not (done or record.scores or record.predictions):
            raise
        # Without its traceback, which would keep the run's frames alive.
        record.stop, cause = stop.with_traceback(None), str(stop) or "Ctrl-C stopped the run."
        record.interruption = f"These results are partial: {done:,} of {total:,} {unit}s. {cause}"


def evaluate_job(
    job: Job, folds: Folds, resamples: Ints | None = None
) -> Iterator[tuple[int, Record]]:
    """Do the scheduled fits on some resamples, or all. Yield records, and how many fits each is."""
    folds = drop_lagged_rows(folds)
    # Shaped (fits, resamples): the work that is left.
    pending = np.zeros((_count_fits(job), len(folds)), dtype=bool)
    pending[:, slice(None) if resamples is None else resamples] = True
    chosen = folds if resamples is None else ChosenFolds(folds, resamples.tolist())
    # Workers were asked to run `extract`, which may be the slow part, or the one that crashes.
    extracts_on_workers = job.control.extract is not None and _has_workers(job)
    if job.control.share_work and len(chosen) > 1 and not extracts_on_workers:
        numbers = np.arange(len(folds)) if resamples is None else resamples
        for fit, done, record in share_resamples(job, chosen, numbers):
            pending[fit][done] = False
            yield len(done), record
        if pending.any():
            job = evolve(job, design=reusable_design(job))
    if not pending.any():
        return
    job = evolve(job, table=job.table.read_all())
    if _has_workers(job):
        yield from _refit_on_workers(job, folds, pending)
    else:
        for task in _make_tasks(folds, pending):
            yield from refit_resample(job, task)


def _has_workers(job: Job) -> bool:
    return job.control.allow_par and count_workers(job.control.n_jobs) > 1


def _make_tasks(folds: Folds, pending: Bools, n_workers: int = 1) -> Iterator[RefitTask]:
    """Give a task for each resample, or several where there are fewer resamples than workers."""
    resamples = np.flatnonzero(pending.any(axis=0)).tolist()
    for index in resamples:
        fits = np.flatnonzero(pending[:, index])
        for some in np.array_split(fits, min(-(-n_workers // len(resamples)), len(fits))):
            marks = np.zeros(len(pending), dtype=bool)
            marks[some] = True
            yield RefitTask(index, folds.in_id(index), folds.out_id(index), marks)


def _refit_on_workers(job: Job, folds: Folds, pending: Bools) -> Iterator[tuple[int, Record]]:
    n_jobs, errors = job.control.n_jobs, list[Exception]()
    while pending.any():
        try:
            tasks = _make_tasks(folds, pending.copy(), count_workers(n_jobs))
            for index, fits, record in run_on_workers(refit_on_worker, job, tasks, n_jobs):
                pending[fits, index] = False
                yield int(fits.sum()), record
        except PytidycvError:
            raise
        except Exception as error:
            # Tasks report their own failures, so this is a lost worker or a broken transfer.
            errors.append(error)
            if len(errors) == _ATTEMPTS:
                raise WorkersLost(
                    f"The workers failed {_ATTEMPTS} times. A fit may have used up their memory. "
                    f"The first failure was {errors[0]!r}"
                ) from error
            wait_for_workers(n_jobs)
