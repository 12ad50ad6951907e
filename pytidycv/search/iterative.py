"""What Bayesian search and annealing share: start from some candidates, then add one at a time."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_whole
from pytidycv.core.errors import ArgumentError
from pytidycv.core.wording import list_items, number_name
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.candidates import Candidates, Setting
from pytidycv.evaluation.grid import MOST_CANDIDATES, finalize_ranges
from pytidycv.evaluation.job import Job, make_tuning_job
from pytidycv.evaluation.ranking import Entrant, explain_mismatch, same_folds
from pytidycv.evaluation.record import Record
from pytidycv.evaluation.resample import read_plan_and_resamples
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.tables import refuse_partial
from pytidycv.resampling import Resamples
from pytidycv.search.control import IterativeControl
from pytidycv.search.rounds import Evaluate, make_logger, rank_so_far, run_search
from pytidycv.search.space import SearchSpace

# Gives the next candidate, or None if there is no new one. It is given the space; a point for each
# candidate so far; their losses, with NaN for those that failed; the iteration; and the number of
# iterations since the last new best.
Proposer = Callable[[SearchSpace, Floats, Floats, int, int], Setting | None]


def search_iteratively(
    arguments: tuple[Any, Any, Any],
    n_iterations: int,
    param_info: ParameterSet | None,
    metrics: Any,
    initial: Any,
    control: IterativeControl,
    seed: int | None,
    propose: Proposer,
) -> Results:
    plan, resamples = read_plan_and_resamples(*arguments)
    count = check_whole("iter", n_iterations, 0, MOST_CANDIDATES)
    if not plan.tunables():
        raise ArgumentError("There is nothing to search for. Mark an argument with tune().")
    if isinstance(initial, Results):
        ranges = initial._job.parameters if param_info is None else param_info
        metrics = metrics or sorted(
            initial._metrics, key=lambda x: x.name != initial._default_metric
        )
        grid = initial._candidates.columns(np.arange(1))
        job = make_tuning_job(plan, resamples, ranges, grid, metrics, control, seed)
        job, earlier = _resume_search(job, resamples, initial)
        first = np.arange(0)
    else:
        size = check_whole("initial", initial, 1, MOST_CANDIDATES)
        job = make_tuning_job(plan, resamples, param_info, size, metrics, control, seed)
        first, earlier = np.arange(len(job.candidates)), None
    assert job.parameters is not None
    space = SearchSpace(finalize_ranges(job.parameters, plan, job.table))
    strategy = partial(_iterate_search, job.candidates, first, count, space, propose, control)
    return run_search(arguments[0], job, resamples, strategy, count + 1, earlier)


def _resume_search(job: Job, resamples: Resamples, initial: Results) -> tuple[Job, Record]:
    """Take over the candidates and the scores of earlier results."""
    refuse_partial(initial, "searching on from it")
    names = initial._metric_names
    if not same_folds(initial.resamples.folds, resamples.folds):
        raise ArgumentError("`initial` was scored on other resamples. Pass the same `resamples`.")
    if sorted(names) != sorted(each.name for each in job.metrics):
        raise ArgumentError(
            f"`initial` has the metrics {list_items(names)}. Pass the same `metrics`."
        )
    if initial._job.control.event_level != job.control.event_level:
        raise ArgumentError("`initial` has another `event_level`. Give this control the same one.")
    if initial._dropped:
        raise ArgumentError(
            "`initial` is a race, in which some candidates stopped early. Use a grid."
        )
    if job.control.save_pred and not initial._job.keeps_predictions:
        raise ArgumentError("`initial` kept no predictions. Run it again with save_pred=True.")
    record = Record(
        predictions=list(initial._predictions),
        notes=list(initial._notes),
        missing=list(initial._missing),
        extracts=dict(initial._extracts),
    )
    if job.keeps_scores:
        cells = ((at, np.flatnonzero(marks)) for at, marks in enumerate(initial._fitted))
        record.scores = [initial._scores.take(*each) for each in cells]
    resumed = evolve(
        job,
        candidates=initial._candidates,
        metrics=initial._metrics,
        default_metric=names.index(job.metrics[job.default_metric].name),
        keeps_predictions=initial._job.keeps_predictions,
    )
    return resumed, record


def _iterate_search(
    candidates: Candidates,
    first: Ints,
    count: int,
    space: SearchSpace,
    propose: Proposer,
    control: IterativeControl,
    evaluate: Evaluate,
) -> None:
    deadline, log = time.monotonic() + 60 * control.time_limit, make_logger(control.verbose_iter)
    iterations = candidates.iterations or (0,) * len(candidates)
    candidates, stale, last = evolve(candidates, iterations=iterations), 0, max(iterations)
    results = evaluate(candidates, first)
    ranking = rank_so_far(results)
    log(f"Best at the start: {_describe_round(results, int(ranking.order[0]))}")
    for iteration in range(last + 1, last + count + 1):
        if stale >= control.no_improve:
            return log(f"The search stops: {stale} iterations have found no new best.")
        if time.monotonic() >= deadline:
            return log("The search stops: it has reached its `time_limit`.")
        loss = np.where(ranking.eligible & np.isfinite(ranking.loss), ranking.loss, np.nan)
        setting = propose(space, space.encode(candidates.settings), loss, iteration, stale)
        if setting is None:
            return log("The search stops: it finds no candidate that it has not tried.")
        name, new = number_name("iter", iteration, last + count), len(candidates)
        candidates = candidates.append(setting, name, iteration)
        results = evaluate(candidates, np.array([new]))
        if iteration == last + 1:
            earlier = Entrant("initial", results, int(ranking.order[0]))
            metric = results._default_metric
            if reason := explain_mismatch(earlier, Entrant(name, results, new), metric):
                raise ArgumentError(reason)
        ranking = rank_so_far(results)
        stale = 0 if ranking.order[0] == new else stale + 1
        log(f"Iteration {iteration}: {_describe_round(results, new)}{' (new best)' * (not stale)}")


def _describe_round(results: Results, candidate: int) -> str:
    mean = results._estimates.mean[results._job.default_metric, candidate]
    values = (
        f"{id}={value:.3g}" if isinstance(value, float) else f"{id}={value}"
        for id, value in results._candidates.settings[candidate].items()
    )
    return f"{results._default_metric} {mean:.4g} at {', '.join(values)}"
