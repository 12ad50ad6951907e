"""How scores are summarised: averaged over resamples, or pooled where most hold out one row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Bools, Floats, Ints, bounds_of
from pytidycv.core.outcome import Predictions
from pytidycv.evaluation.checksums import Checksum
from pytidycv.evaluation.held_out import HeldOut, group_by_candidate
from pytidycv.evaluation.job import Job
from pytidycv.evaluation.record import Note, Record, ScoreTable, score_held_out
from pytidycv.scoring import pr_auc, roc_auc, rsq
from pytidycv.scoring.metric import Metric
from pytidycv.scoring.score import pooled_std_err


class Estimates(NamedTuple):
    """The columns of `collect_metrics`, each shaped (metrics, candidates)."""

    mean: Floats
    n: Ints
    std_err: Floats


def summarise_scores(
    job: Job, record: Record, counted: Bools
) -> tuple[ScoreTable, Estimates, list[Note]]:
    """Merge a record's scores, and summarise the `counted` resamples.

    Pooled predictions are scored here, as if they were one resample.
    """
    if job.pooled:
        return pool_predictions(job, record.predictions)
    table = ScoreTable.merge(record.scores, (len(job.candidates), len(counted)))
    return table, average_scores(table.values if counted.all() else table.values[..., counted]), []


def score_each_resample(
    job: Job, scores: ScoreTable, parts: Sequence[HeldOut], count: int
) -> Floats:
    """Give each resample's own scores, which a pooled run computes only when they are asked for."""
    if not job.pooled:
        return scores.values
    tables = [score_held_out(job, held) for held in parts]
    return ScoreTable.merge(tables, (len(job.candidates), count)).values


def score_samples(job: Job, samples: HeldOut) -> Floats:
    """Score samples of one candidate's predictions as its summary would, as (metrics, samples)."""
    scores = score_held_out(job, samples).values[:, 0]
    for at in range(len(samples.resamples) if job.pooled else 0):
        _floor_at_no_skill(job, samples.of_resamples(np.array([at])), scores[:, at])
    return scores


def is_meaningful_per_resample(job: Job, metric: Metric) -> bool:
    return not job.pooled or metric.over_rows == "mean"


def average_scores(values: Floats) -> Estimates:
    """Average the last axis, leaving out NaN."""
    known = ~np.isnan(values)
    n = known.sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        mean = values.sum(axis=-1, where=known) / n
        squares = np.square(values - mean[..., None]).sum(axis=-1, where=known)
        return Estimates(mean, n, np.where(n > 1, np.sqrt(squares / (n - 1) / n), np.nan))


def pool_predictions(
    job: Job, parts: Sequence[HeldOut]
) -> tuple[ScoreTable, Estimates, list[Note]]:
    """Score each candidate once, on all its predictions."""
    std_err = np.full((len(job.metrics), len(job.candidates)), np.nan)
    tables, notes = [], list[Note]()
    for candidate, held in group_by_candidate(parts, len(job.candidates)).items():
        whole = evolve(held, resamples=held.resamples[:1], bounds=bounds_of([len(held.rows)]))
        table = score_held_out(job, whole, notes)
        _floor_at_no_skill(job, whole, table.values[:, 0, 0])
        tables.append(evolve(table, resamples=np.arange(1)))
        event = held.event(job.control.event_level)
        std_err[:, candidate] = [
            pooled_std_err(each, held.truth, held.predictions, weights=held.weights, event=event)[0]
            for each in job.metrics
        ]
    table = ScoreTable.merge(tables, (len(job.candidates), 1))
    mean, n = table.values[..., 0], table.checksums[Checksum.SCORED_COUNT, :, 0].astype(np.int64)
    return table, Estimates(mean, np.where(np.isnan(mean), 0, n), std_err), notes


def _floor_at_no_skill(job: Job, held: HeldOut, scores: Floats) -> None:
    """Undo what pooling does to metrics that look only at the order of predictions.

    Leaving a row out moves the fit away from it, so a model that knows nothing predicts in exactly
    the wrong order. That would be an `rsq` of 1 and a `roc_auc` of 0.
    """
    for position, metric in enumerate(job.metrics):
        if metric.kernel is rsq.kernel and _covariance(held) < 0:
            scores[position] *= 0
        elif metric.kernel in (roc_auc.kernel, pr_auc.kernel):
            even = held.predictions.values * 0 + 1 / len(held.truth.levels)
            guess = evolve(held, predictions=Predictions(even))
            no_skill = score_held_out(evolve(job, metrics=(metric,)), guess).values.item()
            scores[position] = np.maximum(scores[position], no_skill)


def _covariance(held: HeldOut) -> float:
    """Give a multiple of the covariance of truth and prediction."""
    scorable = held.scorable()[0]
    rows = slice(None) if scorable.all() else scorable
    truth, predicted = held.truth.values[rows], held.predictions.values[0, rows]
    if not len(truth):
        return 0.0
    weights = None if held.weights is None else held.weights[rows]
    centred = truth - np.average(truth, weights=weights)
    return float((centred if weights is None else centred * weights) @ (predicted - predicted[0]))
