"""R's `anova`: what each term adds to a model, or each model to the one before."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.classic.inference import find_regression, find_term_columns
from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, public
from pytidycv.core.display import printable
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.wording import align_numbers, list_items
from pytidycv.engines.linear.irls import irls, null_deviance
from pytidycv.engines.linear.lm import LeastSquaresModel
from pytidycv.engines.linear.regression import RegressionModel
from pytidycv.engines.printing import format_p_values, format_starred_table, round_to_largest
from pytidycv.fitting.model_fit import find_fit

_TIDY_NAMES = {
    "Df": "df",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "Res.Df": "df.residual",
    "Resid. Df": "df.residual",
    "RSS": "rss",
    "Resid. Dev": "residual.deviance",
    "Deviance": "deviance",
    "F": "statistic",
    "F value": "statistic",
    "Pr(>F)": "p.value",
    "Pr(>Chi)": "p.value",
}


@frozen(eq=False, repr=False)
class Anova(PublicObject):
    """What `anova` returns. It prints as R's does."""

    _heading: str
    _table: pd.DataFrame
    # For each row, a term or a model's formula.
    _terms: Sequence[str]

    @property
    def table(self) -> pd.DataFrame:
        """The numbers, under R's headers."""
        return self._table.copy()

    @public
    def tidy(self) -> pd.DataFrame:
        """Give the table under broom's headers."""
        table = self._table.rename(columns=_TIDY_NAMES).reset_index(drop=True)
        table.insert(0, "term", list(self._terms))
        return table

    def __repr__(self) -> str:
        columns, p = {}, None
        for header in self._table.columns:
            values = self._table[header].to_numpy(float)
            if _TIDY_NAMES[header] == "p.value":
                texts, p = format_p_values(values, 4), values
            elif _TIDY_NAMES[header] == "statistic":
                texts = align_numbers(values.round(4), 5)
            else:
                texts = align_numbers(round_to_largest(values, 5), 5)
            columns[header] = np.where(np.isnan(values), "", texts).tolist()
        rows = list(map(str, self._table.index))
        return printable(f"{self._heading}\n{format_starred_table(rows, columns, p)}")


@public
def anova(object: Any, *others: Any, test: str | None = None) -> Anova:
    """Test the terms of one fit, each after those before it; or each of several nested fits.

    Parameters
    ----------
    object, *others
        Models fitted by "lm" or "glm". Several must share their outcome, rows and family.
    test
        "F" or "Chisq" (also "LRT"). By default "Chisq" for the binomial and Poisson families,
        whose dispersion is known, and otherwise "F".

    Returns
    -------
    A printout like R's. `.table` has its numbers, and `tidy` gives them under broom's names.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> anova(lm("mpg ~ year", auto), lm("mpg ~ poly(year, 2)", auto)).table["Res.Df"].tolist()
    [390, 389]
    """
    models = [find_regression(each, "anova") for each in (object, *others)]
    first = models[0]
    default = "F" if first.family.estimates_dispersion else "Chisq"
    test = default if test is None else check_choice("test", test, ("F", "Chisq", "LRT"))
    if test == "F" and default != "F":
        warn(
            f"An F test does not suit the {first.family.name} family, whose dispersion is known "
            'and not estimated. Use test="Chisq".'
        )
    if others:
        formulas = [find_fit(x, "object")._plan.preprocessor.outline() for x in (object, *others)]
        return _compare_models(models, formulas, test)
    if isinstance(first, LeastSquaresModel):
        return _analyse_variance(first, test)
    return _analyse_deviance(first, test)


def _analyse_variance(model: RegressionModel, test: str) -> Anova:
    effects, kept = model.solution.effects(), model.solution.kept
    terms = {label: np.intersect1d(each, kept) for label, each in find_term_columns(model).items()}
    terms = {label: columns for label, columns in terms.items() if len(columns)}
    df = np.array([*map(len, terms.values()), model.residual_df])
    squares = np.array([*(effects[each] @ effects[each] for each in terms.values()), np.nan])
    tests = _test_gains(squares, df, model, test, "F value")
    squares[-1] = model.deviance
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / np.where(df, df, np.nan), **tests}
    labels = [*terms, "Residuals"]
    heading = f"Analysis of Variance Table\n\nResponse: {model.training.design.outcome_name}"
    return Anova(heading, pd.DataFrame(columns, labels), labels)


def _analyse_deviance(model: RegressionModel, test: str) -> Anova:
    problem, terms = model.problem, find_term_columns(model)
    widths = [each.stop - problem.intercept for each in terms.values()]
    fits = [irls(evolve(problem, x=problem.x.compact(width))) for width in widths[:-1]]
    count = len(terms) + 1
    ranks = [problem.intercept, *(len(fit.solution.kept) for fit in fits), model.rank][:count]
    left = np.array([null_deviance(problem), *(fit.deviance for fit in fits), model.deviance])
    residual_df, left = model.n_rows - np.array(ranks, dtype=int), left[:count]
    df, gains = _take_differences(residual_df), _take_differences(left).clip(0)
    columns = {"Df": df, "Deviance": gains, "Resid. Df": residual_df, "Resid. Dev": left}
    heading = (
        f"Analysis of Deviance Table\n\nModel: {model.family.name}, link: {model.family.link}\n\n"
        f"Response: {model.training.design.outcome_name}\n\n"
        "Terms added sequentially (first to last)\n"
    )
    labels = ["NULL", *terms]
    table = pd.DataFrame(columns | _test_gains(gains, df, model, test), labels)
    return Anova(heading, table, labels)


def _compare_models(models: list[RegressionModel], formulas: list[str], test: str) -> Anova:
    _check_comparable(models)
    residual_df = np.array([model.residual_df for model in models])
    left = np.array([model.deviance for model in models])
    df, gains = _take_differences(residual_df), _take_differences(left)
    title, headers = "Deviance", ("Resid. Df", "Resid. Dev", "Df", "Deviance")
    if isinstance(models[0], LeastSquaresModel):
        title, headers = "Variance", ("Res.Df", "RSS", "Df", "Sum of Sq")
    columns = dict(zip(headers, (residual_df, left, df, gains), strict=True))
    columns |= _test_gains(gains, df, models[residual_df.argmin()], test)
    lines = [f"Model {number}: {formula}" for number, formula in enumerate(formulas, 1)]
    heading = "\n".join([f"Analysis of {title} Table\n", *lines])
    return Anova(heading, pd.DataFrame(columns, range(1, len(models) + 1)), formulas)


def _check_comparable(models: list[RegressionModel]) -> None:
    first = models[0]
    for model in models[1:]:
        if model.family != first.family:
            raise ArgumentError(
                f"anova() compares models of one family (got {first.family} and {model.family})."
            )
        if model.n_rows != first.n_rows:
            raise ArgumentError(
                f"anova() compares models of the same rows, but one was fitted to {first.n_rows:,} "
                f"and another to {model.n_rows:,}. If missing values are the cause, drop those "
                "rows from the data first."
            )
        if not np.array_equal(np.sort(model.problem.y), np.sort(first.problem.y)):
            names = dict.fromkeys(each.training.design.outcome_name for each in (first, model))
            raise ArgumentError(
                "anova() compares models of the same outcome in the same rows, but the values of "
                f"{list_items(names)} differ between them."
            )


def _take_differences(values: Any) -> Floats:
    return np.concatenate([[np.nan], -np.diff(values)])


@np.errstate(divide="ignore", invalid="ignore")
def _test_gains(
    gains: Floats, df: Any, largest: RegressionModel, test: str, header: str = "F"
) -> dict[str, Floats]:
    """Test gains in deviance, with the dispersion of the largest model."""
    from scipy import special

    scaled = gains * np.sign(df) / largest.dispersion
    scaled[(df == 0) | (scaled < 0)] = np.nan
    p = special.chdtrc(abs(df), scaled)
    if test != "F":
        return {"Pr(>Chi)": p}
    statistic = scaled / abs(df)
    if math.isfinite(largest.test_df):
        p = special.fdtrc(abs(df), largest.test_df, statistic)
    return {header: statistic, "Pr(>F)": p}
