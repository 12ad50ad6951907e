"""The formulas of recipes, whose terms are columns and selectors."""

import inspect
from collections.abc import Callable, Sequence

from pytidycv.core.errors import DataError, FormulaError
from pytidycv.core.table import describe_absent_column
from pytidycv.core.wording import offer_nearest
from pytidycv.formula.syntax import Call, Name, Node
from pytidycv.formula.terms import Terms, expand_terms, is_dot
from pytidycv.recipes import selectors
from pytidycv.recipes.selection import Columns, NameSelector, Roles, Selector, SelectorList

_SELECTORS: dict[str, Callable[..., Selector]] = {
    name: function
    for name, function in inspect.getmembers(selectors, inspect.isfunction)
    if function.__module__ == selectors.__name__ and not name.startswith("_")
}


def read_formula_roles(formula: str, names: Sequence[str]) -> tuple[Roles, frozenset[str]]:
    """Give the roles of a formula's predictors, then outcomes; and those that only a dot caught."""
    known, written = set(names), set()

    def resolve(atom: Node) -> Sequence[str]:
        if is_dot(atom):
            return names
        if not isinstance(atom, Name):
            atom.place.fail(
                "A recipe's formula only names columns. Transform them with steps, such as "
                "step_log(), step_poly() or step_mutate()."
            )
        if atom.name not in known:
            atom.place.fail(describe_absent_column(atom.name, names), DataError)
        written.add(atom.name)
        return [atom.name]

    terms = expand_terms(formula, resolve)
    _refuse_model_terms(terms)
    predictors = [name for (name,) in terms.terms if name not in terms.outcomes]
    roles = {**dict.fromkeys(predictors, "predictor"), **dict.fromkeys(terms.outcomes, "outcome")}
    return roles, frozenset(predictors) - written


def _refuse_model_terms(terms: Terms) -> None:
    if crossed := [term for term in terms.terms if len(term) > 1]:
        raise FormulaError(
            "A recipe's formula only names columns. Join them with `+`, and add "
            f'step_interact("~ {":".join(crossed[0])}").'
        )
    if terms.idle_powers:
        raise FormulaError(
            f"A recipe's formula only names columns. For {terms.idle_powers[0]}, add step_poly()."
        )
    if not terms.intercept:
        raise FormulaError("A recipe cannot remove the intercept. Use add_formula() for that.")


def _read_selector(atom: Node) -> Selector:
    if is_dot(atom):
        return selectors.all_predictors()
    if isinstance(atom, Name):
        return NameSelector(atom.name)
    if isinstance(atom, Call) and atom.function == "c":
        return SelectorList(tuple(map(_read_selector, atom.children)))
    if isinstance(atom, Call) and atom.function in _SELECTORS:
        unnamed, named = atom.literal_arguments()
        return _SELECTORS[atom.function](*unnamed, **named)
    offer = offer_nearest(getattr(atom, "function", ""), _SELECTORS)
    atom.place.fail(
        f"Only columns and selectors can interact; compute others with step_mutate().{offer}"
    )


def list_named_columns(formula: str) -> list[str]:
    """Name the columns that the formula of an interaction writes out, or raise what is wrong."""
    names: list[str] = []

    def resolve(atom: Node) -> Sequence[str]:
        selector = _read_selector(atom)
        names.extend(selector.names())
        return [repr(selector)]

    if expand_terms(formula, resolve).outcomes:
        raise FormulaError('The formula of an interaction has no left side: write "~ a:b".')
    return names


def expand_interactions(formula: str, columns: Columns, roles: Roles) -> list[tuple[str, ...]]:
    terms = expand_terms(formula, lambda atom: _read_selector(atom).pick(columns, roles)).terms
    return [term for term in terms if len(term) > 1]
