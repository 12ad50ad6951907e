"""The plain route: one resample, fitted from scratch."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.column import Column
from pytidycv.core.design import Design, LearnedPreprocessor
from pytidycv.core.table import Table
from pytidycv.engines.base import Model
from pytidycv.evaluation.held_out import HeldOut, pad_classes, unite_classes
from pytidycv.evaluation.job import Job
from pytidycv.evaluation.record import NotedFailure, Record
from pytidycv.evaluation.schedule import ScheduledFit, Stage
from pytidycv.fitting.model_fit import WorkflowFit
from pytidycv.fitting.plan import Plan
from pytidycv.fitting.training import (
    PreparedTraining,
    find_missing,
    positions_of,
    predict_rows,
    prepare_training,
    read_outcome,
)

# What a preprocessor learned, and the designs of the training and the held-out rows.
_Designs = tuple[LearnedPreprocessor | None, Design, Design]


@frozen(eq=False)
class RefitTask:
    resample: int
    in_id: Ints
    out_id: Ints
    # For each fit of the schedule, in order: whether this resample still needs it.
    pending: Bools


@frozen(eq=False)
class _StageOutput:
    """What all the fits of a stage use."""

    # None where the design was made once for all resamples.
    learned: LearnedPreprocessor | None
    prepared: PreparedTraining
    held_out: Design
    truth: Column
    weights: Floats | None


def read_metric_weights(plan: Plan, table: Table, rows: Ints) -> Floats | None:
    if plan.weights is None or not plan.weights.frequency:
        return None
    return table[plan.weights.column].values[rows]


def keep_fit(
    fit: ScheduledFit, learned: LearnedPreprocessor, model: Model, prepared: PreparedTraining
) -> WorkflowFit:
    return WorkflowFit(fit.plans[0], fit.engine, learned, model, prepared.classes, prepared.event)


def refit_resample(job: Job, task: RefitTask) -> Iterator[tuple[int, Record]]:
    """Yield a record as each fit ends, with the number of fits that it settles.

    Nothing is raised: failures come back as notes.
    """
    pending = iter(task.pending.tolist())
    work = [(stage, [fit for fit in stage.fits if next(pending)]) for stage in job.schedule]
    work = [(stage, fits) for stage, fits in work if fits]
    if (whole := _fit_leading(job, task, work)) is not None:
        yield len(work), whole
        return
    learners = _learn_each(job, task, [stage.plan for stage, _ in work])
    for (stage, fits), learn in zip(work, learners, strict=True):
        record = Record()
        try:
            output = _preprocess_rows(job, task, stage, learn, record)
        except NotedFailure:
            yield len(fits), record
            continue
        for fit in fits:
            # `extract` must see each candidate's own model, not one that covers several.
            for each in fit.split_by_candidate() if job.control.extract else [fit]:
                _try_fit(job, task, each, output, record)
            yield 1, record
            record = Record()


def refit_on_worker(job: Job, task: RefitTask) -> tuple[int, Bools, Record]:
    """Give the resample, the fits that were done, and one record of them."""
    record = Record()
    for _, part in refit_resample(job, task):
        record.append(part)
    return task.resample, task.pending, record


def _fit_leading(
    job: Job, task: RefitTask, work: list[tuple[Stage, list[ScheduledFit]]]
) -> Record | None:
    """Serve with one fit the candidates whose designs are the first columns of the widest one."""
    plan, fits = job.plan, [fit for _, own in work for fit in own]
    needs_own_fits = plan.spec.tunables() or plan.postprocessor or job.control.extract
    if len(work) < 2 or needs_own_fits or any(len(fit.candidates) > 1 for fit in fits):
        return None
    if not (job.control.share_work and fits[0].engine.shares_leading):
        return None
    versions, rows = [stage.plan.preprocessor for stage, _ in work], (task.in_id, task.out_id)
    found = plan.preprocessor.learn_leading(versions, job.table, rows, plan.encoding)
    if found is None or found[1].missing:
        return None
    record, resamples, (design, held_out, widths) = Record(), np.array([task.resample]), found
    # Whatever would fail or warn is left to the separate fits, which say where.
    with suppress(NotedFailure), record.catch_notes(resamples, ""):
        output = _preprocess_rows(job, task, work[0][0], lambda: (None, design, held_out), record)
        predictions = fits[0].engine.predict_leading(output.prepared.training, held_out, widths)
        if predictions is None:
            return None
        fit = evolve(fits[0], candidates=np.concatenate([each.candidates for each in fits]))
        where = resamples, np.array([0, held_out.n_rows]), task.out_id
        held = HeldOut.of(fit, held_out, where, output.truth, predictions, output.weights)
        record.add_predictions(job, held)
    return None if record.notes else record


def _learn_each(job: Job, task: RefitTask, plans: list[Plan]) -> Iterator[Callable[[], _Designs]]:
    """Give, for each plan, a function that learns its preprocessor."""
    training, held = job.table.take(task.in_id), job.table.take(task.out_id)

    def learn_alone(plan: Plan) -> _Designs:
        if (whole := job.design) is not None:
            return None, evolve(whole.take(task.in_id), rows=None), whole.take(task.out_id)
        learned, design = plan.learn(training, job.stream)
        return learned, design, learned.replay(held, outcome=True)

    if len(plans) > 1:
        versions = [plan.preprocessor for plan in plans]
        if shared := job.plan.preprocessor.learn_each(versions, training, held, job.plan.encoding):
            return shared
    return (partial(learn_alone, plan) for plan in plans)


def _preprocess_rows(
    job: Job, task: RefitTask, stage: Stage, learn: Callable[[], _Designs], record: Record
) -> _StageOutput:
    training = job.table.take(task.in_id)
    plan, engine = stage.plan, stage.fits[0].engine
    seed = 0 if job.seeds is None else int(job.seeds[task.resample])
    with record.catch_notes(np.array([task.resample]), stage.location):
        learned, design, held_out = learn()
        prepared = prepare_training(plan, engine, design, training, job.stream or seed)
        truth = read_outcome(plan, held_out)
        if prepared.classes is not None:
            known = [] if job.classes is None else [job.classes]
            classes = unite_classes([*known, prepared.classes, truth])
            truth = evolve(classes, values=truth.recode(classes.levels)[0])
        weights = read_metric_weights(plan, job.table, task.out_id)
    record.missing += [(name, task.in_id[rows]) for name, rows in prepared.dropped.items()]
    record.missing += positions_of(find_missing(held_out, engine), task.out_id).items()
    return _StageOutput(learned, prepared, held_out, truth, weights)


def _try_fit(
    job: Job, task: RefitTask, fit: ScheduledFit, output: _StageOutput, record: Record
) -> None:
    noted = len(record.notes)
    with suppress(NotedFailure):
        return _fit_model(job, task, fit, output, record)
    # One impossible value of a submodel argument must not cost the others.
    if fit.submodels is not None:
        del record.notes[noted:]
        for single in fit.split_by_candidate():
            _try_fit(job, task, single, output, record)


def _fit_model(
    job: Job, task: RefitTask, fit: ScheduledFit, output: _StageOutput, record: Record
) -> None:
    resamples, design, classes = np.array([task.resample]), output.held_out, output.prepared.classes
    with record.catch_notes(resamples, fit.location):
        engine = fit.engine if job.needs_probabilities else fit.engine.classes_only()
        model = engine.fit(output.prepared.training)
    with record.catch_notes(resamples, fit.location, "predictions"):
        predictions = predict_rows(model, fit.engine, design, classes, fit.submodels)
        if classes is not None:
            predictions = pad_classes(predictions, classes, output.truth)
        where = resamples, np.array([0, design.n_rows]), task.out_id
        held = HeldOut.of(fit, design, where, output.truth, predictions, output.weights)
        record.add_predictions(job, held)
    if job.stream is None and job.control.extract is None:
        return
    assert output.learned is not None
    fitted = keep_fit(fit, output.learned, model, output.prepared)
    if job.stream is not None:
        model.advance(job.stream, design)
        record.final_fit = fitted
    if job.control.extract is not None:
        record.add_extract(job, fitted, (task.resample, int(fit.candidates[0])), fit.location)
