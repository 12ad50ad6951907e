"""The step that multiplies columns."""

import itertools
import math
from collections.abc import Sequence, Set
from functools import partial
from typing import TYPE_CHECKING

from attrs import field

from pytidycv.core.checks import check_type, public
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import warn
from pytidycv.core.matrix import Matrix, Part, check_dummies, check_size
from pytidycv.formula.contrasts import factor_part, find_fully_coded
from pytidycv.recipes.arguments import argument, check_text
from pytidycv.recipes.inputs import as_doubles, check_kinds, empty_like, factor_of
from pytidycv.recipes.selection import Columns, Roles
from pytidycv.recipes.step import Change, DerivingStep, LearnedStep, TrainingRows, add_built_in
from pytidycv.recipes.terms import expand_interactions, list_named_columns

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# For a factor in a term: its levels, and whether each of them gets a column.
_Coding = tuple[Column, bool] | None


def _code_factor(coding: _Coding, column: Column) -> tuple[Part, tuple[str, ...]]:
    if coding is None:
        return column.values, ("",)
    form, full = coding
    codes = (column if column.is_nominal else column.as_factor()).recode(form.levels)[0]
    return factor_part(codes, form.levels, ordered=form.ordered, full=full)


def _multiply_columns(codings: Sequence[_Coding], *columns: Column) -> list[Column]:
    parts = tuple(_code_factor(*pair)[0] for pair in zip(codings, columns, strict=True))
    return as_doubles(Matrix((parts,), len(columns[0])).dense().T)


def _read_formula(terms: object) -> str:
    text = check_type("terms", terms, str, 'a formula, such as "~ a:b"')
    formula = text if "~" in text else f"~ {text}"
    list_named_columns(formula)
    return formula


class Interact(DerivingStep):
    name, title = "interact", "Interactions with"
    invariance = Invariance.ROWS

    formula: str = field(alias="terms", converter=_read_formula)
    sep: str = argument(check_text)

    def terms(self) -> list[str]:
        return [self.formula.partition("~")[2].strip()]

    def heading(self, learned: LearnedStep | None) -> tuple[str, Sequence[str]]:
        return self.title, self.terms() if learned is None else learned.tidy["terms"]

    def named_columns(self) -> Set[str]:
        return set(list_named_columns(self.formula))

    def original_columns(self, columns: Columns, roles: Roles) -> Sequence[str]:
        return self.list_drops(list(columns))

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        terms = expand_interactions(self.formula, data.columns, data.roles)
        if not terms:
            warn(
                f'{self.call} found no interaction in "{self.formula}". Join columns with `:`, '
                "and check that each selector picks some."
            )
        used = tuple(dict.fromkeys(itertools.chain(*terms)))
        factors = {}
        check_kinds(used, data.columns, "values")
        for name in used:
            column = data.columns[name]
            if column.is_nominal or column.kind == "logical":
                factors[name] = empty_like(factor_of(name, column))
        changes, width = [], 0
        for term in terms:
            changes.append(self._multiply(term, factors, data.n_rows, width))
            width += len(changes[-1].writes)
        tidy = {"terms": [":".join(term) for term in terms]}
        return LearnedStep(used, changes, self.list_drops(used), tidy)

    def _multiply(
        self, term: tuple[str, ...], factors: Columns, n_rows: int, n_others: int
    ) -> Change:
        # Factors are coded as in a model that has the main effects too.
        full = find_fully_coded([*((name,) for name in term), term], factors, intercept=True)
        codings = [(factors[x], (len(term), x) in full) if x in factors else None for x in term]
        labels = [
            [name + suffix for suffix in _code_factor(coding, coding[0])[1]] if coding else [name]
            for name, coding in zip(term, codings, strict=True)
        ]
        check = check_dummies if any(x is not None for x in codings) else check_size
        check(n_rows, n_others + math.prod(map(len, labels)), "Ask for fewer interactions.")
        writes = tuple(self.sep.join(each[::-1]) for each in itertools.product(*labels[::-1]))
        knows = {x: factors[x].levels for x in term if x in factors}
        return Change(term, writes, partial(_multiply_columns, codings), knows)


@public
def step_interact(
    self: "Recipe",
    terms: str,
    *,
    role: str = "predictor",
    sep: str = "_x_",
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Add the products of columns. Put it after `step_dummy`.

    Parameters
    ----------
    terms
        A formula with no left side, whose terms are columns or selectors: "~ a:b",
        "~ (a + b + c)^2" or '~ a:starts_with("g_")'.
    sep
        What joins the names in a product's name.

    Examples
    --------
    >>> rec = recipe("mpg ~ weight + year", load_dataset("Auto")).step_interact("~ weight:year")
    >>> list(rec.prep().juice())
    ['weight', 'year', 'mpg', 'weight_x_year']
    """
    return add_built_in(Interact, **locals())
