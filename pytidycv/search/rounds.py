"""The one driver of searches: it evaluates what a strategy asks for, and shows it the results."""

from collections.abc import Callable, Generator
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.errors import FitError, recorded_warnings
from pytidycv.core.random import stream_for
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.candidates import Candidates
from pytidycv.evaluation.job import Job, drop_lagged_rows
from pytidycv.evaluation.notes import warn_about_run
from pytidycv.evaluation.progress import show_progress
from pytidycv.evaluation.ranking import Ranking, list_entrants, rank_entrants
from pytidycv.evaluation.record import Note, Record
from pytidycv.evaluation.results import Results, make_results
from pytidycv.evaluation.run import evaluate_job
from pytidycv.resampling import Resamples


@frozen(eq=False)
class Round:
    # Every candidate so far, and the positions of those to evaluate now.
    candidates: Candidates
    positions: Ints
    # None for all of them.
    resamples: Ints | None = None
    dropped: frozenset[int] = frozenset()


# It yields a round, and is sent the results of all the rounds so far.
Strategy = Generator[Round, Results, None]


def run_search(
    source: Any,
    job: Job,
    resamples: Resamples,
    parameters: ParameterSet,
    strategy: Strategy,
    n_rounds: int,
    earlier: Record | None = None,
) -> Results:
    """Run a strategy to its end. Ctrl-C keeps the finished rounds, which can be chosen from.

    In the first round it keeps the finished fits, as partial results.
    """
    record, folds = earlier or Record(), drop_lagged_rows(resamples.folds)
    results, finished = None, 0
    try:
        with show_progress(n_rounds, "round", job.control.verbose) as reached:
            asked = next(strategy)
            while True:
                job = evolve(job, candidates=asked.candidates)
                if len(asked.positions):
                    now = job.for_candidates(asked.positions)
                    for _, part in evaluate_job(now, folds, asked.resamples):
                        record.append(part)
                results = make_results(
                    source, job, resamples, record, parameters=parameters, dropped=asked.dropped
                )
                reached(finished := finished + 1)
                asked = strategy.send(results)
    except StopIteration:
        assert results is not None
    except (KeyboardInterrupt, FitError) as stop:
        cause = str(stop) or "Ctrl-C stopped the search."
        if results is None:
            if not (record.scores or record.predictions):
                raise
            record.interruption = f"These results are partial: no round was finished. {cause}"
            return warn_about_run(
                make_results(source, job, resamples, record, parameters=parameters)
            )
        text = f"{cause} Its first {finished:,} rounds are kept."
        note = Note(np.arange(len(resamples)), "search", text)
        results = evolve(results, notes=(*results._notes, note), stopped_early=True)
    return warn_about_run(results)


def rank_so_far(results: Results) -> Ranking:
    """Rank by the metric that guides the search. The verbs that choose will give the warnings."""
    with recorded_warnings():
        return rank_entrants(list_entrants(results), guiding_metric(results))


def guiding_metric(results: Results) -> str:
    return results._metric_names[results._job.default_metric]


def make_generator(seed: int | None) -> np.random.Generator:
    """Give a search its own random numbers, which follow R's stream but do not move it."""
    return np.random.default_rng(stream_for(seed).copy().sample(2**31 - 1, 2, replace=True))


def make_logger(verbose: bool) -> Callable[[str], None]:
    return print if verbose else lambda line: None
