"""Bootstrap intervals for the scores of held-out predictions."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_whole, public
from pytidycv.core.outcome import EventLevel
from pytidycv.core.random import stream_for
from pytidycv.core.stream import Stream
from pytidycv.evaluation.collect_predictions import average_by_row, select_predictions
from pytidycv.evaluation.held_out import HeldOut
from pytidycv.evaluation.job import Job
from pytidycv.evaluation.summary import score_samples
from pytidycv.evaluation.tables import config_column, make_table
from pytidycv.fitting.predicting import refuse_without_probabilities
from pytidycv.resampling.intervals import check_alpha, percentile_table
from pytidycv.scoring import metrics_for

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results

_MOST_TIMES = 1_000_000
# How many drawn rows are scored at once.
_BATCH_ROWS = 2**20


@public
def int_pctl(
    x: "Results",
    metrics: Any = None,
    times: int = 1001,
    parameters: Any = None,
    alpha: float = 0.05,
    *,
    event_level: EventLevel = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Give percentile intervals of the metrics, by bootstrapping the held-out predictions.

    No model is fitted again, so this suits `last_fit` and a validation set. After
    cross-validation the interval is too narrow: use `int_cv`.

    Parameters
    ----------
    metrics, event_level
        By default, those of the results.
    times
        The number of bootstrap samples.
    parameters
        One candidate, as `select_best` gives; by default, all.
    alpha
        0.05 gives a 95% interval.
    seed
        As `set_seed(seed)` just before, but the global stream is left alone.

    Examples
    --------
    >>> last = last_fit(linear_reg(), "mpg ~ weight", initial_split(load_dataset("Auto"), seed=1))
    >>> last.int_pctl(rmse, seed=1)[[".lower", ".upper"]].round(1).to_numpy()
    array([[3.3, 4.8]])
    """
    times, job = check_whole("times", times, 2, _MOST_TIMES), x._job
    alpha = check_alpha(alpha)
    chosen = job.metrics if metrics is None else metrics_for(metrics, job.plan.spec.mode)
    if not (job.needs_probabilities and job.schedule[0].fits[0].engine.gives_probabilities):
        refuse_without_probabilities(all(each.needs != "prob" for each in chosen))
    level = job.control.event_level if event_level is None else event_level
    ordered = tuple(sorted(chosen, key=lambda metric: metric.name))
    job = evolve(job, metrics=ordered, control=evolve(job.control, event_level=level))
    parts, stream = select_predictions(x, parameters), stream_for(seed)
    scores = [_bootstrap_scores(job, average_by_row(x, held), times, stream) for held in parts]
    names = {".metric": [each.name for each in ordered] * len(parts), ".estimator": "bootstrap"}
    table = percentile_table(pd.DataFrame(names), np.vstack(scores), alpha)
    columns = {str(name): table[name] for name in table.columns.drop([".alpha", ".method"])}
    candidates = np.repeat([held.candidates[0] for held in parts], len(chosen))
    return make_table(x, columns | config_column(x, candidates) | x._candidates.columns(candidates))


def _bootstrap_scores(job: Job, held: HeldOut, times: int, stream: Stream) -> Floats:
    """Give scores shaped (metrics, times)."""
    # R draws from the rows in this order.
    order, n_rows = np.lexsort((held.rows, held.truth.values)), len(held.rows)
    step, batches = max(_BATCH_ROWS // n_rows, 1), []
    for start in range(0, times, step):
        count = min(step, times - start)
        drawn = order[stream.sample(n_rows, count * n_rows, replace=True)]
        samples = held.of_rows(drawn, np.arange(count), np.arange(count + 1) * n_rows)
        batches.append(score_samples(job, samples))
    return np.hstack(batches)
