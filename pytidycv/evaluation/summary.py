"""How scores are summarised: averaged over resamples, or pooled where most hold out one row."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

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

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results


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
    if not job.keeps_scores:
        return _pool_predictions(job, record.predictions)
    table = ScoreTable.merge(record.scores, (len(job.candidates), len(counted)))
    return table, average_scores(table.values if counted.all() else table.values[..., counted]), []


def get_counted_scores(x: "Results", metric: int, candidate: int) -> Floats:
    """Give the scores behind a mean, with NaN for the apparent resample. Pooling leaves one."""
    scores: Floats = x._scores.values[metric, candidate]
    return np.where(x._counted, scores, np.nan) if x._job.keeps_scores else scores


def mark_complete(x: "Results", candidate: int) -> Bools:
    """Mark those of a candidate's scores that no failed fit has cost any rows."""
    fitted: Bools = x._fitted[candidate]
    return fitted if x._job.keeps_scores else np.array([fitted.all()])


def score_each_resample(x: "Results") -> Floats:
    """Give scores shaped (metrics, candidates, resamples). A pooled run computes them only now."""
    if x._job.keeps_scores:
        return x._scores.values
    tables = [score_held_out(x._job, held) for held in x._predictions]
    return ScoreTable.merge(tables, x._fitted.shape).values


def rescore(jobs: Sequence[Job], parts: Sequence[HeldOut], scores: Floats) -> Estimates:
    """Summarise one metric of some candidates anew, with `parts` in place of their predictions.

    `scores` has a row of counted scores for each, and is brought up to date unless it is pooled.
    """
    if not jobs[0].keeps_scores:
        pooled = [
            [column[0, held.candidates[0]] for column in _pool_predictions(job, [held])[1]]
            for job, held in zip(jobs, parts, strict=True)
        ]
        return Estimates(*np.transpose(pooled))
    for own, job, held in zip(scores, jobs, parts, strict=True):
        own[held.resamples] = score_held_out(job, held).values[0, 0]
    scores[:, np.isnan(scores).any(axis=0)] = np.nan
    return average_scores(scores)


def score_samples(job: Job, samples: HeldOut) -> Floats:
    """Score samples of one candidate's predictions as its summary would, as (metrics, samples)."""
    scores = score_held_out(job, samples).values[:, 0]
    for at in range(0 if job.keeps_scores else len(samples.resamples)):
        _floor_at_no_skill(job, samples.of_resamples(np.array([at])), scores[:, at])
    return scores


def is_meaningful_per_resample(job: Job, metric: Metric) -> bool:
    return job.keeps_scores or metric.over_rows == "mean"


def average_scores(values: Floats) -> Estimates:
    """Average the last axis, leaving out NaN."""
    known = ~np.isnan(values)
    n = known.sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        mean = values.sum(axis=-1, where=known) / n
        squares = np.square(values - mean[..., None]).sum(axis=-1, where=known)
        return Estimates(mean, n, np.where(n > 1, np.sqrt(squares / (n - 1) / n), np.nan))


def _pool_predictions(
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
