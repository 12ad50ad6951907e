"""The step that turns text and categories into numbers."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import (
    as_tuple,
    check_choice,
    check_flag,
    check_keywords,
    check_type,
    public,
    refuse,
)
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.matrix import Contrasts, Matrix, Part
from pytidycv.core.wording import number_names
from pytidycv.formula.contrasts import factor_part
from pytidycv.formula.syntax import quote_name
from pytidycv.recipes.arguments import argument, check_function
from pytidycv.recipes.inputs import as_doubles, factor_of, refuse_many_levels, refuse_single_level
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import (
    Change,
    DerivingStep,
    LearnedStep,
    TrainingRows,
    add_built_in,
    tidy_by_term,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_Naming = Callable[[str, Sequence[str], bool], Sequence[str]]
_CONTRASTS = ("contr.treatment", "contr.poly", "contr.sum", "contr.helmert")


def _is_name_part(character: str) -> bool:
    # Marks are the vowels of many scripts.
    category = unicodedata.category(character)
    return category[0] in "LM" or category in ("Nd", "Nl") or character in "._"


@functools.lru_cache(maxsize=4096)
def _make_name(level: str) -> str:
    """Make a level into a name, as R's `make.names` does."""
    starts_well = level[:1].isalpha() or re.match(r"\.(?!\d)", level)
    name = "".join(x if _is_name_part(x) else "." for x in (level if starts_well else f"X{level}"))
    return f"{name}." if name.isascii() and quote_name(name) != name else name


def _dummy_names(name: str, levels: Sequence[str], ordinal: bool) -> list[str]:
    if ordinal:
        return list(number_names(f"{name}_", len(levels)))
    # Levels such as "A+" and "A-", for which R has one name, keep their own spelling.
    counts = Counter(map(_make_name, levels))
    return [f"{name}_{_make_name(x) if counts[_make_name(x)] == 1 else x}" for x in levels]


def _make_part(contrast: str, codes: Ints, levels: Sequence[str]) -> Part:
    count = len(levels)
    if contrast == "contr.sum":
        return Contrasts(codes, np.vstack([np.eye(count - 1), -np.ones(count - 1)]))
    if contrast == "contr.helmert":
        ranks = np.arange(1.0, count)
        return Contrasts(codes, np.eye(count, count - 1, -1) * ranks - np.tri(count - 1, count).T)
    ordered, full = contrast == "contr.poly", contrast == "one_hot"
    return factor_part(codes, levels, ordered=ordered, full=full)[0]


def _make_dummies(contrast: str, levels: tuple[str, ...], column: Column) -> list[Column]:
    part = _make_part(contrast, column.recode(levels)[0], levels)
    return as_doubles(Matrix(((part,),), len(column)).dense().T)


def _read_contrasts(contrasts: Any) -> dict[str, str]:
    if isinstance(contrasts, str):
        contrasts = {"unordered": contrasts, "ordered": contrasts}
    given = check_type("contrasts", contrasts or {}, dict, "a name or a dict")
    check_keywords("`contrasts`", given, ("unordered", "ordered"))
    chosen = {"unordered": "contr.treatment", "ordered": "contr.poly"} | given
    return {kind: check_choice("contrasts", name, _CONTRASTS) for kind, name in chosen.items()}


class Dummy(DerivingStep):
    name, title, accepts, tidy_columns = "dummy", "Dummy variables from", "categories", ("columns",)
    invariance = Invariance.ROWS

    one_hot: bool = argument(check_flag)
    contrasts: Mapping[str, str] = argument(converter=_read_contrasts)
    naming: _Naming | None = argument(check_function, optional=True)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        factors = {name: factor_of(name, data.columns[name]) for name in names}
        refuse_single_level(factors)
        refuse_many_levels(factors, data.n_rows)
        changes, made, coded = [], [], {}
        for name, factor in factors.items():
            levels = factor.levels
            coded[name] = kept = levels if self.one_hot else levels[1:]
            writes = as_tuple((self.naming or _dummy_names)(name, kept, factor.ordered))
            if len(writes) != len(kept) or not all(isinstance(x, str) for x in writes):
                refuse("naming", "a function that returns a string for each level", writes)
            contrast = self.contrasts["ordered" if factor.ordered else "unordered"]
            make = partial(_make_dummies, "one_hot" if self.one_hot else contrast, levels)
            changes.append(Change((name,), writes, make, {name: levels}))
            made.append(make(factor))
        tidy = tidy_by_term("columns", coded)
        return LearnedStep(names, changes, self.list_drops(names), tidy, made=made)


@public
def step_dummy(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    one_hot: bool = False,
    contrasts: str | Mapping[str, str] | None = None,
    naming: _Naming | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace text and categories by a 0/1 column for each level but the first.

    An ordered category gets polynomial contrasts. A missing value, or a level that training never
    saw, is missing in all of the new columns: see `step_unknown` and `step_novel`.

    Parameters
    ----------
    one_hot
        Whether to make a column for the first level too.
    contrasts
        "contr.treatment", "contr.poly", "contr.sum" or "contr.helmert"; or a dict that gives
        one for "unordered" or "ordered" columns.
    naming
        A function of the column's name, its coded levels and whether it is ordered, that
        returns the new names.

    Examples
    --------
    >>> list(recipe("~ Species", load_dataset("iris")).step_dummy("Species").prep().juice())
    ['Species_versicolor', 'Species_virginica']
    """
    return add_built_in(Dummy, **locals())
