"""The one driver of searches: it evaluates what a strategy asks for, and shows it the results."""

from collections.abc import Callable, Set
from typing import Any, Protocol

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Ints
from pytidycv.core.errors import record_warnings
from pytidycv.core.random import stream_for
from pytidycv.evaluation.candidates import Candidates
from pytidycv.evaluation.job import Job
from pytidycv.evaluation.notes import warn_about_run
from pytidycv.evaluation.ranking import Ranking, list_entrants, rank_entrants
from pytidycv.evaluation.record import Note, Record
from pytidycv.evaluation.results import Results, make_results
from pytidycv.evaluation.run import evaluate_job, keep_finished_work
from pytidycv.resampling import Resamples


class Evaluate(Protocol):
    def __call__(
        self, candidates: Candidates, now: Ints, on: Ints | None = None, dropped: Set[int] = ...
    ) -> Results:
        """Fit the candidates at the positions `now` `on` some resamples, or all of them.

        `candidates` is every one so far, and the results are those of all the rounds so far.
        """


def run_search(
    source: Any,
    job: Job,
    resamples: Resamples,
    strategy: Callable[[Evaluate], None],
    n_rounds: int,
    earlier: Record | None = None,
) -> Results:
    """Run a strategy to its end. Ctrl-C keeps the finished rounds, which can be chosen from.

    In the first round it keeps the finished fits, as partial results.
    """
    record, results, finished = earlier or Record(), None, 0

    def evaluate(
        candidates: Candidates, now: Ints, on: Ints | None = None, dropped: Set[int] = frozenset()
    ) -> Results:
        nonlocal job, results, finished
        job = evolve(job, candidates=candidates)
        if len(now):
            for _, part in evaluate_job(job.for_candidates(now), resamples.folds, on):
                record.append(part)
        results = make_results(source, job, resamples, record, dropped=frozenset(dropped))
        finished += 1
        advance(1)
        return results

    with keep_finished_work(record, n_rounds, "round", job.control.verbose) as advance:
        strategy(evaluate)
    if results is None:
        results = make_results(source, job, resamples, record)
    elif record.stop is not None:
        cause = str(record.stop) or "Ctrl-C stopped the search."
        text = f"{cause} Its first {finished:,} rounds are kept."
        note = Note(np.arange(len(resamples)), "search", text)
        results = evolve(results, notes=(*results._notes, note), stopped_early=True)
    return warn_about_run(results)


def rank_so_far(results: Results) -> Ranking:
    """Rank by the metric that guides the search. The verbs that choose will give the warnings."""
    with record_warnings():
        return rank_entrants(list_entrants(results), results._default_metric)


def make_generator(seed: int | None) -> np.random.Generator:
    """Give a search its own random numbers, which follow R's stream but do not move it."""
    return np.random.default_rng(stream_for(seed).copy().sample(2**31 - 1, 2, replace=True))


def make_logger(verbose: bool) -> Callable[[str], None]:
    return print if verbose else lambda line: None
