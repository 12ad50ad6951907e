"""Steps that change the levels of text and categories."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import evolve

from pytidycv.core.checks import check_number, check_type, public, refuse
from pytidycv.core.column import Column, level_name
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError
from pytidycv.core.wording import offer_nearest
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.arguments import argument, check_text
from pytidycv.recipes.inputs import count_levels, empty_like, extend_levels, factor_of, with_codes
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import (
    Change,
    LearnedStep,
    Step,
    TrainingRows,
    add_built_in,
    in_place,
    tidy_by_term,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _add_level(name: str, form: Column, level: str, argument: str) -> Column:
    if level in form.levels:
        raise DataError(
            f'Column `{name}` has the level "{level}" already. Give the new level another name, '
            f"with the argument `{argument}`."
        )
    labels = form.labels and (*form.labels, level)
    return evolve(form, levels=(*form.levels, level), labels=labels)


def _keep_levels(form: Column, codes: Sequence[int]) -> Column:
    """Return an unordered form with some of the levels."""
    labels = form.labels and tuple(form.labels[code] for code in codes)
    return evolve(form, levels=tuple(form.levels[x] for x in codes), labels=labels, ordered=False)


def _others_to_last(form: Column, column: Column) -> list[Column]:
    codes, others = column.recode(form.levels)
    if others is not None:
        codes = np.where(others, len(form.levels) - 1, codes)
    return [with_codes(form, codes)]


def _missing_to(code: int, form: Column, column: Column) -> list[Column]:
    column = extend_levels(form, column)
    return [with_codes(column, np.where(column.values < 0, np.int32(code), column.values))]


def fill_missing_level(name: str, form: Column, code: int) -> Change:
    """Return the change that gives the missing values of a column one of its levels."""
    return in_place(name, partial(_missing_to, code, form))


def _reorder(form: Column, column: Column) -> list[Column]:
    return [extend_levels(form, column)]


class _Relevelling(Step):
    accepts, tidy_columns, invariance = "categories", ("value",), Invariance.ROWS

    @abstractmethod
    def relevel(self, name: str, form: Column) -> Change: ...

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = [self.relevel(x, empty_like(factor_of(x, data.columns[x]))) for x in names]
        return LearnedStep(names, changes)


class _AddingLevel(_Relevelling):
    new_level: str = argument(check_text)

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {"value": self.new_level}


class Novel(_AddingLevel):
    name, title = "novel", "Novel factor level assignment for"

    def relevel(self, name: str, form: Column) -> Change:
        form = _add_level(name, form, self.new_level, "new_level")
        return in_place(name, partial(_others_to_last, form))


class Unknown(_AddingLevel):
    name, title = "unknown", "Unknown factor level assignment for"

    def relevel(self, name: str, form: Column) -> Change:
        form = _add_level(name, form, self.new_level, "new_level")
        return fill_missing_level(name, form, len(form.levels) - 1)


class Relevel(_Relevelling):
    name, title = "relevel", "Re-order factor level to ref_level for"

    ref_level: Any = argument(check_type, str | int | float, "the name of a level")

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {"value": self.ref_level}

    def relevel(self, name: str, form: Column) -> Change:
        level = level_name(self.ref_level)
        if form.ordered:
            raise DataError(
                f"Column `{name}` is ordered, so it has no reference level. Convert it with "
                f'data["{name}"].cat.as_unordered().'
            )
        if level not in form.levels:
            raise DataError(
                f'Column `{name}` has no level "{level}".{offer_nearest(level, form.levels)}'
            )
        first = form.levels.index(level)
        form = _keep_levels(form, sorted(range(len(form.levels)), key=lambda code: code != first))
        return in_place(name, partial(_reorder, form))


def _check_threshold(name: str, value: object) -> None:
    if (number := check_number(name, value, 0)) > 1 and not number.is_integer():
        refuse(name, "a proportion below 1, or a whole number of rows", value)


class PoolLevels(Step):
    name, title, accepts = "other", "Collapsing factor levels for", "categories"
    tidy_columns = ("retained",)

    threshold: float = argument(_check_threshold, parameter=dials.threshold((0, 0.1)))
    other: str = argument(check_text)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes, retained = [], {}
        for name in names:
            factor = factor_of(name, data.columns[name])
            counts = count_levels(name, factor, data.weights)
            sizes = counts / counts.sum() if self.threshold < 1 else counts
            common = np.flatnonzero(sizes >= self.threshold).tolist() or [int(counts.argmax())]
            kept = _keep_levels(empty_like(factor), common)
            retained[name] = kept.levels
            if len(kept.levels) < len(factor.levels):
                pooled = _add_level(name, kept, self.other, "other")
                changes.append(in_place(name, partial(_others_to_last, pooled)))
        return LearnedStep(names, changes, tidy=tidy_by_term("retained", retained))


@public
def step_other(
    self: "Recipe",
    *selectors: Selection,
    threshold: float = 0.05,
    other: str = "other",
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Pool rare levels into one. If any are pooled, new levels join them.

    Parameters
    ----------
    threshold
        The share of the training rows that a level needs to stay; from 1 up, their number.
    other
        The name of the pool.

    Examples
    --------
    >>> rec = recipe("wage ~ maritl", load_dataset("Wage")).step_other("maritl", threshold=0.1)
    >>> list(rec.prep().juice().maritl.cat.categories)
    ['1. Never Married', '2. Married', 'other']
    """
    return add_built_in(PoolLevels, **locals())


@public
def step_novel(
    self: "Recipe",
    *selectors: Selection,
    new_level: str = "new",
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Add a level that takes whatever levels training did not see.

    Examples
    --------
    >>> rec = recipe("~ g", pd.DataFrame({"g": ["a", "b"]})).step_novel("g").prep()
    >>> rec.bake(pd.DataFrame({"g": ["b", "z"]})).g.tolist()
    ['b', 'new']
    """
    return add_built_in(Novel, **locals())


@public
def step_unknown(
    self: "Recipe",
    *selectors: Selection,
    new_level: str = "unknown",
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Give missing values a level of their own.

    Examples
    --------
    >>> recipe("~ g", pd.DataFrame({"g": ["a", None]})).step_unknown("g").prep().juice().g.tolist()
    ['a', 'unknown']
    """
    return add_built_in(Unknown, **locals())


@public
def step_relevel(
    self: "Recipe",
    *selectors: Selection,
    ref_level: str | float,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Move a level to the front, so that `step_dummy` takes it as the reference.

    Examples
    --------
    >>> rec = recipe("~ ShelveLoc", load_dataset("Carseats"))
    >>> rec = rec.step_relevel("ShelveLoc", ref_level="Good").step_dummy("ShelveLoc")
    >>> list(rec.prep().juice())
    ['ShelveLoc_Bad', 'ShelveLoc_Medium']
    """
    return add_built_in(Relevel, **locals())
