"""R's `update.formula`: a new formula, in which a dot stands for that side of an old one."""

from collections.abc import Sequence

from pytidycv.core.errors import FormulaError
from pytidycv.formula.formula import Formula, FormulaLike, RFormula, as_formula, parse_formula
from pytidycv.formula.layout import lay_out
from pytidycv.formula.syntax import Node
from pytidycv.formula.terms import is_dot


def update_formula_terms(old: Formula, new: FormulaLike, names: Sequence[str]) -> Formula:
    """Apply a change such as ". ~ . - x". `names` are the columns that an old dot stands for."""
    change = as_formula(new)
    if not isinstance(change, RFormula):
        return change
    if not isinstance(old, RFormula):
        sides = [change.right] if change.left is None else [change.left, change.right]
        if change.left is None or any(is_dot(node) for side in sides for node in side.walk()):
            raise FormulaError("To update a formulaic.Formula, give the new formula in full.")
        return change
    left = str(old.left or "")
    if change.left is not None:
        left = _replace_dots(change.left, left)
    right = _replace_dots(change.right, f"({_write_terms(old, names)})")
    return parse_formula(f"{left} ~ {_write_terms(parse_formula(f'{left} ~ {right}'), names)}")


def _replace_dots(side: Node, replacement: str) -> str:
    text, start, pieces = side.place.text, side.place.start, []
    for dot in filter(is_dot, side.walk()):
        pieces += [text[start : dot.place.start], replacement]
        start = dot.place.end
    return "".join([*pieces, text[start : side.place.end]])


def _write_terms(formula: RFormula, names: Sequence[str]) -> str:
    layout = lay_out(formula.left, formula.right, names, None)
    terms = [*map(":".join, layout.terms), *map(str, layout.offsets)]
    return (" + ".join(terms) or "1") + ("" if layout.intercept else " - 1")
