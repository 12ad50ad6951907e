"""The subsets that a search found, with their coefficients and criteria."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import check_choice
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import Model
from pytidycv.engines.printing import format_named_numbers
from pytidycv.plots.style import Plot
from pytidycv.plots.subsets import CRITERIA, plot_criteria, plot_membership

# broom's names for the criteria.
TIDY_NAMES = {"r.squared": "rsq", "adj.r.squared": "adjr2", "BIC": "bic", "mallows_cp": "cp"}


def find_best_rows(chosen: Bools, limits: Sequence[int]) -> Ints:
    """For each limit, give the row of the best subset of that size, or else of the largest."""
    sizes = chosen.sum(axis=1)
    rows: Ints = sizes.searchsorted(np.minimum(limits, sizes[-1]))
    return rows


@frozen(eq=False)
class SubsetsModel(Model):
    """A row for each subset, by size and then from best to worst."""

    names: tuple[str, ...]
    intercept: bool
    method: str
    chosen: Bools
    slopes: Floats
    # Of the predictors, then the outcome. All zero without an intercept.
    means: Floats
    rss: Floats
    total_squares: float
    # Of all the columns that were searched, together.
    least_rss: float
    rank: int
    n_searched: int
    n_rows: int

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        rows = find_best_rows(self.chosen, submodels or [len(self.names)])
        return Predictions(self.predict_subsets(design, rows))

    def predict_subsets(self, design: Design, rows: Ints) -> Floats:
        values, slopes = np.empty((len(rows), design.n_rows)), self.slopes[rows]
        with np.errstate(over="ignore", invalid="ignore"):
            for run, block in design.x.blocks():
                values[:, run] = slopes @ (block - self.means[:-1, None]) + self.means[-1]
        return values if design.offset is None else values + design.offset

    def subset_coefficients(self, row: int) -> "pd.Series[float]":
        columns = np.flatnonzero(self.chosen[row])
        terms, estimates = [self.names[each] for each in columns], self.slopes[row, columns]
        if self.intercept:
            constant = self.means[-1] - estimates @ self.means[columns]
            terms, estimates = ["(Intercept)", *terms], np.append(constant, estimates)
        return pd.Series(estimates, pd.Index(terms, name="term"), name="estimate")

    def criteria(self) -> dict[str, Floats]:
        """Give what `summary.regsubsets` gives. BIC is relative to the model of no predictors."""
        n, n_terms = self.n_rows, self.chosen.sum(axis=1) + self.intercept
        spare = n - self.rank - self.intercept
        with np.errstate(divide="ignore", invalid="ignore"):
            left = self.rss / self.total_squares
            variance = self.least_rss / spare if spare else np.nan
            residual_df = np.where(n > n_terms, n - n_terms, np.nan)
            return {
                "rsq": 1 - left,
                "rss": self.rss.copy(),
                "adjr2": 1 - left * (n - self.intercept) / residual_df,
                "cp": self.rss / variance - n + 2 * n_terms,
                "bic": n * np.log(left) + n_terms * np.log(n),
            }

    def _find_fitted_row(self) -> int:
        return int(find_best_rows(self.chosen, [len(self.names)])[0])

    def describe(self) -> str:
        estimates = self.subset_coefficients(self._find_fitted_row())
        count = len(estimates) - self.intercept
        title = f"{count:,} of {len(self.names):,} predictors, by {self.method} search"
        return f"{title}\n\nCoefficients:\n{format_named_numbers(list(estimates.index), estimates)}"

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        if conf_level is not None:
            raise ArgumentError(
                "The usual confidence intervals are too narrow for predictors that were chosen "
                "on the same rows, so none are given. Use lm() on other rows, or the bootstrap."
            )
        return self.subset_coefficients(self._find_fitted_row()).reset_index()

    def glance(self) -> pd.DataFrame:
        row, criteria = self._find_fitted_row(), self.criteria()
        values = {name: [criteria[ours][row]] for name, ours in TIDY_NAMES.items()}
        return pd.DataFrame({**values, "nobs": self.n_rows})

    def plots(self) -> Mapping[str, Callable[..., Plot]]:
        return {"subsets": self._plot_membership, "criteria": self._plot_criteria}

    def _plot_membership(self, scale: str = "bic") -> Plot:
        name = {"Cp": "cp", "r2": "rsq"}.get(scale, scale) if isinstance(scale, str) else scale
        check_choice("scale", name, CRITERIA)
        return plot_membership(self.names, self.chosen, name, self.criteria()[name])

    def _plot_criteria(self) -> Plot:
        return plot_criteria(self.chosen.sum(axis=1), self.criteria())
