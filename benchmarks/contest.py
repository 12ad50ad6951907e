"""What a benchmark is made of, and the simulated data that most of them use."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

import pytidycv as tm


@frozen
class Rival:
    """A peer in Python (`run`), or in R (`setup` is not timed, `code` is)."""

    name: str
    target: float | None
    run: Callable[[], Any] | None = None
    setup: str = ""
    code: str = ""
    # The relative difference that the answers may show.
    tolerance: float = 1e-7


@frozen
class Contest:
    # R reads it as `d`.
    data: pd.DataFrame
    # Takes what `fresh` made, and returns the answer as numbers.
    ours: Callable[[Any], Any]
    rivals: list[Rival]
    # Runs before each timing, off the clock, so that no run finds the columns already read.
    fresh: Callable[[], Any] = lambda: None


R_FOLDS = "set.seed(1); folds <- vfold_cv(d, v = 10)"


def ten_folds(data):
    return tm.vfold_cv(data, v=10, seed=1)


def pairs(folds):
    return list(folds.split())


def arrays(data, outcome="y"):
    return data.drop(columns=outcome).to_numpy(), data[outcome].to_numpy()


def simulated(n_rows, n_columns, *, classes=False, curved=False):
    """Correlated normal predictors, of which the first ten at most matter."""
    rng = np.random.default_rng(n_rows + n_columns)
    x = rng.normal(size=(n_rows, n_columns)) + rng.normal(size=(n_rows, 1)) / 2
    used = x[:, :10]
    signal = (np.sin(2 * used) if curved else used) @ rng.normal(size=used.shape[1])
    y = signal / 2 + rng.logistic(size=n_rows) > 0 if classes else signal + rng.normal(size=n_rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def with_factors(data, *levels):
    rng = np.random.default_rng(len(data))
    names = [[f"level{number:03}" for number in range(count)] for count in levels]
    return data.assign(
        **{
            f"g{position}": pd.Categorical.from_codes(rng.integers(0, len(each), len(data)), each)
            for position, each in enumerate(names)
        }
    )


def means(results):
    return results.collect_metrics()["mean"].to_numpy()
