"""One pipeline: share what can be shared, refit the rest, and add up the reports."""

from typing import Any, NoReturn

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.errors import FitError, PytidycvError
from pytidycv.core.folds import Folds
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.executor import mapped
from pytidycv.evaluation.plain import Task, refit
from pytidycv.evaluation.report import Job, Note, Report
from pytidycv.evaluation.shared import share

_QUIET_SECONDS = 2
# A pool of workers that breaks this often is not tried again.
_ATTEMPTS = 3


@frozen(eq=False)
class Run:
    report: Report
    # Shaped (candidates, resamples): where there are predictions.
    predicted: Bools
    # For each resample, whether all its work was done; and if some is not, why.
    finished: Bools
    stopped_by: str | None


def run(job: Job, folds: Folds, seeds: Ints | None) -> Run:
    """Do a job on every resample. After Ctrl-C, the resamples that were finished are kept."""
    report, stopped_by = Report(), None
    pending = np.ones((sum(len(stage.fits) for stage in job.schedule.stages), len(folds)), bool)
    try:
        if job.control.share_work and job.control.extract is None and len(folds) > 1:
            for fit, resamples, part in share(job, folds):
                report.absorb(part)
                pending[fit, resamples] = False
        if pending.any():
            _refit_pending(job, folds, seeds, pending, report)
    except (KeyboardInterrupt, _WorkersLost) as stop:
        if pending.any(axis=0).all():
            raise
        stopped_by = str(stop) or "Ctrl-C"
    return concluded(
        report, len(job.schedule.configs), np.asarray(~pending.any(axis=0)), stopped_by
    )


def concluded(report: Report, n_candidates: int, finished: Bools, stopped_by: str | None) -> Run:
    """Add up a report, or raise the cause if nothing could be predicted."""
    predicted = np.zeros((n_candidates, len(finished)), dtype=bool)
    for candidates, resamples in report.predicted:
        predicted[candidates[:, None], resamples] = True
    predicted &= finished
    report.notes.sort(key=lambda note: int(note.resamples[0]))
    if not predicted.any():
        _raise_cause(next(note for note in report.notes if note.error), len(finished))
    return Run(evolve(report, predicted=[]), predicted, finished, stopped_by)


def _raise_cause(cause: Note, n_resamples: int) -> NoReturn:
    assert cause.error is not None
    error = cause.error(("Every resample failed. " if n_resamples > 1 else "") + cause.text)
    if cause.error is PytidycvError:
        # It came from the user's code or a library's, so show where.
        error.add_note(str(cause.trace))
    raise error


def progress_bar(total: int, control: Control) -> Any:
    from tqdm import tqdm

    delay = 0 if control.verbose else _QUIET_SECONDS
    return tqdm(total=total, unit="resample", delay=delay, leave=False)


class _WorkersLost(FitError):
    """The pool of workers broke, again and again."""


def _refit_pending(
    job: Job, folds: Folds, seeds: Ints | None, pending: Bools, report: Report
) -> None:
    job, control = evolve(job, table=job.table.loaded()), job.control

    with progress_bar(int(pending.any(axis=0).sum()), control) as bar:
        for attempt in range(1, _ATTEMPTS + 1):
            left = np.flatnonzero(pending.any(axis=0)).tolist()
            tasks = (Task.of(folds, index, seeds, pending[:, index].copy()) for index in left)
            try:
                for index, part in mapped(
                    refit, job, tasks, control.n_jobs if control.allow_par else 1
                ):
                    report.absorb(part)
                    pending[:, index] = False
                    bar.update()
                return
            except Exception as error:
                # Tasks report their own failures, so this is a lost worker or a broken transfer.
                if attempt == _ATTEMPTS:
                    raise _WorkersLost(f"a failure of the workers ({error!r})") from error
