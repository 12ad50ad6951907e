"""The plain route: one resample, fitted from scratch."""

from contextlib import suppress
from functools import cached_property

import numpy as np
from attrs import evolve, field, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.column import Column
from pytidycv.core.design import Design, FittedPreprocessor
from pytidycv.core.folds import Folds
from pytidycv.core.table import Table
from pytidycv.engines.base import Model
from pytidycv.evaluation.held_out import HeldOut, all_classes, relevelled
from pytidycv.evaluation.report import Failed, Job, Report
from pytidycv.evaluation.schedule import Fit, Stage
from pytidycv.fitting.model_fit import WorkflowFit
from pytidycv.fitting.plan import Plan
from pytidycv.fitting.training import (
    Prepared,
    find_missing,
    positions_of,
    predict_rows,
    prepare,
    read_outcome,
    read_weights,
)


@frozen(eq=False)
class Task:
    resample: int
    in_id: Ints
    out_id: Ints
    seed: int
    # For each fit of the schedule, in order: whether this resample still needs it.
    pending: Bools

    @classmethod
    def of(cls, folds: Folds, index: int, seeds: Ints | None, pending: Bools) -> "Task":
        seed = 0 if seeds is None else int(seeds[index])
        return cls(index, folds.in_id(index), folds.out_id(index), seed, pending)


@frozen(eq=False)
class _Inputs:
    """What all the fits of a stage use."""

    # None where the design was made once for all resamples.
    learned: FittedPreprocessor | None
    prepared: Prepared
    held_out: Design
    truth: Column
    weights: Floats | None


def metric_weights(plan: Plan, table: Table) -> Floats | None:
    counted = plan.weights is not None and plan.weights.frequency
    return read_weights(plan.weights, table) if plan.weights and counted else None


def refit(job: Job, task: Task) -> tuple[int, Report]:
    """Do a task. Nothing is raised: failures come back in the report."""
    work, pending = _Work(job, task), iter(task.pending.tolist())
    for stage in job.schedule.stages:
        if fits := [fit for fit in stage.fits if next(pending)]:
            with suppress(Failed):
                inputs = work.preprocess(stage)
                if job.control.extract is not None:
                    # It must see each candidate's own model, not one that covers several.
                    fits = [single for fit in fits for single in fit.separately()]
                for fit in fits:
                    work.attempt(fit, inputs)
    return task.resample, work.report


@frozen(eq=False)
class _Work:
    job: Job
    task: Task
    report: Report = field(factory=Report)

    @cached_property
    def _resamples(self) -> Ints:
        return np.array([self.task.resample])

    @cached_property
    def _tables(self) -> tuple[Table, Table]:
        return self.job.table.take(self.task.in_id), self.job.table.take(self.task.out_id)

    def preprocess(self, stage: Stage) -> _Inputs:
        plan, engine, task = stage.plan, stage.fits[0].engines[0], self.task
        training, held = self._tables
        with self.report.noting(self._resamples, stage.location):
            if (whole := self.job.design) is None:
                learned, design = plan.preprocessor.learn(training, plan.encoding, self.job.stream)
                prepared = prepare(plan, engine, design, training, self.job.stream or task.seed)
                held_out = learned.replay(held, outcome=True)
            else:
                learned, held_out = None, whole.take(task.out_id)
                prepared = prepare(
                    plan, engine, evolve(whole.take(task.in_id), rows=None), training, task.seed
                )
            truth = read_outcome(plan, held_out)
            if prepared.classes is not None:
                known = [] if self.job.classes is None else [self.job.classes]
                classes = all_classes([*known, prepared.classes, truth])
                truth = evolve(classes, values=truth.recoded(classes.levels)[0])
            weights = metric_weights(plan, held)
        self.report.missing += [(name, task.in_id[rows]) for name, rows in prepared.dropped.items()]
        self.report.missing += positions_of(find_missing(held_out, engine), task.out_id).items()
        return _Inputs(learned, prepared, held_out, truth, weights)

    def attempt(self, fit: Fit, inputs: _Inputs) -> None:
        noted = len(self.report.notes)
        try:
            self._fit(fit, inputs)
        except Failed:
            # One impossible value of the submodel parameter must not cost the others.
            if fit.submodels is not None:
                del self.report.notes[noted:]
                for single in fit.separately():
                    self.attempt(single, inputs)

    def _fit(self, fit: Fit, inputs: _Inputs) -> None:
        report, design, classes = self.report, inputs.held_out, inputs.prepared.classes
        with report.noting(self._resamples, fit.location):
            engine = fit.engine if self.job.needs_probabilities else fit.engine.classes_only()
            model = engine.fit(inputs.prepared.training)
        with report.noting(self._resamples, f"{fit.location} (predictions)"):
            predictions = predict_rows(model, fit.engine, design, classes, fit.submodels)
            if classes is not None:
                predictions = relevelled(predictions, classes, inputs.truth)
            assert design.outcome is not None
            held = HeldOut(
                fit.candidates,
                self._resamples,
                np.array([0, design.n_rows]),
                self.task.out_id,
                inputs.truth,
                predictions,
                design.outcome_name,
                design.outcome.kind,
                inputs.weights,
            )
            report.take_in(self.job, held)
        if self.job.keeps_fits or self.job.control.extract:
            self._keep(fit, inputs, model)

    def _keep(self, fit: Fit, inputs: _Inputs, model: Model) -> None:
        assert inputs.learned is not None
        (plan,), key = fit.plans, (self.task.resample, int(fit.candidates[0]))
        fitted = WorkflowFit(plan, fit.engine, inputs.learned, model, inputs.prepared.classes)
        if self.job.keeps_fits:
            self.report.fits[key] = fitted
        if (extract := self.job.control.extract) is not None:
            with (
                suppress(Failed),
                self.report.noting(self._resamples, f"{fit.location} (extracts)"),
            ):
                self.report.extracts[key] = extract(fitted)
