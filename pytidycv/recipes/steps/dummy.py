"""The step that turns text and categories into numbers."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_choice, check_keywords, check_type, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import Contrasts, Matrix, Part, check_size
from pytidycv.core.wording import counted, numbered
from pytidycv.formula.contrasts import factor_part
from pytidycv.formula.syntax import quoted_name
from pytidycv.recipes.inputs import NOMINAL, as_doubles, factor_of
from pytidycv.recipes.selection import Selection, Sequenced
from pytidycv.recipes.step import FLAG, Change, Learnt, Replacing, Rule, Training

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_Naming = Callable[[str, Sequence[str], bool], Sequence[str]]
_CONTRASTS = ("contr.treatment", "contr.poly", "contr.sum", "contr.helmert")
_STARTS_A_NAME = re.compile(r"[^\W\d_]|\.(?!\d)")


@functools.lru_cache(maxsize=4096)
def _syntactic(level: str) -> str:
    """Make a level into a name, as R's `make.names` does."""
    name = re.sub(r"[^\w.]", ".", level if _STARTS_A_NAME.match(level) else f"X{level}")
    return name if quoted_name(name) == name else f"{name}."


def _dummy_names(name: str, levels: Sequence[str], ordinal: bool) -> list[str]:
    if ordinal:
        return [numbered(f"{name}_", number + 1, len(levels)) for number in range(len(levels))]
    return [f"{name}_{_syntactic(level)}" for level in levels]


def _part(contrast: str, codes: Ints, levels: Sequence[str]) -> Part:
    count = len(levels)
    if contrast == "contr.sum":
        return Contrasts(codes, np.vstack([np.eye(count - 1), -np.ones(count - 1)]))
    if contrast == "contr.helmert":
        ranks = np.arange(1.0, count)
        return Contrasts(codes, np.eye(count, count - 1, -1) * ranks - np.tri(count - 1, count).T)
    ordered, full = contrast == "contr.poly", contrast == "one_hot"
    return factor_part(codes, levels, ordered=ordered, full=full)[0]


def _coded(contrast: str, levels: tuple[str, ...], column: Column) -> list[Column]:
    part = _part(contrast, column.recoded(levels)[0], levels)
    return as_doubles(Matrix(((part,),), len(column)).dense().T)


def _by_kind(contrasts: Any) -> dict[str, str]:
    if isinstance(contrasts, str):
        contrasts = {"unordered": contrasts, "ordered": contrasts}
    given = check_type("contrasts", contrasts or {}, dict, "a name or a dict")
    check_keywords("`contrasts`", given, ("unordered", "ordered"))
    chosen = {"unordered": "contr.treatment", "ordered": "contr.poly"} | given
    return {kind: check_choice("contrasts", name, _CONTRASTS) for kind, name in chosen.items()}


def _check_function(name: str, value: object) -> None:
    if not callable(value):
        refuse(name, "a function", value)


@frozen(kw_only=True, eq=False)
class Dummy(Replacing):
    name, title, accepts, reports = "dummy", "Dummy variables from", NOMINAL, ("columns",)
    shareable = consumes = True

    one_hot: bool = field(validator=FLAG)
    contrasts: Mapping[str, str] = field(converter=_by_kind)
    naming: _Naming | None = field(validator=Rule(_check_function, optional=True))

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        changes, made = [], []
        terms: list[str] = []
        coded_levels: list[str] = []
        for name in names:
            factor = factor_of(name, data.columns[name])
            levels = factor.levels
            _check_levels(name, levels, data.n_rows, len(data.columns) + len(terms))
            kept = levels if self.one_hot else levels[1:]
            writes = tuple((self.naming or _dummy_names)(name, kept, factor.ordered))
            if len(writes) != len(kept):
                refuse("naming", "a function that returns a name for each level", writes)
            contrast = self.contrasts["ordered" if factor.ordered else "unordered"]
            make = partial(_coded, "one_hot" if self.one_hot else contrast, levels)
            changes.append(Change((name,), writes, make, {name: levels}))
            made.append(make(factor))
            terms += [name] * len(kept)
            coded_levels += kept
        found = {"terms": terms, "columns": coded_levels}
        return Learnt(names, changes, self.dropped(names), found, Invariance.ROWS, made=made)


def _check_levels(name: str, levels: Sequence[str], n_rows: int, n_others: int) -> None:
    if len(levels) < 2:
        raise DataError(
            f"Column `{name}` has {counted(len(levels), 'level')} in the training rows, and "
            "needs 2. Add step_zv(all_predictors()) before this step."
        )
    cause = (
        f"Column `{name}` has {len(levels):,} levels. Pool them with step_other(), or, if it is "
        f'an identifier, add update_role("{name}", new_role="id").'
    )
    check_size(n_rows, n_others + len(levels), cause)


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

    An ordered category gets polynomial contrasts. A gap, or a level that training never saw,
    is missing in all of the new columns: see `step_unknown` and `step_novel`.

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
    return self._with(
        Dummy(
            selectors=Sequenced.of(*selectors),
            role=role,
            one_hot=one_hot,
            contrasts=contrasts,
            naming=naming,
            keep_original_cols=keep_original_cols,
            skip=skip,
            id=id,
        )
    )
