"""Whether one model is better than another, from their scores on the same resamples."""

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_number, public
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.folds import Partition
from pytidycv.evaluation.ranking import (
    Entrant,
    explain_mismatch,
    list_entrants,
    rank_entrants,
    score_common_rows,
    warn_of_unequal_rows,
)
from pytidycv.evaluation.summary import is_meaningful_per_resample, score_each_resample
from pytidycv.evaluation.tables import (
    ResultsById,
    check_results,
    choose_common_metric,
    find_metric,
    refuse_partial,
)
from pytidycv.scoring.metric import Metric

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results

_COLUMNS = [
    "model_1",
    "model_2",
    ".metric",
    "estimate",
    "std.error",
    "statistic",
    "df",
    "p.value",
    "conf.low",
    "conf.high",
]


@public
def compare_models(
    *results: Any, metric: str | Metric | None = None, conf_level: float = 0.95, **named: Any
) -> pd.DataFrame:
    """Test the difference between each pair of models that were run on the same resamples.

    Training sets overlap, so the scores of resamples are not independent. The interval and p-value
    allow for that with the correction of Nadeau and Bengio.

    Parameters
    ----------
    *results, **named
        Results, by position or under names of your own; a dict or list of them; or a workflow set.
        Tuning results enter with their best candidate.
    metric
        By default, every metric that all of them have.
    conf_level
        The coverage of the interval.

    Returns
    -------
    pandas.DataFrame
        `model_1`, `model_2`, `.metric`, `estimate` (the first's mean minus the second's),
        `std.error`, `statistic`, `df`, `p.value`, `conf.low` and `conf.high`.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> small = fit_resamples(linear_reg(), "mpg ~ weight", folds)
    >>> large = fit_resamples(linear_reg(), "mpg ~ weight + year", folds)
    >>> compare_models(small=small, large=large, metric="rmse")["p.value"].item() < 0.01
    True
    """
    level = check_number("conf_level", conf_level, 0, 1, strict=True)
    by_name = _name_results(results, named)
    first, names = next(iter(by_name.values())), _find_comparable_metrics(by_name, metric)
    chooser = first._default_metric if first._default_metric in names else names[0]
    if len(names) > 1 and any(len(each._candidates) > 1 for each in by_name.values()):
        warn(f'No metric was given, so tuning results enter with their best by "{chooser}".')
    entrants = []
    for name, each in by_name.items():
        refuse_partial(each, "comparing it")
        entrants.append(
            Entrant(name, each, int(rank_entrants(list_entrants(each), chooser).order[0]))
        )
    if first._counted.sum() < 2:
        raise ArgumentError("A comparison needs two resamples or more, such as vfold_cv() gives.")
    rows, ratio = [], _held_out_per_training_row(first)
    for (one, other), name in itertools.product(itertools.combinations(entrants, 2), names):
        if reason := explain_mismatch(one, other, name):
            raise ArgumentError(reason)
        with np.errstate(invalid="ignore"):
            test = corrected_t_test(np.subtract(*_pair_scores(one, other, name)), ratio, level)
        if not test:
            warn(f"`{name}` is undefined for `{one.name}` or `{other.name}`. See collect_notes().")
        rows.append({"model_1": one.name, "model_2": other.name, ".metric": name, **test})
    return pd.DataFrame(rows, columns=_COLUMNS)


def _find_comparable_metrics(
    results: Mapping[str, "Results"], metric: str | Metric | None
) -> list[str]:
    first = next(iter(results.values()))
    names = [x.name for x in first._metrics if is_meaningful_per_resample(first._job, x)]
    if metric is not None:
        if (name := choose_common_metric(results, metric, "metric")) in names:
            return [name]
        raise ArgumentError(
            f"Most resamples hold out one row, and `{name}` cannot be compared row by row. Use "
            "a metric that is a mean over rows, such as mse, mae, accuracy or mn_log_loss."
        )
    if common := [name for name in names if all(name in x._metric_names for x in results.values())]:
        return common
    raise ArgumentError(
        "The results have no metric in common to compare. Run them with the same `metrics`; "
        "with leave-one-out, one that is a mean over rows, such as mse."
    )


def _name_results(results: tuple[Any, ...], named: Mapping[str, Any]) -> dict[str, "Results"]:
    pairs: list[tuple[str, Any]] = []
    for each in results:
        given = each._results_by_id("comparing them") if isinstance(each, ResultsById) else each
        if isinstance(given, Mapping):
            pairs += given.items()
        else:
            several = given if isinstance(given, list | tuple) else [given]
            pairs += [(f"model_{number}", x) for number, x in enumerate(several, len(pairs) + 1)]
    pairs += named.items()
    if len(dict(pairs)) < max(len(pairs), 2):
        raise ArgumentError("compare_models() needs two results or more, each under its own name.")
    return {name: check_results(name, each) for name, each in pairs}


def _pair_scores(one: Entrant, other: Entrant, metric: str) -> list[Floats]:
    """Give two entrants' scores, resample for resample."""
    if one.results._job.keeps_scores:
        warn_of_unequal_rows([one, other], metric)
        return list(score_common_rows([one, other], metric).values)
    paired = []
    for each in one, other:
        x, folds = each.results, each.results._folds
        scores = score_each_resample(x)[find_metric(x, metric), each.candidate]
        # Two leave-one-outs may hold the rows out in different orders.
        if folds.leave_one_out:
            scores = scores[np.argsort(folds.held_out(np.arange(len(folds)))[0], kind="stable")]
        paired.append(scores)
    return paired


def _held_out_per_training_row(x: "Results") -> float:
    folds = x._folds
    if isinstance(folds, Partition):
        return 1 / (folds.v - 1)
    indices = np.flatnonzero(x._counted).tolist()
    held_out = sum(len(folds.out_id(index)) for index in indices)
    return held_out / sum(len(np.unique(folds.in_id(index))) for index in indices)


def corrected_t_test(differences: Floats, ratio: float, level: float) -> dict[str, float]:
    """Test paired differences, adding `ratio` to the usual 1/n in their variance.

    The result is empty if fewer than two are known.
    """
    from scipy import special

    known = differences[np.isfinite(differences)]
    if len(known) < 2:
        return {}
    estimate, df = known.mean(), len(known) - 1
    error = np.sqrt(known.var(ddof=1) * (1 / len(known) + ratio))
    with np.errstate(divide="ignore"):
        statistic = estimate / error if estimate else 0.0
    reach = special.stdtrit(df, (1 + level) / 2) * error
    return {
        "estimate": estimate,
        "std.error": error,
        "statistic": statistic,
        "df": df,
        "p.value": float(2 * special.stdtr(df, -abs(statistic))),
        "conf.low": estimate - reach,
        "conf.high": estimate + reach,
    }
