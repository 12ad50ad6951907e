"""Every candidate's scores on every resample, and their summary."""

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints, bounds_of
from pytidycv.evaluation.fingerprint import Mark
from pytidycv.evaluation.held_out import gathered
from pytidycv.evaluation.report import Job, Note, Scored, score_held_out
from pytidycv.evaluation.run import Run
from pytidycv.scoring.score import pooled_std_err


@frozen(eq=False)
class Tally:
    """`Scored` for all candidates and resamples, with NaN where there is no score."""

    values: Floats
    estimators: tuple[str, ...]
    marks: Floats
    event: str | None

    @classmethod
    def of(cls, parts: list[Scored], counted: Bools) -> "Tally":
        values = np.full((len(parts[0].values), *counted.shape), np.nan)
        marks = np.full((len(parts[0].marks), *counted.shape), np.nan)
        for part in parts:
            cells = part.candidates[:, None], part.resamples
            values[:, cells[0], cells[1]] = part.values
            marks[:, cells[0], cells[1]] = part.marks
        values[:, ~counted] = np.nan
        return cls(values, parts[0].estimators, marks, parts[0].event)


@frozen(eq=False)
class Estimates:
    """Each array is shaped (metrics, candidates)."""

    mean: Floats
    n: Ints
    std_err: Floats


def estimate(job: Job, run: Run, apparent: int | None) -> tuple[Tally, Estimates, list[Note]]:
    """Summarise a run. Pooled predictions are tallied as if they were one resample."""
    if job.pooled:
        return _pooled(job, run)
    tally = Tally.of(run.report.scored, run.predicted)
    values = tally.values if apparent is None else np.delete(tally.values, apparent, axis=2)
    return tally, averaged(values), []


def averaged(values: Floats) -> Estimates:
    """Average the last axis, leaving out NaN."""
    known = ~np.isnan(values)
    n = known.sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        mean = values.sum(axis=-1, where=known) / n
        squares = np.square(values - mean[..., None]).sum(axis=-1, where=known)
        return Estimates(mean, n, np.where(n > 1, np.sqrt(squares / (n - 1) / n), np.nan))


def _pooled(job: Job, run: Run) -> tuple[Tally, Estimates, list[Note]]:
    shape = len(job.metrics), len(run.predicted)
    n, std_err = np.zeros(shape, dtype=np.int64), np.full(shape, np.nan)
    parts, notes = [], []
    for candidate, held in gathered(run.report.held_out, len(run.predicted)).items():
        whole = evolve(held, resamples=np.arange(1), bounds=bounds_of([len(held.rows)]))
        scored, own_notes = score_held_out(whole, job.metrics, job.control)
        parts.append(scored)
        notes += [evolve(note, resamples=held.resamples[:1]) for note in own_notes]
        n[:, candidate] = len(held.rows) - scored.marks[Mark.UNSCORED_COUNT].item()
        event = held.event(job.control.event_level)
        for position, metric in enumerate(job.metrics):
            errors = pooled_std_err(
                metric, held.truth, held.predictions, weights=held.weights, event=event
            )
            std_err[position, candidate] = errors[0]
    tally = Tally.of(parts, np.asarray(run.predicted.any(axis=1, keepdims=True)))
    mean = tally.values[..., 0]
    return tally, Estimates(mean, np.where(np.isnan(mean), 0, n), std_err), notes
