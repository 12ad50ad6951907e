"""Bootstrap confidence intervals."""

from collections.abc import Callable, Iterator
from itertools import chain
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_number, public, refuse
from pytidycv.core.errors import ArgumentError, DataError, warn
from pytidycv.core.quantiles import quantiles
from pytidycv.core.wording import list_items, offer_nearest
from pytidycv.resampling.loo import loo_cv
from pytidycv.resampling.nested import divide_rows
from pytidycv.resampling.replicates import STATISTIC_RULE, read_replicates
from pytidycv.resampling.resamples import APPARENT, Resamples
from pytidycv.resampling.split import Split

Statistic: TypeAlias = Callable[[Split], Any] | str

_SAMPLES_RULE = "the result of bootstraps(), or its to_frame()"
_NORMAL = NormalDist()


@public
def int_pctl(resamples: Any, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Give the percentile interval of a statistic over bootstrap samples.

    It is called as `int_pctl(resamples, statistic, alpha=0.05)`. An object with an `int_pctl`
    method, such as the results of resampling, takes that method's arguments instead.

    Parameters
    ----------
    resamples
        From `bootstraps`, or its `to_frame()`. The apparent sample is not used.
    statistic
        Takes a split. Returns a number, whose term is "statistic"; a dict or Series of numbers
        by term; or a table with the columns `term` and `estimate`, which may be a dict. A table's
        columns whose names start with a dot tell apart rows of one term, and are kept. For a table
        of resamples it may instead name a column that holds such results.
    alpha
        One minus the confidence level.

    Returns
    -------
    A row for each term. `.estimate` is the mean over the samples.

    Examples
    --------
    >>> samples = bootstraps(load_dataset("Auto"), times=1000, seed=1)
    >>> int_pctl(samples, lambda split: analysis(split)["mpg"].mean()).round(2)
            term  .lower  .estimate  .upper  .alpha     .method
    0  statistic   22.68      23.45   24.25    0.05  percentile
    """
    method = getattr(type(resamples), "int_pctl", _int_pctl_of_samples)
    table: pd.DataFrame = method(resamples, *args, **kwargs)
    return table


def _int_pctl_of_samples(resamples: Any, statistic: Statistic, alpha: float = 0.05) -> pd.DataFrame:
    alpha = check_alpha(alpha)
    terms, estimates, _ = read_replicates(_apply_to_samples(resamples, statistic))
    return percentile_table(terms, estimates, alpha)


# A call with the wrong arguments is explained under the name that the user wrote.
_int_pctl_of_samples.__name__ = "int_pctl"
_int_pctl_of_samples = public(_int_pctl_of_samples)


@public
def int_t(resamples: Any, statistic: Statistic, alpha: float = 0.05) -> pd.DataFrame:
    """Give the bootstrap t interval, which scales each sample's estimate by its standard error.

    It takes the arguments of `int_pctl`. `statistic` must give a table with `std.error` too.

    Examples
    --------
    >>> samples = bootstraps(load_dataset("Auto"), times=500, seed=1)
    >>> int_t(samples, lambda split: tidy(lm("mpg ~ 1", analysis(split))))[".method"].item()
    'student-t'
    """
    alpha = check_alpha(alpha)
    samples = _apply_to_samples(resamples, statistic)
    results = chain([_apply_to_all_rows(resamples, statistic)], samples)
    return student_t_table(*read_replicates(results, with_errors=True), alpha)


@public
def int_bca(
    resamples: Any,
    statistic: Statistic,
    alpha: float = 0.05,
    fn: Callable[[Split], Any] | None = None,
    *,
    seed: int | None = None,
) -> pd.DataFrame:
    """Give the percentile interval, corrected for the statistic's bias and skewness (BCa).

    The statistic is also computed with each row left out in turn.

    Parameters
    ----------
    resamples, statistic, alpha
        As in `int_pctl`.
    fn
        The function of a split that made the column, when `statistic` names one.
    seed
        As in `loo_cv`, which orders the rows that are left out. The order changes no interval.

    Examples
    --------
    >>> samples = bootstraps(load_dataset("Auto"), times=1000, seed=1)
    >>> int_bca(samples, lambda split: analysis(split)["mpg"].mean())[".method"].item()
    'BCa'
    """
    alpha = check_alpha(alpha)
    samples, function = _apply_to_samples(resamples, statistic), fn or statistic
    if not callable(function):
        refuse("fn", "the function of a split that gives the statistic", fn)
    results = [_apply_to_all_rows(resamples, statistic), *samples]
    apparent = _make_apparent_split(resamples)
    left_out = divide_rows(apparent, apparent.in_id, lambda rows: loo_cv(rows, seed=seed))
    terms, values, _ = read_replicates(chain(results, map(function, left_out)))
    whole, estimates, jackknife = np.split(values, [1, len(results)], axis=1)
    by_term = zip(terms["term"], whole[:, 0], estimates, jackknife, strict=True)
    ends = [_find_bca_ends(*each, alpha) for each in by_term]
    return _tabulate_intervals(terms, estimates, ends, alpha, "BCa", 1000)


def check_alpha(alpha: object) -> float:
    """Return one minus a confidence level."""
    return check_number("alpha", alpha, 0, 1, strict=True)


def percentile_table(terms: pd.DataFrame, estimates: Floats, alpha: float) -> pd.DataFrame:
    """Give each row of `terms` the interval of its row of `estimates`."""
    ends = [_quantiles_of_known(each, alpha / 2, 1 - alpha / 2) for each in estimates]
    return _tabulate_intervals(terms, estimates, ends, alpha, "percentile", 1000)


def student_t_table(
    terms: pd.DataFrame, estimates: Floats, std_errors: Floats, alpha: float
) -> pd.DataFrame:
    """Give t intervals. The first column of each array is of the fit to all the rows."""
    with np.errstate(all="ignore"):
        pivots = (estimates[:, 1:] - estimates[:, :1]) / std_errors[:, 1:]
        tails = np.array([_quantiles_of_known(each, 1 - alpha / 2, alpha / 2) for each in pivots])
        ends = estimates[:, :1] - tails * std_errors[:, :1]
    return _tabulate_intervals(terms, estimates[:, 1:], list(ends), alpha, "student-t", 500)


def _find_bca_ends(
    term: str, whole: float, estimates: Floats, left_out: Floats, alpha: float
) -> Floats:
    known, left_out = estimates[~np.isnan(estimates)], left_out[~np.isnan(left_out)]
    if not len(known) or known.min() == known.max():
        return _quantiles_of_known(known, 0, 1)
    below = float(np.mean(known <= whole))
    if not (0 < below < 1 and len(left_out)):
        raise DataError(
            f"There is no BCa interval for `{term}`: its value on all the rows is missing, or the "
            "samples' values all lie on one side of it. Use int_pctl()."
        )
    influence = left_out.mean() - left_out
    spread = np.sum(influence**2) ** 1.5
    # A median can be the same whichever row is left out, which shows no skewness.
    acceleration = np.sum(influence**3) / (6 * spread) if np.ptp(left_out) else 0.0
    bias = _NORMAL.inv_cdf(below)
    tails = [bias + sign * _NORMAL.inv_cdf(alpha / 2) for sign in (1, -1)]
    shares = [_NORMAL.cdf(bias + tail / (1 - acceleration * tail)) for tail in tails]
    return _quantiles_of_known(known, *sorted(shares))


def _quantiles_of_known(values: Floats, *shares: float) -> Floats:
    known = values[~np.isnan(values)]
    return quantiles(known, np.array(shares)) if len(known) else np.full(len(shares), np.nan)


def _tabulate_intervals(
    terms: pd.DataFrame,
    estimates: Floats,
    ends: list[Floats],
    alpha: float,
    method: str,
    enough: int,
) -> pd.DataFrame:
    counts, names = (~np.isnan(estimates)).sum(axis=1), terms.iloc[:, 0]
    if not counts.all():
        raise DataError(
            f"The value of {list_items(names[counts == 0])} is missing in every sample."
        )
    if (counts < enough).any():
        warn(
            f"The interval for {list_items(names[counts < enough].unique())} rests on fewer than "
            f"{enough:,} samples, so its ends are noisy. Raise `times`."
        )
    lower, upper = np.transpose(ends)
    with np.errstate(invalid="ignore"):
        columns = {".lower": lower, ".estimate": np.nanmean(estimates, axis=1), ".upper": upper}
    settings: dict[str, Any] = {".alpha": alpha, ".method": method}
    return terms.assign(**columns, **settings)


def _apply_to_samples(resamples: Any, statistic: Statistic) -> Iterator[Any]:
    """Give the statistic of each sample but the apparent one."""
    if isinstance(resamples, Resamples):
        if resamples.scheme != "bootstraps":
            refuse("resamples", _SAMPLES_RULE, resamples.title)
        if not callable(statistic):
            refuse("statistic", STATISTIC_RULE, statistic)
        return (statistic(split) for at, split in enumerate(resamples) if at != resamples.apparent)
    if not (isinstance(resamples, pd.DataFrame) and {"splits", "id"} <= set(resamples.columns)):
        refuse("resamples", _SAMPLES_RULE, resamples)
    samples = resamples[resamples["id"] != APPARENT]
    if not (len(samples) and samples["id"].astype(str).str.startswith("Bootstrap").all()):
        refuse("resamples", _SAMPLES_RULE, resamples, "Its `id` must name bootstrap samples.")
    if callable(statistic):
        return map(statistic, samples["splits"])
    if not (isinstance(statistic, str) and statistic in samples):
        offer = offer_nearest(statistic, map(str, samples.columns))
        refuse("statistic", "a function of a split, or a column of the table", statistic, offer)
    return iter(samples[statistic])


def _make_apparent_split(resamples: Any) -> Split:
    """Fit to the rows that were drawn from, which for inner resamples are not all of the data."""
    split: Split = next(iter(resamples["splits"]))
    repeated = split.repeated_rows
    rows = np.union1d(split.in_id, split.out_id) if repeated is None else repeated
    return evolve(split, in_id=rows, out_id=rows)


def _apply_to_all_rows(resamples: Any, statistic: Statistic) -> Any:
    """Give the statistic of all the rows."""
    if callable(statistic):
        return statistic(_make_apparent_split(resamples))
    for result in resamples.loc[resamples["id"] == APPARENT, statistic]:
        return result
    raise ArgumentError(
        "This interval needs the statistic of all the rows. Pass apparent=True to bootstraps()."
    )
