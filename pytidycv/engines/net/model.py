"""A fitted ridge, lasso or elastic net, which can be asked about any penalty."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from attrs import field, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_number, check_whole
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import count_noun, list_items, number_text
from pytidycv.engines.base import Model
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.likelihoods import logistic
from pytidycv.engines.net.path import PenaltyPath, trace_path
from pytidycv.engines.net.problem import NetCoefficients, NetProblem
from pytidycv.engines.printing import format_named_numbers
from pytidycv.plots.paths import plot_coefficient_paths
from pytidycv.plots.style import MOST_KEYS, Plot

if TYPE_CHECKING:
    from pytidycv.engines.net.engine import NetEngine


def check_penalties(name: str, values: Sequence[Any]) -> list[float]:
    return [
        value if type(value) is float and 0 <= value < np.inf else check_number(name, value, 0)
        for value in values
    ]


def warn_if_unconverged(found: NetCoefficients, amounts: Sequence[float] | Floats) -> None:
    if not found.converged.all():
        failed = [number_text(each, 4) for each in np.array(amounts)[~found.converged]]
        warn(
            f"The fit did not converge at penalty {list_items(failed, mark='')}, so its "
            "coefficients are approximate. The predictors may fit some rows perfectly: use a "
            "larger penalty. If you set `maxit`, raise it."
        )


@frozen(eq=False)
class NetModel(Model):
    engine: "NetEngine"
    problem: NetProblem
    names: tuple[str, ...]
    n_rows: int
    total_weight: float
    # None in regression.
    classes: PresentClasses | None
    has_offset: bool
    # The path and the answer at the model's own penalty, once they have been asked for.
    _solved: dict[str, Any] = field(factory=dict, init=False)

    @property
    def path(self) -> PenaltyPath:
        """The answers at glmnet's own penalties, or at `path_values`."""
        if "path" not in self._solved:
            self._solved["path"] = self._trace_path()
        return cast(PenaltyPath, self._solved["path"])

    @property
    def _fitted(self) -> NetCoefficients:
        if "own" not in self._solved:
            self._solved["own"] = self._answer(self._amounts(None))
        return cast(NetCoefficients, self._solved["own"])

    def _trace_path(self) -> PenaltyPath:
        engine, penalties = self.engine, self.engine.path_values
        if penalties is None:
            # From the least penalty that keeps every column out.
            ratio = engine.lambda_min_ratio or (0.01 if self.n_rows < len(self.names) else 1e-4)
            penalties = self.problem.largest_penalty() * ratio ** np.linspace(0, 1, engine.nlambda)
        path = trace_path(self.problem, penalties, is_default=engine.path_values is None)
        warn_if_unconverged(path.coefficients, path.penalties)
        return path

    def _amounts(self, penalties: Sequence[Any] | None) -> list[float]:
        return check_penalties("penalty", [self.engine.penalty] if penalties is None else penalties)

    def _answer(self, amounts: list[float]) -> NetCoefficients:
        return self.solve(amounts) if self.engine.exact else self.path.interpolate(amounts)

    def solve(self, amounts: Sequence[float]) -> NetCoefficients:
        found = self.problem.solve(amounts)
        warn_if_unconverged(found, amounts)
        return found

    def find_coefficients(self, penalties: Sequence[Any] | None = None) -> NetCoefficients:
        """Answer at these penalties, or at the model's own."""
        amounts = self._amounts(penalties)
        return self._fitted if amounts == [self.engine.penalty] else self._answer(amounts)

    @np.errstate(over="ignore", invalid="ignore")
    def predict_linear(self, design: Design, found: NetCoefficients) -> Floats:
        """Give linear predictors, shaped (penalties, outputs, rows)."""
        slopes = found.slopes.reshape(found.constants.size, len(self.names))
        linear = np.empty((len(slopes), design.n_rows))
        for rows, block in design.x.blocks():
            block -= found.centre[:, None]
            linear[:, rows] = slopes @ block + found.constants.reshape(-1, 1)
        if design.offset is not None:
            linear += design.offset
        return linear.reshape(*found.constants.shape, -1)

    @np.errstate(over="ignore", invalid="ignore")
    def find_means(self, linear: Floats) -> Floats:
        """Give means or probabilities, in the shape of the linear predictors."""
        return self.engine.inverse_link(linear)

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        linear = self.predict_linear(design, self.find_coefficients(submodels))
        if self.classes is None:
            return Predictions(self.find_means(linear)[:, 0])
        if self.outputs:
            return self.classes.predictions(linear)
        log_odds = linear[:, 0]
        return self.classes.predictions_of_two(logistic(-log_odds), logistic(log_odds))

    @property
    def kind(self) -> str:
        mixture = self.engine.mixture
        return {0.0: "Ridge", 1.0: "Lasso"}.get(mixture, f"Elastic net (mixture {mixture:g})")

    @property
    def title(self) -> str:
        size = f"{count_noun(self.n_rows, 'row')} and {count_noun(len(self.names), 'predictor')}"
        return f"{self.kind} path, family {self.engine.family}, on {size}"

    @property
    def outputs(self) -> list[str]:
        """Name the classes, if each has coefficients of its own."""
        return self.classes.names if self.classes and self.engine.family == "multinomial" else []

    def _tabulate(self, terms: Sequence[str], penalties: Floats, estimates: Floats) -> pd.DataFrame:
        """Give a row for each penalty, output and term, in that order."""
        n_outputs = estimates.shape[1]
        columns = {
            "term": list(terms) * (len(penalties) * n_outputs),
            "estimate": estimates.ravel(),
            "penalty": penalties.repeat(n_outputs * len(terms)),
        }
        if self.outputs:
            classes = [name for name in self.outputs for _ in terms]
            columns = {"class": classes * len(penalties), **columns}
        return pd.DataFrame(columns)

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        if conf_level is not None:
            raise ArgumentError(
                "Penalised coefficients have no confidence intervals. Leave out `conf_int`."
            )
        amounts = self._amounts(None if submodel is None else [submodel])
        estimates = self.find_coefficients(amounts).with_intercepts()
        return self._tabulate(("(Intercept)", *self.names), np.array(amounts), estimates)

    def glance(self) -> pd.DataFrame:
        deviance = self.problem.null_deviance() * self.total_weight
        row = {"nulldev": deviance, "npasses": self._fitted.steps, "nobs": self.n_rows}
        return pd.DataFrame([row])

    def importance(self) -> "pd.Series[float]":
        return pd.Series(abs(self._fitted.slopes[0]).max(axis=0), index=list(self.names))

    def importance_signs(self) -> "pd.Series[float] | None":
        return None if self.outputs else pd.Series(self._fitted.slopes[0, 0], list(self.names))

    def plots(self) -> Mapping[str, Callable[..., Plot]]:
        return {"path": self.plot_path}

    def plot_path(
        self,
        *,
        xvar: str = "lambda",
        min_penalty: float = 0,
        best_penalty: float | None = None,
        top_n: int = 3,
    ) -> Plot:
        least, top_n = check_number("min_penalty", min_penalty, 0), check_whole("top_n", top_n, 0)
        best = (self.engine.penalty or 0) if best_penalty is None else best_penalty
        marked, path = check_number("best_penalty", best, 0), self.path
        slopes, shown = path.coefficients.slopes, path.penalties >= least
        places = {"lambda": None, "norm": abs(slopes).sum(axis=(1, 2)), "dev": path.explained}
        table = self._tabulate(self.names, path.penalties[shown], slopes[shown])
        if (along := places[check_choice("xvar", xvar, places)]) is not None:
            table[xvar] = along[shown].repeat(slopes[0].size)
        return plot_coefficient_paths(
            table, min(top_n, MOST_KEYS), marked * (marked >= least), xvar
        )

    def describe(self) -> str:
        (penalty,) = self._amounts(None)
        used = np.count_nonzero(self._fitted.slopes[0].any(axis=0))
        blocks = [
            f"{self.kind} at penalty {number_text(penalty, 4)}, "
            f"using {used:,} of {count_noun(len(self.names), 'predictor')}"
        ]
        terms = np.array(["(Intercept)", *self.names])
        for output, row in enumerate(self._fitted.with_intercepts()[0]):
            whose = f" for {self.outputs[output]}" if self.outputs else ""
            numbers = format_named_numbers(terms[row != 0].tolist(), row[row != 0]) or "none"
            blocks.append(f"Coefficients{whose} that are not zero:\n{numbers}")
        return "\n\n".join(blocks)
