"""Setting candidates side by side, on the rows that all of them scored."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.folds import Folds, Partition
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import list_items
from pytidycv.evaluation.checksums import Checksum
from pytidycv.evaluation.held_out import HeldOut, group_by_candidate
from pytidycv.evaluation.job import Job
from pytidycv.evaluation.run import run_job
from pytidycv.evaluation.summary import (
    Estimates,
    average_scores,
    get_counted_scores,
    mark_complete,
    rescore,
)
from pytidycv.evaluation.tables import find_metric

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results

_SAME_FOR_ANY_EVENT = ("accuracy", "kap", "mcc", "roc_auc", "mn_log_loss", "brier_class")


@frozen(eq=False)
class Entrant:
    """One candidate of some results, and what messages call it."""

    name: str
    results: "Results"
    candidate: int

    def scores(self, metric: str) -> Floats:
        """Give its score on each resample that counts; for pooled results, its one score."""
        return get_counted_scores(self.results, find_metric(self.results, metric), self.candidate)

    def checksums(self) -> Floats:
        return self.results._scores.checksums[:, self.candidate]

    def job_for(self, metric: str) -> Job:
        x = self.results
        return evolve(x._job, metrics=(x._metrics[find_metric(x, metric)],))


@frozen(eq=False)
class Ranking:
    """How some entrants stand on one metric."""

    # Less is better; NaN where there is no score.
    loss: Floats
    std_err: Floats
    # Whether each may be chosen.
    eligible: Bools

    @property
    def order(self) -> Ints:
        """The entrants, best first."""
        return np.lexsort((self.loss, ~self.eligible))


def list_entrants(x: "Results", prefix: str = "") -> list[Entrant]:
    return [Entrant(prefix + config, x, at) for at, config in enumerate(x._candidates.configs)]


def rank_entrants(entrants: Sequence[Entrant], metric: str, *, alike: bool = True) -> Ranking:
    """Rank entrants. If they are `alike`, as `explain_mismatch` judges, use the same rows for all.

    One that scored under half as many rows as another would leave too few, and is not eligible.
    """
    cells = [(x.results._estimates, find_metric(x.results, metric), x.candidate) for x in entrants]
    mean = np.array([estimates.mean[at, candidate] for estimates, at, candidate in cells])
    std_err = np.array([estimates.std_err[at, candidate] for estimates, at, candidate in cells])
    running = np.array([x.candidate not in x.results._dropped for x in entrants])
    eligible = running & ~np.isnan(mean)
    if alike and eligible.any():
        sums = _stack_checksums(entrants, metric)
        n_scored = sums[:, Checksum.SCORED_COUNT].sum(axis=1)
        eligible &= n_scored >= n_scored[eligible].max() / 2
        if _checksums_differ(sums[eligible]).any():
            contenders = [entrants[at] for at in np.flatnonzero(eligible).tolist()]
            mean[eligible], std_err[eligible] = _compare_unequal(
                contenders, metric, sums[eligible], (mean[eligible], std_err[eligible])
            )
    if (barred := running & ~eligible).any() and eligible.any():
        warn(
            f"`{metric}` could not be computed on most of the held-out rows for "
            f"{list_items([entrants[at].name for at in np.flatnonzero(barred).tolist()], most=3)}. "
            "Such candidates are ranked last and never chosen. collect_notes() says why."
        )
    return Ranking(as_loss(entrants[0].results, metric, mean), std_err, eligible)


def rank_across(results: Mapping[str, "Results"], metric: str) -> list[tuple[str, int]]:
    """Give each candidate of several results, best first, as their id and its position there."""
    listing = [
        (id, entrant)
        for id, each in results.items()
        for entrant in list_entrants(each, f"{id} ")
        if each._fitted[entrant.candidate].any() and entrant.candidate not in each._dropped
    ]
    first, *others = {id: evolve(entrant, name=id) for id, entrant in listing}.values()
    if reasons := [why for other in others if (why := explain_mismatch(first, other, metric))]:
        warn("This ranking compares scores that measure different things. " + " ".join(reasons[:3]))
    order = rank_entrants([entrant for _, entrant in listing], metric, alike=not reasons).order
    return [(listing[at][0], listing[at][1].candidate) for at in order]


def _compare_unequal(
    entrants: Sequence[Entrant], metric: str, sums: Floats, own: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    """Give comparable means and standard errors of entrants that scored different rows.

    Many small losses of rows can leave few that all scored. Each entrant is then measured by its
    difference from the one with the most rows, on the rows that those two scored.
    """
    counts = sums[:, Checksum.SCORED_COUNT].sum(axis=1)
    common = score_common_rows(entrants, metric)
    if common.n_rows >= counts.max() / 2 and not np.isnan(common.summary.mean).any():
        warn_of_unequal_rows(entrants, metric)
        return common.summary.mean, common.summary.std_err
    mean, fullest = own[0].copy(), int(counts.argmax())
    alike: dict[bytes, list[int]] = {}
    for at, each in enumerate(sums[:, [Checksum.SCORED_COUNT, Checksum.UNSCORED_ROWS]]):
        alike.setdefault(each.tobytes(), []).append(at)
    for group in alike.values():
        paired = score_common_rows([entrants[at] for at in (fullest, *group)], metric).summary.mean
        shifted = own[0][fullest] + paired[1:] - paired[0]
        mean[group] = np.where(np.isnan(shifted), mean[group], shifted)
    warn(
        "Few rows were scored by every candidate, because of missing values, new levels or failed "
        f"fits. Each is compared by `{metric}` with `{entrants[fullest].name}` on the rows that "
        "both scored, or by its own mean if there are none. A recipe can impute missing values."
    )
    return mean, own[1]


def as_loss(x: "Results", metric: str, scores: Floats) -> Floats:
    """Turn scores so that less is better."""
    direction = x._metrics[find_metric(x, metric)].direction
    return {"minimize": scores, "maximize": -scores, "zero": abs(scores)}[direction]


def _stack_checksums(entrants: Sequence[Entrant], metric: str) -> Floats:
    """Give checksums shaped (entrants, sums, resamples), with zeros where there is no score."""
    return np.array([each.checksums() * ~np.isnan(each.scores(metric)) for each in entrants])


def _checksums_differ(checksums: Floats) -> Bools:
    """Mark the resamples in which some entrants scored other rows than the rest."""
    rows = checksums[:, [Checksum.SCORED_COUNT, Checksum.UNSCORED_ROWS]]
    differs: Bools = (np.ptp(rows, axis=0) > 1e-12 * rows.max(axis=0)).any(axis=0)
    return differs


class CommonScores(NamedTuple):
    # Shaped (entrants, resamples).
    values: Floats
    summary: Estimates
    n_rows: int


def score_common_rows(entrants: Sequence[Entrant], metric: str) -> CommonScores:
    """Score entrants on the resamples and rows that all of them scored."""
    scores = np.array([each.scores(metric) for each in entrants])
    common = ~np.isnan(scores).any(axis=0)
    sums = np.array([each.checksums() for each in entrants])
    differing = common & _checksums_differ(sums)
    n_rows = int(sums[0, Checksum.SCORED_COUNT, common & ~differing].sum())
    scores[:, ~common] = np.nan
    if not differing.any():
        return CommonScores(scores, average_scores(scores), n_rows)
    # A pooled score stands for every resample.
    parts = _keep_common_rows(entrants, differing & entrants[0].results._counted)
    summary = rescore([each.job_for(metric) for each in entrants], parts, scores)
    return CommonScores(scores, summary, n_rows + int(parts[0].scorable().sum()))


def warn_of_unequal_rows(entrants: Sequence[Entrant], metric: str) -> None:
    """Say that entrants are compared on common rows, if they did not all score the same."""
    sums = _stack_checksums(entrants, metric)
    if _checksums_differ(sums).any():
        counts = sums[:, Checksum.SCORED_COUNT].sum(axis=1)
        short = [each.name for each, x in zip(entrants, counts, strict=True) if x < counts.max()]
        warn(
            f"{list_items(short or [entrants[0].name], most=3)} scored fewer resamples or rows "
            "than another candidate, or other ones, because of missing values, new levels or "
            f"failed fits. All are compared by `{metric}` on the rows that all scored, so the "
            "order may differ from that of their own means."
        )


def _keep_common_rows(entrants: Sequence[Entrant], resamples: Bools) -> list[HeldOut]:
    """Give each entrant's predictions for some resamples, blank where another has none."""
    predicted = {x: _get_predictions(x, resamples) for x in {each.results for each in entrants}}
    parts = [predicted[each.results][each.candidate].only(resamples) for each in entrants]
    first = entrants[0].results
    # Two leave-one-outs may hold the rows out in different orders.
    step = 0 if first._folds.leave_one_out else first._job.table.n_rows
    keys = [held.resample_of_rows() * step + held.rows for held in parts]
    scored = (key[held.scorable()[0]] for key, held in zip(keys, parts, strict=True))
    common = reduce(np.intersect1d, scored)
    blanked = []
    for key, held in zip(keys, parts, strict=True):
        values = held.predictions.values.copy()
        values[:, ~np.isin(key, common)] = np.nan
        blanked.append(evolve(held, predictions=Predictions(values, held.predictions.classes)))
    return blanked


def _get_predictions(x: "Results", resamples: Bools) -> dict[int, HeldOut]:
    """Give each candidate's predictions. A run too large to have kept them is fitted again."""
    parts: Sequence[HeldOut] = x._predictions
    if not x._job.keeps_predictions:
        if x.chosen is not None or x._final_fit is not None:
            raise ArgumentError(
                "These results were scored on different rows. To compare them, run them again with "
                "control=control_resamples(save_pred=True)."
            )
        job = evolve(x._job.without_extras(), keeps_predictions=True)
        job = job.for_candidates(np.setdiff1d(np.arange(len(x._candidates)), list(x._dropped)))
        parts = run_job(job, x._folds, np.flatnonzero(resamples)).require_finished().predictions
    return group_by_candidate(parts, len(x._candidates))


def same_folds(one: Folds, other: Folds) -> bool:
    if (one.n_rows, len(one)) != (other.n_rows, len(other)):
        return False
    if one is other or (one.leave_one_out and other.leave_one_out):
        return True
    if isinstance(one, Partition) and isinstance(other, Partition):
        return np.array_equal(one.labels, other.labels)
    return all(
        np.array_equal(one.in_id(index), other.in_id(index))
        and np.array_equal(one.out_id(index), other.out_id(index))
        for index in range(len(one))
    )


def explain_mismatch(one: Entrant, other: Entrant, metric: str) -> str | None:
    """Say why the scores of two entrants do not measure the same thing, if they do not."""
    start = f"`{one.name}` and `{other.name}` were scored"
    if not same_folds(one.results.resamples.folds, other.results.resamples.folds):
        return f"{start} on different resamples. Use one set of them for both."
    ours, theirs = one.checksums(), other.checksums()
    both = mark_complete(one.results, one.candidate) & mark_complete(other.results, other.candidate)
    sizes = abs(ours) + abs(theirs)
    sizes[Checksum.TRUTH] = sizes[Checksum.TRUTH_SIZE]
    differs = (abs(ours - theirs) > 1e-12 * sizes) & both
    if differs[[Checksum.TRUTH, Checksum.TRUTH_SIZE]].any():
        return (
            f"{start} against different outcomes, or on different scales, such as y and log(y). "
            "Give both the same outcome."
        )
    if differs[Checksum.WEIGHTS].any():
        return f"{start} with different frequency weights. Give both the same weights."
    events = {each.results._scores.event for each in (one, other)}
    if len(events) > 1 and metric not in _SAME_FOR_ANY_EVENT:
        return f"{start} for different events. Give both the same `event_level`."
    return None
