"""What a fitted additive model predicts, reports and draws."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_flag
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import align_numbers, number_text
from pytidycv.engines.additive.columns import AdditiveColumns
from pytidycv.engines.additive.penalised import PenalisedFit
from pytidycv.engines.additive.significance import random_effect_test, wald_test
from pytidycv.engines.base import Model
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.likelihoods import Family
from pytidycv.engines.linear.glm_model import predictions_of
from pytidycv.engines.linear.inference import likelihood_columns, wald_bounds, wald_columns
from pytidycv.engines.linear.regression import USE_CONF_INT
from pytidycv.engines.linear.summary import ModelSummary, format_coefficients, tabulate_coefficients
from pytidycv.engines.printing import format_p_values, format_starred_table
from pytidycv.plots.smooths import plot_smooth_curves
from pytidycv.plots.style import Plot

_CURVE_POINTS = 200


@frozen
class GoodnessOfFit:
    """What the measures of fit need of the training rows, which a model does not keep."""

    n_rows: int
    null_deviance: float
    log_likelihood: float
    # The variance of the weighted residuals, as a share of that about the mean.
    unexplained: float


@frozen(eq=False)
class AdditiveModel(Model):
    formula: str
    columns: AdditiveColumns
    family: Family
    classes: PresentClasses | None
    # In the columns that the search worked with: `columns` times `change`.
    fit: PenalisedFit
    change: Floats
    # The position in `columns` of each of those; the others are aliased.
    kept: Ints
    criterion: str
    score: float
    goodness: GoodnessOfFit

    @property
    def residual_df(self) -> float:
        return self.goodness.n_rows - self.fit.edf

    @property
    def scale(self) -> float:
        if not self.family.has_scale:
            return 1.0
        return self.fit.deviance / self.residual_df if self.residual_df > 1e-8 else math.nan

    @property
    def beta(self) -> Floats:
        return self.change @ self.fit.coefficients

    def _errors(self, combinations: Floats) -> Floats:
        """Give the Bayesian standard error of each row's combination of the search's columns."""
        variances = ((combinations @ self.fit.inverse) * combinations).sum(axis=1)
        errors: Floats = np.sqrt(self.scale * variances.clip(0))
        return errors

    def _linear(self, x: Floats, design: Design) -> Floats:
        return x @ self.beta + (0 if design.offset is None else design.offset)

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        linear = self._linear(self.columns.matrix(design), design)
        return predictions_of(self.family.mean(linear), self.classes)

    def interval(self, design: Design, level: float, *, prediction: bool) -> tuple[Floats, Floats]:
        if prediction:
            raise self._lacks("prediction intervals", USE_CONF_INT)
        x = self.columns.matrix(design)
        centre, errors = self._linear(x, design), self._errors(x @ self.change)
        # parsnip takes the t quantile, even where the scale is known.
        low, high = map(self.family.mean, wald_bounds(centre, errors, self.residual_df, level))
        return (low, high) if self.classes is None else self.classes.bounds_of_two(low, high)

    def _term_sums(self, matrix: Floats) -> list[float]:
        """Sum, over each smooth, the diagonal of a map from coefficients to coefficients."""
        diagonal = np.zeros(self.columns.width)
        diagonal[self.kept] = matrix.diagonal()
        return [float(diagonal[block].sum()) for _, block in self.columns.blocks()]

    def _edfs(self) -> list[float]:
        return self._term_sums(self.fit.shrinking)

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        if conf_level is not None:
            warn(
                "`conf_int` has no effect, because a smooth term is a curve and not one number. "
                "Use autoplot() to see each curve in its confidence band."
            )
        fit, shrinking, rows = self.fit, self.fit.shrinking, []
        df = self.residual_df if self.family.has_scale else None
        ranks = self._term_sums(2 * shrinking - shrinking @ shrinking)
        undo, covariance = np.linalg.pinv(self.change), np.nan_to_num(self.scale) * fit.inverse
        n_penalised = self._term_sums(np.diag(fit.penalties.any(axis=0)))
        for place, (basis, block) in enumerate(self.columns.blocks()):
            change, beta = self.change[block], self.beta[block]
            own = change @ covariance @ change.T
            if n_penalised[place] == len(beta):
                sampling = change @ shrinking @ covariance @ change.T
                statistic, rank, p = random_effect_test(beta, own, sampling, df)
            else:
                # Rounding must not take the rank of an unpenalised term below a whole number.
                rank = round(ranks[place], 9)
                gram = undo[:, block].T @ fit.information @ undo[:, block]
                statistic, p = wald_test(beta, own, gram, rank, df)
            statistic /= 1 if df is None else max(rank, 1)
            rows.append((basis.label, self._edfs()[place], rank, statistic, p))
        return pd.DataFrame(rows, columns=["term", "edf", "ref.df", "statistic", "p.value"])

    def _map_to_terms(self) -> Floats:
        """Give the map to the coefficients of the columns as the user wrote them."""
        change, shift = self.change.copy(), self.columns.shift
        change[:1] -= shift @ change[: len(shift)]
        return change

    def coefficients(self, submodel: Any = None) -> "pd.Series[float]":
        names = list(self.columns.names)
        for basis, block in self.columns.blocks():
            names += [f"{basis.label}.{number + 1}" for number in range(block.stop - block.start)]
        values = self._map_to_terms() @ self.fit.coefficients
        return pd.Series(values, pd.Index(names, name="term"), name="estimate")

    def glance(self) -> pd.DataFrame:
        n, parameters = self.goodness.n_rows, self.fit.edf + self.family.has_scale
        row = {
            "df": self.fit.edf,
            **likelihood_columns(self.goodness.log_likelihood, parameters, n),
            "deviance": self.fit.deviance,
            "df.residual": self.residual_df,
            "nobs": n,
            "adj.r.squared": self._adjusted_r_squared(),
            "npar": self.columns.width,
        }
        return pd.DataFrame([row])

    def _adjusted_r_squared(self) -> float:
        if self.residual_df <= 1e-8:
            return math.nan
        return 1 - self.goodness.unexplained * (self.goodness.n_rows - 1) / self.residual_df

    def _heading(self) -> str:
        family = self.family
        return f"Family: {family.name}\nLink function: {family.link}\n\nFormula:\n{self.formula}"

    def describe(self) -> str:
        edfs = align_numbers(np.round(self._edfs(), 4), 3)
        total = number_text(round(self.fit.edf, 2), 7)
        freedom = (
            f"Estimated degrees of freedom:\n{' '.join(edfs)}  total = {total}"
            if edfs
            else f"Total model degrees of freedom {total}"
        )
        score = number_text(self.score, 7)
        return f"{self._heading()}\n\n{freedom}\n\n{self.criterion} score: {score}"

    def _parametric_table(self) -> pd.DataFrame:
        positions = self.kept[self.kept < len(self.columns.names)]
        combinations = self._map_to_terms()[positions]
        df = self.residual_df if self.family.has_scale else math.inf
        tests = wald_columns(combinations @ self.fit.coefficients, self._errors(combinations), df)
        return tabulate_coefficients(tests, [self.columns.names[at] for at in positions], df)

    def summary(self, call: str) -> ModelSummary:
        table, smooths = self._parametric_table(), self.tidy(None)
        blocks = [self._heading(), f"Parametric coefficients:\n{format_coefficients(table)}"]
        if len(smooths):
            edf, rank, statistic, p = smooths.iloc[:, 1:].to_numpy(float).T
            cells = {
                "edf": align_numbers(edf.round(3)),
                "Ref.df": align_numbers(rank.round(3)),
                "F" if self.family.has_scale else "Chi.sq": align_numbers(statistic.round(3)),
                "p-value": format_p_values(p, 3),
            }
            lines = format_starred_table(list(smooths["term"]), cells, p)
            blocks.append(f"Approximate significance of smooth terms:\n{lines}")
        title = "-REML" if self.criterion == "REML" else self.criterion
        null, adjusted = self.goodness.null_deviance, self._adjusted_r_squared()
        explained = 1 - self.fit.deviance / null if null else math.nan
        blocks.append(
            f"R-sq.(adj) = {adjusted:6.3g}   Deviance explained = {100 * explained:.3g}%\n"
            f"{title} = {self.score:.5g}  Scale est. = {self.scale:<8.5g}  "
            f"n = {self.goodness.n_rows}"
        )
        text = "\n\n".join(blocks)
        return ModelSummary(table, text, self.scale, math.nan, adjusted, math.sqrt(self.scale))

    def plots(self) -> Mapping[str, Callable[..., Any]]:
        return {"smooths": self._plot_smooths}

    def _plot_smooths(self, se: bool = True, rug: bool = True) -> Plot:
        if not self.columns.bases:
            raise ArgumentError("There is no smooth to draw. Write a term such as s(x).")
        curves, marks = [], []
        edfs = self._edfs()
        for (basis, block), edf in zip(self.columns.blocks(), edfs, strict=True):
            term = f"s({basis.term.variable}, {edf:.2f})"
            x = np.linspace(basis.rug[0], basis.rug[-1], _CURVE_POINTS)
            combinations = basis.at(x) @ self.change[block]
            effect, error = combinations @ self.fit.coefficients, self._errors(combinations)
            curves.append(pd.DataFrame({"term": term, "x": x, "effect": effect, "std_err": error}))
            marks.append(pd.DataFrame({"term": term, "x": basis.rug}))
        return plot_smooth_curves(
            pd.concat(curves, ignore_index=True),
            pd.concat(marks, ignore_index=True) if check_flag("rug", rug) else None,
            2 * check_flag("se", se),
            "Effect" if self.classes is None else f"Log odds of {self.classes.names[1]}",
        )
