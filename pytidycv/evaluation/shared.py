"""The shared route: one design of all rows, and an engine that serves many resamples at once."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.column import MISSING, Column
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import PytidycvError, recorded_warnings
from pytidycv.core.folds import Folds
from pytidycv.engines.base import LinearFits, SharedJob
from pytidycv.evaluation.held_out import HeldOut
from pytidycv.evaluation.plain import metric_weights
from pytidycv.evaluation.report import Failed, Job, Note, Report
from pytidycv.evaluation.schedule import Fit, Stage
from pytidycv.fitting.training import Prepared, prepare, read_outcome

# The most predictions that are held at once.
_BATCH_CELLS = 2**24
# From this many columns on, reading them again for each fold shows in the time.
_WIDE = 100
# A larger design is not copied: its rows, not its columns, then take the time.
_COPIED_CELLS = 2**24


@frozen(eq=False)
class _Whole:
    """A stage's output for all rows."""

    design: Design
    prepared: Prepared
    truth: Column
    warnings: list[str]

    def lacks_a_level(self, folds: Folds) -> Bools:
        """Mark the resamples whose own design, or set of classes, would have been another."""
        factors = list(self.design.learned_levels)
        if self.prepared.classes is not None:
            kept = slice(None) if self.prepared.kept is None else self.prepared.kept
            codes = np.full(folds.n_rows, MISSING)
            codes[kept] = self.prepared.training.y
            factors.append(evolve(self.truth, values=codes).observed())
        lacking = np.zeros(len(folds), dtype=bool)
        for factor in factors:
            lacking |= folds.lacks_a_level(factor.values, len(factor.levels))
        return lacking


def share(job: Job, folds: Folds) -> Iterator[tuple[int, Ints, Report]]:
    """Yield a fit's position in the schedule, resamples that need no refit, and their report."""
    first = 0
    for stage in job.schedule.stages:
        if whole := _whole(job, stage):
            widest = max(len(fit.candidates) for fit in stage.fits) * max(
                len(whole.truth.levels), 1
            )
            for start, batch in folds.batches(_BATCH_CELLS // widest):
                lacking = whole.lacks_a_level(batch)
                for position, fit in enumerate(() if lacking.all() else stage.fits):
                    with suppress(Failed):
                        yield first + position, *_shared(job, fit, whole, batch, start, lacking)
        first += len(stage.fits)


def reusable_design(job: Job) -> Design | None:
    """Make the design of a wide table once, if each fold's would be just some rows of it."""
    table, (stage, *others) = job.table, job.schedule.stages
    preprocessor, encoding = stage.plan.preprocessor, stage.plan.encoding
    if others or job.keeps_fits or not _WIDE <= len(table.names) <= _COPIED_CELLS / table.n_rows:
        return None
    if any(table[x].is_nominal for x in table.names if x not in preprocessor.outcome_columns):
        return None
    with suppress(PytidycvError), recorded_warnings() as warnings:
        if preprocessor.invariance(table, encoding) == Invariance.ROWS:
            _, design = preprocessor.learn(table, encoding)
            small = design.n_rows * len(design.names) <= _COPIED_CELLS
            if small and not (warnings or design.learned_levels or design.rows is not None):
                return evolve(design, x=design.x.compact())
    return None


def _whole(job: Job, stage: Stage) -> _Whole | None:
    plan, needs = stage.plan, [fit.engine.shares_from for fit in stage.fits]
    if None in needs:
        return None
    try:
        with recorded_warnings() as warnings:
            if plan.preprocessor.invariance(job.table, plan.encoding) < max(filter(None, needs)):
                return None
            _, design = plan.preprocessor.learn(job.table, plan.encoding)
            if design.rows is not None or design.unseen is not None:
                return None
            prepared = prepare(plan, stage.fits[0].engine, design, job.table, seed=0)
    except PytidycvError:
        # Leaving one row out would fail too, a great many times.
        if job.pooled and len(job.schedule.stages) == 1:
            raise
        return None
    return _Whole(design, prepared, read_outcome(plan, design), warnings)


def _shared(
    job: Job, fit: Fit, whole: _Whole, folds: Folds, start: int, lacking: Bools
) -> tuple[Ints, Report]:
    design, prepared = whole.design, whole.prepared
    with recorded_warnings() as warnings:
        shared = fit.engine.share(
            SharedJob(prepared.training, prepared.kept, design, folds, fit.submodels)
        )
    if shared is None or not (vouched := ~lacking[shared.resamples]).any():
        raise Failed
    if shared.rows is None:
        rows, bounds = folds.held_out(shared.resamples)
    else:
        rows, bounds = shared.rows, np.arange(len(shared.rows) + 1)
    for marks in design.missing.values():
        shared.predictions.values[:, marks[rows]] = np.nan
    weights = metric_weights(fit.plans[0], job.table)
    assert design.outcome is not None
    held = HeldOut(
        fit.candidates,
        shared.resamples + start,
        bounds,
        rows,
        whole.truth.take(rows),
        shared.predictions,
        design.outcome_name,
        design.outcome.kind,
        None if weights is None else weights[rows],
    )
    if not vouched.all():
        held = held.of_resamples(np.flatnonzero(vouched))
    report = Report()
    # A failure here discards the report: the plain route then finds the resamples that cause it.
    with report.noting(held.resamples, "internal"):
        report.take_in(job, held)
    report.notes += [Note(held.resamples, fit.location, text) for text in whole.warnings + warnings]
    report.missing += prepared.dropped.items()
    if job.keeps_fits:
        if shared.fits is None:
            raise Failed
        fits = shared.fits()
        kept = LinearFits(fits.constants[vouched], fits.slopes[vouched], fits.shift)
        report.linear_fits.append((held.resamples, kept, design))
    return held.resamples, report
