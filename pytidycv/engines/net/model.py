"""A fitted ridge, lasso or elastic net, which can be asked about any penalty."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_number, check_whole
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import counted, listed, number_text
from pytidycv.engines.base import Model
from pytidycv.engines.classifiers.scores import Classes
from pytidycv.engines.net.problem import Penalty, Problem, Scaling, Solved
from pytidycv.engines.net.quadratic import one_thread
from pytidycv.engines.printing import named_numbers
from pytidycv.plots.paths import coefficient_paths
from pytidycv.plots.style import MOST_KEYS, Plot


@frozen(eq=False)
class Net:
    """A loss and a penalty: all that a fit needs but the amount of that penalty."""

    problem: Problem
    scaling: Scaling
    mixture: float
    # For each column in use, what its scaled slope costs in a pure lasso, and in pure ridge.
    costs: Penalty
    most_steps: int

    def solve(self, amounts: Sequence[Any]) -> Solved:
        """Solve at penalties in any order, and give slopes for the columns as they were."""
        rising, positions = np.unique(np.asarray(amounts, dtype=float), return_inverse=True)
        mixed = Penalty(self.mixture * self.costs.lasso, (1 - self.mixture) * self.costs.ridge)
        with one_thread():
            solved = self.problem.solve(mixed, rising[::-1], self.most_steps)
        order = len(rising) - 1 - positions
        slopes = self.scaling.slopes(solved.slopes[order])
        return Solved(solved.constants[order], slopes, solved.converged[order], solved.steps)

    def largest_penalty(self) -> float:
        """Give the penalty at which glmnet's path starts: the least that keeps every column out."""
        free = self.costs.lasso == 0
        pulls = self.problem.pull(free)[~free] / self.costs.lasso[~free]
        return float(pulls.max(initial=0)) / max(self.mixture, 1e-3)


def checked_penalties(values: Sequence[Any]) -> list[float]:
    return [check_number("penalty", value, 0) for value in values]


def solved_or_warned(net: Net, amounts: Sequence[float]) -> Solved:
    solved = net.solve(amounts)
    if not solved.converged.all():
        failed = [number_text(each, 4) for each in np.array(amounts)[~solved.converged]]
        warn(
            f"The fit did not converge at penalty {listed(failed, mark='')}, so its coefficients "
            "are approximate. The predictors may fit some rows perfectly: use a larger penalty. "
            "If you set `maxit`, raise it."
        )
    return solved


@frozen(eq=False)
class NetModel(Model):
    """Predicts the linear predictor itself; subclasses turn it into counts or probabilities."""

    net: Net
    names: tuple[str, ...]
    penalty: float
    fitted: Solved
    n_rows: int
    total_weight: float
    # The penalties of `path`: themselves, or as shares of the largest.
    path_values: Floats
    path_is_relative: bool
    # Empty in regression.
    classes: Classes

    def _at(self, penalties: Sequence[Any] | None) -> Solved:
        amounts = [self.penalty] if penalties is None else checked_penalties(penalties)
        return self.fitted if amounts == [self.penalty] else solved_or_warned(self.net, amounts)

    @np.errstate(over="ignore", invalid="ignore")
    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        solved = self._at(submodels)
        slopes = solved.slopes.reshape(solved.constants.size, len(self.names))
        linear = np.empty((len(slopes), design.n_rows))
        for rows, block in design.x.blocks():
            block -= self.net.scaling.centre[:, None]
            linear[:, rows] = slopes @ block + solved.constants.reshape(-1, 1)
        if design.offset is not None:
            linear += design.offset
        return self._predictions(linear.reshape(*solved.constants.shape, -1))

    def _predictions(self, linear: Floats) -> Predictions:
        return Predictions(linear[:, 0])

    def _estimates(self, solved: Solved) -> Floats:
        """Give intercepts, then slopes, shaped (penalties, outputs, terms)."""
        intercepts = solved.constants - solved.slopes @ self.net.scaling.centre
        return np.concatenate([intercepts[..., None], solved.slopes], axis=-1)

    def _table(self, terms: Sequence[str], penalties: Floats, estimates: Floats) -> pd.DataFrame:
        """Give a row for each penalty, output and term, in that order."""
        n_outputs = estimates.shape[1]
        columns = {
            "term": list(terms) * (len(penalties) * n_outputs),
            "estimate": estimates.ravel(),
            "penalty": penalties.repeat(n_outputs * len(terms)),
        }
        if n_outputs > 1:
            classes = [name for name in self.classes.names for _ in terms]
            columns = {"class": classes * len(penalties), **columns}
        return pd.DataFrame(columns)

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        if conf_level is not None:
            raise ArgumentError(
                "Penalised coefficients have no confidence intervals. Leave out `conf_int`."
            )
        penalties = checked_penalties([self.penalty if submodel is None else submodel])
        estimates = self._estimates(self._at(penalties))
        return self._table(("(Intercept)", *self.names), np.array(penalties), estimates)

    def path(self) -> pd.DataFrame:
        """Give every slope at each of glmnet's default penalties, from the largest down."""
        penalties = self.path_values * (self.net.largest_penalty() if self.path_is_relative else 1)
        table = self._table(self.names, penalties, self._at(penalties.tolist()).slopes)
        return table[[*table.columns[:-2], "penalty", "estimate"]]

    def glance(self) -> pd.DataFrame:
        deviance = self.net.problem.null_deviance() * self.total_weight
        row = {"nulldev": deviance, "npasses": self.fitted.steps, "nobs": self.n_rows}
        return pd.DataFrame([row])

    def importance(self) -> "pd.Series[float]":
        return pd.Series(abs(self.fitted.slopes[0]).max(axis=0), index=list(self.names))

    def importance_signs(self) -> "pd.Series[float]":
        slopes = self.fitted.slopes[0]
        largest = slopes[abs(slopes).argmax(axis=0), np.arange(len(self.names))]
        return pd.Series(np.sign(largest), index=list(self.names))

    def plots(self) -> Mapping[str, Callable[..., Plot]]:
        return {"path": self.plot_path}

    def plot_path(
        self, *, min_penalty: float = 0, best_penalty: float | None = None, top_n: int = 3
    ) -> Plot:
        least, top_n = check_number("min_penalty", min_penalty, 0), check_whole("top_n", top_n, 0)
        best = self.penalty if best_penalty is None else best_penalty
        marked, path = check_number("best_penalty", best, 0), self.path()
        shown = path[path["penalty"] >= least]
        return coefficient_paths(shown, min(top_n, MOST_KEYS), marked if marked >= least else 0)

    def describe(self) -> str:
        mixture = self.net.mixture
        kind = {0.0: "Ridge", 1.0: "Lasso"}.get(mixture, f"Elastic net (mixture {mixture:g})")
        used = np.count_nonzero(self.fitted.slopes[0].any(axis=0))
        blocks = [
            f"{kind} at penalty {number_text(self.penalty, 4)}, "
            f"using {used:,} of {counted(len(self.names), 'predictor')}"
        ]
        terms, estimates = np.array(["(Intercept)", *self.names]), self._estimates(self.fitted)[0]
        for output, row in enumerate(estimates):
            whose = f" for {self.classes.names[output]}" if len(estimates) > 1 else ""
            numbers = named_numbers(terms[row != 0].tolist(), row[row != 0]) or "none"
            blocks.append(f"Coefficients{whose} that are not zero:\n{numbers}")
        return "\n\n".join(blocks)


@frozen(eq=False)
class PoissonModel(NetModel):
    def _predictions(self, linear: Floats) -> Predictions:
        return Predictions(np.exp(linear[:, 0]))


@frozen(eq=False)
class MultinomialModel(NetModel):
    def _predictions(self, linear: Floats) -> Predictions:
        return self.classes.predictions(linear)

    def _estimates(self, solved: Solved) -> Floats:
        estimates = super()._estimates(solved)
        estimates[..., 0] -= estimates[..., 0].mean(axis=1, keepdims=True)
        return estimates


@frozen(eq=False)
class BinomialModel(NetModel):
    def _predictions(self, linear: Floats) -> Predictions:
        first, second = (1 / (1 + np.exp(sign * linear[:, 0])) for sign in (1, -1))
        return self.classes.predictions_of_two(first, second)
