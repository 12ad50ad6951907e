"""The step that fills missing numbers by regression on other columns."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import public
from pytidycv.core.column import Column
from pytidycv.core.constant import constant_columns
from pytidycv.core.errors import DataError, warn
from pytidycv.core.matrix import Indicators, Matrix, Part, width_of
from pytidycv.core.wording import count_noun
from pytidycv.recipes.inputs import (
    empty_like,
    imputed_values,
    mark_missing,
    read_values,
    refuse_many_levels,
    replace_values,
)
from pytidycv.recipes.selection import Columns, Selection
from pytidycv.recipes.statistics import independent_columns
from pytidycv.recipes.step import Change, LearnedStep, TrainingRows, add_built_in
from pytidycv.recipes.steps.impute import ImputeFromOthers

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _code_column(form: Column, column: Column) -> Part:
    """Give numbers as they are, and dummies for a category. A new level is missing."""
    if not form.is_nominal:
        return column.values
    return Indicators(column.recode(form.levels)[0], len(form.levels), 1)


def _make_design(forms: Columns, columns: Columns) -> Floats:
    """Return a fresh array, shaped (rows, columns)."""
    terms = tuple((_code_column(form, columns[name]),) for name, form in forms.items())
    return Matrix(terms, len(columns[next(iter(forms))])).dense()


@frozen(eq=False)
class _CompleteRows:
    """What least squares needs of the rows in which some columns all have a value."""

    forms: Columns
    # For each column of their design: the column that it comes from, and its mean.
    sources: Any
    means: Floats
    # The triangle of the QR decomposition of the centred design.
    triangle: Floats

    @classmethod
    def of(cls, columns: Columns, weights: Floats | None, target: str) -> "_CompleteRows":
        weights = np.ones(len(columns[target])) if weights is None else weights
        incomplete = np.logical_or.reduce([mark_missing(column) for column in columns.values()])
        rows = np.flatnonzero(~incomplete & (weights > 0))
        if not len(rows):
            raise DataError(
                f"No training row has a value for `{target}` and for every column that it is "
                "filled from. Name fewer columns in `impute_with`, or use step_impute_knn()."
            )
        kept = {name: column.take(rows) for name, column in columns.items()}
        forms = {
            name: empty_like(x.keep_observed() if x.is_nominal else x) for name, x in kept.items()
        }
        widths = [width_of(_code_column(form, form)) for form in forms.values()]
        refuse_many_levels(forms, len(rows))
        design, weights = _make_design(forms, kept), weights[rows]
        means, constant = weights @ design / weights.sum(), constant_columns(design)
        design -= means
        design[:, constant] = 0
        design *= np.sqrt(weights)[:, None]
        triangle = np.asarray(np.linalg.qr(design, mode="r"))
        return cls(forms, np.repeat(list(forms), widths), means, triangle)

    def regress(self, target: str) -> "_Regression":
        is_target = self.sources == target
        x, y = self.triangle[:, ~is_target], self.triangle[:, is_target][:, 0]
        used, slopes = independent_columns(x), np.zeros(x.shape[1])
        sizes = np.linalg.norm(x[:, used], axis=0)
        slopes[used] = np.linalg.lstsq(x[:, used] / sizes, y, rcond=None)[0] / sizes
        forms = {name: form for name, form in self.forms.items() if name != target}
        return _Regression(forms, self.means[~is_target], slopes, self.means[is_target][0])


@frozen(eq=False)
class _Regression:
    forms: Columns
    means: Floats
    slopes: Floats
    target_mean: float

    def coefficients(self) -> "pd.Series[float]":
        terms = [
            name + level
            for name, form in self.forms.items()
            for level in (form.levels[1:] if form.is_nominal else [""])
        ]
        intercept = self.target_mean - self.means @ self.slopes
        return pd.Series([intercept, *self.slopes], ["(Intercept)", *terms])

    def fill(self, target: str, columns: Columns) -> Column:
        column = columns[target]
        if (missing := column.missing()) is None:
            return column
        rows = np.flatnonzero(missing)
        others = {name: columns[name].take(rows) for name in self.forms}
        predicted = (_make_design(self.forms, others) - self.means) @ self.slopes + self.target_mean
        if count := int(np.isnan(predicted).sum()):
            warn(
                f"step_impute_linear() left {count_noun(count, 'missing value')} in `{target}`, in "
                "rows where a column that it is filled from is missing too, or has a new level. "
                "Name fewer columns in `impute_with`, or add step_impute_mean() after it."
            )
        return replace_values(column, rows, imputed_values(column, predicted))


def _fill(models: Mapping[str, _Regression], reads: Sequence[str], *given: Column) -> list[Column]:
    columns = dict(zip(reads, given, strict=True))
    return [model.fill(target, columns) for target, model in models.items()]


class ImputeLinear(ImputeFromOthers):
    name, title = "impute_linear", "Linear regression imputation for"
    accepts, tidy_columns = "numbers", ("model",)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        helpers = self.impute_with.pick(data.columns, data.roles)
        columns = read_values([*names, *helpers], data.columns)
        # The targets that are among the helpers all have the same complete rows.
        models, shared = {}, None
        for name in names:
            if not set(helpers) - {name}:
                raise DataError(f"`impute_with` selects no other column to fill `{name}` from.")
            used = {each: columns[each] for each in [*helpers, name]}
            if name in helpers:
                rows = shared = shared or _CompleteRows.of(used, data.weights, name)
            else:
                rows = _CompleteRows.of(used, data.weights, name)
            models[name] = rows.regress(name)
        changes = []
        for group in self.split_outcomes(names, data):
            reads = tuple(dict.fromkeys([*group, *helpers]))
            changes.append(
                Change(reads, group, partial(_fill, {x: models[x] for x in group}, reads))
            )
        return LearnedStep(names, changes, tidy=models)

    def report(self, learned: LearnedStep, type: str) -> dict[str, Any]:
        return {"model": [model.coefficients() for model in learned.tidy.values()]}


@public
def step_impute_linear(
    self: "Recipe",
    *selectors: Selection,
    impute_with: "Selection | None" = None,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Fill missing numbers by a linear regression on other columns, fitted to complete rows.

    A value stays missing if one of those columns is missing in its row too.

    Parameters
    ----------
    impute_with
        The columns to regress on; by default, the other predictors.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [2.0, 4.0, None, 8.0], "z": [1, 2, 3, 4]})
    >>> recipe("~ .", data).step_impute_linear("x").prep().juice().x.round(6).tolist()
    [2.0, 4.0, 6.0, 8.0]
    """
    return add_built_in(ImputeLinear, **locals())
