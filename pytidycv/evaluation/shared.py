"""The shared route: one design of all rows, and an engine that serves many resamples at once."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.column import MISSING, Column
from pytidycv.core.design import Design, Invariance, LearnedPreprocessor
from pytidycv.core.errors import PytidycvError, record_warnings
from pytidycv.core.folds import Folds
from pytidycv.engines.base import Model, SharedJob
from pytidycv.evaluation.held_out import HeldOut
from pytidycv.evaluation.job import Job
from pytidycv.evaluation.plain import keep_fit, read_metric_weights
from pytidycv.evaluation.record import Note, NotedFailure, Record
from pytidycv.evaluation.schedule import ScheduledFit, Stage
from pytidycv.fitting.training import PreparedTraining, prepare_training, read_outcome

# The most predictions that are held at once.
_BATCH_CELLS = 2**24
# How often a slow `extract` reports its progress.
_BATCH_SECONDS = 0.25
# A larger design is not copied: its rows, not its columns, then take the time.
_COPIED_CELLS = 2**24


@frozen(eq=False)
class _AllRows:
    """A stage's output for all rows."""

    learned: LearnedPreprocessor
    design: Design
    prepared: PreparedTraining
    truth: Column
    warnings: list[str]

    def lacks_a_level(self, folds: Folds) -> Bools:
        """Mark the resamples whose own design, or set of classes, would have been another."""
        factors = list(self.design.learned_levels)
        if self.prepared.classes is not None:
            kept = slice(None) if self.prepared.kept is None else self.prepared.kept
            codes = np.full(folds.n_rows, MISSING)
            codes[kept] = self.prepared.training.y
            factors.append(evolve(self.truth, values=codes).keep_observed())
        lacking = np.zeros(len(folds), dtype=bool)
        for factor in factors:
            lacking |= folds.lacks_a_level(factor.values, len(factor.levels))
        return lacking


def share_resamples(job: Job, folds: Folds, resamples: Ints) -> Iterator[tuple[int, Ints, Record]]:
    """Yield a fit's position in the schedule, resamples that need no refit, and their record.

    `resamples`, which rise, are the numbers that the folds have in the results.
    """
    first = 0
    for stage in job.schedule:
        if whole := _learn_from_all_rows(job, stage, folds):
            widest = max(len(fit.candidates) for fit in stage.fits)
            widest *= max(len(whole.truth.levels), 1)
            for start, batch in folds.batches(_BATCH_CELLS // widest):
                lacking, numbers = whole.lacks_a_level(batch), resamples[start:]
                for position, fit in enumerate(() if lacking.all() else stage.fits, first):
                    with suppress(NotedFailure):
                        for done, record in _share_fit(job, fit, whole, batch, numbers, lacking):
                            yield position, done, record
        first += len(stage.fits)


def reusable_design(job: Job) -> Design | None:
    """Make the design of a table of numbers once, if each fold's would be just some rows of it."""
    table, (stage, *others) = job.table, job.schedule
    if others or job.control.extract or len(table.names) * table.n_rows > _COPIED_CELLS:
        return None
    if any(table[x].is_nominal for x in table.names if x not in stage.plan.outcome_columns):
        return None
    with suppress(PytidycvError), record_warnings() as warnings:
        if found := stage.plan.learn_for_all_resamples(table, Invariance.ROWS):
            _, design = found
            small = design.n_rows * len(design.names) <= _COPIED_CELLS
            if small and not (warnings or design.learned_levels):
                return evolve(design, x=design.x.compact())
    return None


def _learn_from_all_rows(job: Job, stage: Stage, folds: Folds) -> _AllRows | None:
    plan, needs = stage.plan, [fit.engine.shares_from for fit in stage.fits]
    if job.control.extract:
        # It sees coefficients, which a change of scale would alter, and one candidate's model.
        several = any(len(fit.candidates) > 1 for fit in stage.fits)
        needs.append(None if several else Invariance.ROWS)
    if None in needs:
        return None
    try:
        with record_warnings() as warnings:
            if not (found := plan.learn_for_all_resamples(job.table, max(filter(None, needs)))):
                return None
            learned, design = found
            prepared = prepare_training(plan, stage.fits[0].engine, design, job.table, seed=0)
    except PytidycvError:
        # Resamples of all the rows would fail too, a great many times. A window may miss the cause.
        uses_all_rows = len(folds.in_id(0)) + len(folds.out_id(0)) == folds.n_rows
        if uses_all_rows and not job.keeps_scores and len(job.schedule) == 1:
            raise
        return None
    return _AllRows(learned, design, prepared, read_outcome(plan, design), warnings)


def _share_fit(
    job: Job, fit: ScheduledFit, whole: _AllRows, folds: Folds, numbers: Ints, lacking: Bools
) -> Iterator[tuple[Ints, Record]]:
    design, prepared = whole.design, whole.prepared
    with record_warnings() as warnings:
        shared = fit.engine.share(
            SharedJob(prepared.training, prepared.kept, design, folds, fit.submodels)
        )
    if shared is None or (job.control.extract and shared.make_model is None):
        return
    # Leave-one-out has as many resamples as rows, so needless lookups would show in its time.
    positions = np.arange(len(shared.resamples))
    positions = positions[~lacking[shared.resamples]] if lacking.any() else positions
    if not len(positions):
        return
    consecutive = numbers[-1] - numbers[0] == len(numbers) - 1
    resamples = shared.resamples + numbers[0] if consecutive else numbers[shared.resamples]
    if shared.rows is None:
        rows, bounds = folds.held_out(shared.resamples)
    else:
        rows, bounds = shared.rows, np.arange(len(shared.rows) + 1)
    if not fit.engine.takes_missing:
        for marks in design.missing.values():
            shared.predictions.values[:, marks[rows]] = np.nan
    weights = read_metric_weights(fit.plans[0], job.table, rows)
    where, record = (resamples, bounds, rows), Record()
    # A failure here or below discards the record: the plain route then finds what causes it.
    with record.catch_notes(resamples, "internal"):
        held = HeldOut.of(fit, design, where, whole.truth.take(rows), shared.predictions, weights)
    parts: Iterable[tuple[Ints, Record]] = [(positions, record)]
    if job.control.extract and shared.make_model:
        parts = _extract_in_batches(job, fit, whole, shared.make_model, resamples, positions)
    for done, record in parts:
        own = held if len(done) == len(resamples) else held.of_resamples(done)
        with record.catch_notes(own.resamples, "internal"):
            record.add_predictions(job, own)
        record.notes += [Note(own.resamples, fit.location, x) for x in whole.warnings + warnings]
        record.missing += prepared.dropped.items()
        yield own.resamples, record


def _extract_in_batches(
    job: Job,
    fit: ScheduledFit,
    whole: _AllRows,
    make_model: Callable[[int], Model],
    resamples: Ints,
    positions: Ints,
) -> Iterator[tuple[Ints, Record]]:
    """Call `extract` on some models, and yield those done now and then, and at Ctrl-C."""
    done, record, due = list[int](), Record(), time.monotonic() + _BATCH_SECONDS
    for position in positions.tolist():
        cell = int(resamples[position]), int(fit.candidates[0])
        try:
            with record.catch_notes(np.array(cell[:1]), fit.location):
                fitted = keep_fit(fit, whole.learned, make_model(position), whole.prepared)
            record.add_extract(job, fitted, cell, fit.location)
        except KeyboardInterrupt:
            if done:
                yield np.array(done), record
            raise
        done.append(position)
        if position == positions[-1] or time.monotonic() >= due:
            yield np.array(done), record
            done, record, due = [], Record(), time.monotonic() + _BATCH_SECONDS
