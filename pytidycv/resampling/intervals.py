"""Bootstrap confidence intervals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_number, check_type, public, refuse
from pytidycv.core.errors import DataError, warn
from pytidycv.core.quantiles import quantiles
from pytidycv.core.wording import listed
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.split import Split

_ENOUGH_SAMPLES = 1000
_RULE = "a function of a split that gives a number, a dict of numbers or a table from tidy()"


@public
def int_pctl(
    resamples: Resamples, statistic: Callable[[Split], Any], alpha: float = 0.05
) -> pd.DataFrame:
    """Give the percentile interval of a statistic over bootstrap samples.

    Parameters
    ----------
    resamples
        From `bootstraps`. The apparent sample is not used.
    statistic
        Takes a split. Returns a number, whose term is "statistic"; a dict or Series of numbers
        by term; or a table with the columns `term` and `estimate`. A table's columns whose names
        start with a dot tell apart rows of one term, and are kept.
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
    check_type("resamples", resamples, Resamples, "the result of bootstraps()")
    if resamples.scheme != "bootstraps":
        refuse("resamples", "the result of bootstraps()", resamples.title)
    if not callable(statistic):
        refuse("statistic", _RULE, statistic)
    alpha = check_number("alpha", alpha, 0, 1, strict=True)
    splits = (split for index, split in enumerate(resamples) if index != resamples.apparent)
    keys, by_term = _gathered(map(statistic, splits))
    rows, scarce = [], []
    for key, values in by_term.items():
        known = np.array(values)[~np.isnan(values)]
        if not len(known):
            raise DataError(f"The statistic for `{key[0]}` is missing in every sample.")
        if len(known) < _ENOUGH_SAMPLES:
            scarce.append(key[0])
        lower, upper = quantiles(known, np.array([alpha / 2, 1 - alpha / 2]))
        with np.errstate(invalid="ignore"):
            rows.append((*key, lower, known.mean(), upper, alpha, "percentile"))
    if scarce:
        warn(
            f"The interval for {listed(dict.fromkeys(scarce))} rests on fewer than "
            f"{_ENOUGH_SAMPLES:,} samples, so its ends are noisy. Raise `times` in bootstraps()."
        )
    columns = [*keys, ".lower", ".estimate", ".upper", ".alpha", ".method"]
    return pd.DataFrame(rows, columns=columns).sort_values(keys, ignore_index=True)


def _gathered(results: Iterable[Any]) -> tuple[list[str], dict[tuple[Any, ...], list[float]]]:
    """Return the columns that name a term, and the values of each term."""
    by_term: dict[tuple[Any, ...], list[float]] = defaultdict(list)
    first_keys = None
    for result in results:
        keys, terms, values = _parts(result)
        first_keys = first_keys or keys
        if keys != first_keys or len(set(terms)) < len(terms):
            advice = "Give each term one row, and every table the same columns."
            refuse("statistic", _RULE, result, advice)
        for term, value in zip(terms, values, strict=True):
            missing = value is None or value is pd.NA
            if not (missing or isinstance(value, Real | np.bool_)):
                refuse("statistic", _RULE, value)
            by_term[term].append(np.nan if missing else float(value))
    if not (first_keys and by_term):
        raise DataError("`statistic` gave no term for any sample.")
    return first_keys, by_term


def _parts(result: Any) -> tuple[list[str], list[tuple[Any, ...]], list[Any]]:
    if isinstance(result, Mapping | pd.Series):
        pairs = list(result.items())
        return ["term"], [(str(term),) for term, _ in pairs], [value for _, value in pairs]
    if not isinstance(result, pd.DataFrame):
        return ["term"], [("statistic",)], [result]
    if "term" not in result or "estimate" not in result:
        advice = f"The table needs `term` and `estimate`, and has {listed(result.columns)}."
        refuse("statistic", _RULE, result, advice)
    keys = ["term", *(name for name in result.columns.tolist() if str(name).startswith("."))]
    terms = list(zip(*(result[name].tolist() for name in keys), strict=True))
    return keys, terms, result["estimate"].tolist()
