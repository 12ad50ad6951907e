"""Racing: stop resampling the candidates that are clearly worse than the best."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import public
from pytidycv.core.errors import ArgumentError
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.candidates import Candidates
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.job import make_tuning_job
from pytidycv.evaluation.ranking import as_loss, list_entrants, score_common_rows
from pytidycv.evaluation.resample import read_plan_and_resamples
from pytidycv.evaluation.results import Results, mark_counted
from pytidycv.evaluation.tables import check_results
from pytidycv.plots.searches import plot_race_paths
from pytidycv.plots.style import Plot
from pytidycv.resampling import Resamples
from pytidycv.search.control import RaceControl, control_race, read_control
from pytidycv.search.rounds import Evaluate, make_generator, make_logger, rank_so_far, run_search


@public
def tune_race_anova(
    object: Any,
    preprocessor: Any = None,
    resamples: Resamples | None = None,
    *,
    param_info: ParameterSet | None = None,
    grid: Any = 10,
    metrics: Any = None,
    control: Control | None = None,
    seed: int | None = None,
) -> Results:
    """Tune over a grid, but drop each candidate as soon as it is clearly worse than the best.

    The first metric decides. A dropped candidate is never chosen, and is left out of tables unless
    they are asked for `all_configs=True`.

    Parameters
    ----------
    object, preprocessor, resamples, param_info, grid, metrics, seed
        As in `tune_grid`.
    control
        From `control_race`.

    Examples
    --------
    >>> knn, auto = nearest_neighbor("regression", neighbors=tune()), load_dataset("Auto")
    >>> grid, folds = {"neighbors": [1, 2, 20, 300]}, vfold_cv(auto, seed=1)
    >>> race = tune_race_anova(knn, "mpg ~ weight + year", folds, grid=grid, metrics=rmse, seed=1)
    >>> race.collect_metrics()["neighbors"].tolist()
    [20]
    """
    plan, folds = read_plan_and_resamples(object, preprocessor, resamples)
    options = read_control(control, control_race(), "control_race")
    job = make_tuning_job(plan, folds, param_info, grid, metrics, options, seed)
    order = np.flatnonzero(mark_counted(folds))
    if not job.keeps_scores:
        raise ArgumentError(
            "A race compares the scores of resamples, and most of these hold out one row. Use "
            "vfold_cv(), or tune_grid()."
        )
    if len(order) <= options.burn_in:
        raise ArgumentError(
            f"A race needs more resamples than `burn_in`, which is {options.burn_in} (got "
            f"{len(order)}). Make more resamples, or use tune_grid()."
        )
    order = make_generator(seed).permutation(order) if options.randomize else order
    strategy = partial(_run_race, job.candidates, order, options)
    return run_search(object, job, folds, strategy, len(order) - options.burn_in + 1)


def _run_race(
    candidates: Candidates, order: Ints, control: RaceControl, evaluate: Evaluate
) -> None:
    everyone, log = frozenset(range(len(candidates))), make_logger(control.verbose_elim)
    running: Ints = np.arange(len(candidates))
    done, ties = control.burn_in, 0
    results = evaluate(candidates, running, on=np.sort(order[:done]))
    while done < len(order):
        ranking, before = rank_so_far(results), len(running)
        if ranking.eligible.any():
            running = np.flatnonzero(ranking.eligible)
            running = running[~_find_worse(_get_losses(results, running), control.alpha)]
            ties += len(running) == 2
            running = ranking.order[:1] if ties > control.num_ties else running
        log(f"After {done} resamples: {before - len(running)} eliminated, {len(running)} left.")
        step = 1 if len(running) > 1 else len(order) - done
        dropped = everyone - set(running.tolist())
        results = evaluate(candidates, running, np.sort(order[done : done + step]), dropped)
        done += step


def _get_losses(results: Results, running: Ints) -> Floats:
    """Give the losses of the running candidates, on the resamples and rows that all scored."""
    entrants, metric = list_entrants(results), results._default_metric
    scores = score_common_rows([entrants[at] for at in running], metric).values
    return as_loss(results, metric, scores[:, np.isfinite(scores).all(axis=0)])


def _find_worse(losses: Floats, alpha: float) -> Bools:
    """Test each candidate against the best, in a two-way ANOVA with resamples as blocks.

    The method is that of Kuhn (2014), "Futility analysis in the cross-validation of machine
    learning models".
    """
    from scipy import special

    n_candidates, n_resamples = losses.shape
    if min(losses.shape) < 2:
        return np.zeros(n_candidates, dtype=bool)
    means, df = losses.mean(axis=1), (n_candidates - 1) * (n_resamples - 1)
    residuals = losses - means[:, None] - losses.mean(axis=0) + means.mean()
    error = np.sqrt(2 * np.square(residuals).sum() / df / n_resamples)
    worse: Bools = means - means.min() > special.stdtrit(df, 1 - min(alpha, 0.5)) * error
    return worse


@public
def plot_race(x: Results) -> Plot:
    """Draw each candidate's mean score after each stage of a race, until it was dropped.

    Examples
    --------
    >>> knn, auto = nearest_neighbor("regression", neighbors=tune()), load_dataset("Auto")
    >>> race = tune_race_anova(knn, "mpg ~ weight", vfold_cv(auto), grid={"neighbors": [1, 30]})
    >>> plot_race(race).labels.y
    'Mean rmse so far'
    """
    control = check_results("x", x)._job.control
    if not isinstance(control, RaceControl):
        raise ArgumentError("plot_race() needs the results of tune_race_anova(). Try autoplot().")
    # A later resample has no more candidates than an earlier one.
    order = np.argsort(-x._fitted.sum(axis=0), kind="stable")
    scores = pd.DataFrame(x._scores.values[x._job.default_metric][:, order].T)
    means = scores.expanding().mean().where(x._fitted[:, order].T)
    means = means.assign(stage=means.index + 1).iloc[control.burn_in - 1 :]
    table = means.melt("stage", var_name="candidate", value_name="mean").dropna()
    return plot_race_paths(
        table.assign(dropped=table["candidate"].isin(x._dropped)), x._default_metric
    )
