"""Whether one model is better than another, from their scores on the same resamples."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_number, public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.folds import Folds, Partition
from pytidycv.evaluation.collect_metrics import resample_tally
from pytidycv.evaluation.select import best_candidate
from pytidycv.evaluation.state import ResultState, checked_results
from pytidycv.scoring.metric import Metric


@frozen(eq=False)
class Entrant:
    """One candidate of some results."""

    name: str
    results: ResultState
    candidate: int


def _same_folds(one: Folds, other: Folds) -> bool:
    if one is other:
        return True
    if isinstance(one, Partition) and isinstance(other, Partition):
        return np.array_equal(one.labels, other.labels)
    return (one.n_rows, len(one)) == (other.n_rows, len(other)) and all(
        np.array_equal(one.in_id(index), other.in_id(index))
        and np.array_equal(one.out_id(index), other.out_id(index))
        for index in range(len(one))
    )


def mismatch(one: Entrant, other: Entrant) -> str | None:
    """Say why the scores of two entrants do not measure the same thing, if they do not."""
    pair = f"`{one.name}` and `{other.name}`"
    if not _same_folds(one.results.resamples.folds, other.results.resamples.folds):
        return f"{pair} were run on different resamples. Use one set of them for both."
    sums, unscored = (
        [getattr(each.results.tally, name)[each.candidate] for each in (one, other)]
        for name in ("truth_sums", "unscored")
    )
    if (
        one.results.run.predicted[one.candidate] != other.results.run.predicted[other.candidate]
    ).any():
        return (
            f"{pair} were scored on different resamples, because some failed. See collect_notes()."
        )
    size = np.nanmax(np.abs(sums))
    if not np.allclose(sums[0], sums[1], rtol=0, atol=1e-9 * size, equal_nan=True):
        return (
            f"{pair} were scored against different outcomes, or on different scales, such as y and "
            "log(y). Give both the same outcome."
        )
    if not np.allclose(unscored[0], unscored[1], rtol=1e-12, equal_nan=True):
        return (
            f"{pair} were scored on different rows, because of missing values or unseen levels. "
            "Drop or impute those rows first."
        )
    return None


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
        Results, by position or under names of your own; a dict of them; or a workflow set. Tuning
        results enter with their best candidate.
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
    by_name = _by_name(results, named)
    first = next(iter(by_name.values()))
    names = [
        x for x in first.metric_names if all(x in each.metric_names for each in by_name.values())
    ]
    if metric is not None:
        names = [first.metric_names[first.metric_position(metric)]]
    elif first.job.pooled:
        names = [x.name for x in first.job.metrics if x.name in names and x.over_rows == "mean"]
    if not names:
        raise ArgumentError(
            "The results have no metric in common to compare. Run them with the same `metrics`; "
            "with leave-one-out, one that is a mean over rows, such as mse."
        )
    entrants = []
    for name, each in by_name.items():
        each.refuse_partial("comparing it")
        entrants.append(Entrant(name, each, best_candidate(each, each.metric_position(names[0]))))
    rows = []
    for one, other in itertools.combinations(entrants, 2):
        if reason := mismatch(one, other):
            raise ArgumentError(reason)
        for name in names:
            differences = _scores(one, name) - _scores(other, name)
            test = corrected_t_test(differences, _held_out_per_training_row(first), level)
            rows.append({"model_1": one.name, "model_2": other.name, ".metric": name, **test})
    return pd.DataFrame(rows)


def _by_name(results: tuple[Any, ...], named: Mapping[str, Any]) -> dict[str, ResultState]:
    by_name: dict[str, Any] = {}
    for number, each in enumerate(results, start=1):
        several = each.results_by_id() if hasattr(type(each), "results_by_id") else each
        by_name |= dict(several) if isinstance(several, Mapping) else {f"model_{number}": each}
    by_name |= named
    if len(by_name) < 2:
        raise ArgumentError("compare_models() needs the results of two models or more.")
    return {name: checked_results(name, each) for name, each in by_name.items()}


def _scores(entrant: Entrant, metric: str) -> Floats:
    x = entrant.results
    position = x.metric_position(metric)
    if x.job.pooled and x.job.metrics[position].over_rows != "mean":
        raise ArgumentError(
            f"`{metric}` of one row says little. With leave-one-out, compare a metric that is a "
            "mean over rows, such as mse, mae, accuracy or mn_log_loss."
        )
    scores: Floats = resample_tally(x).values[position, entrant.candidate, x.counted]
    return scores


def _held_out_per_training_row(x: ResultState) -> float:
    folds = x.resamples.folds
    if isinstance(folds, Partition):
        return 1 / (folds.v - 1)
    indices = np.flatnonzero(x.counted).tolist()
    held_out = sum(len(folds.out_id(index)) for index in indices)
    return held_out / sum(len(np.unique(folds.in_id(index))) for index in indices)


def corrected_t_test(differences: Floats, ratio: float, level: float) -> dict[str, float]:
    """Test paired differences, adding `ratio` to the usual 1/n in their variance."""
    from scipy import special

    known = differences[np.isfinite(differences)]
    if len(known) < 2:
        raise ArgumentError(
            f"A comparison needs scores from two resamples or more (got {len(known)}). "
            "Use resamples such as vfold_cv() gives."
        )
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
