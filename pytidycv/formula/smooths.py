"""mgcv's `s(x, k = 4)`: a formula hands the engine x, and the arguments beside it."""

from pytidycv.core.checks import check_flag, check_number, check_type, check_whole
from pytidycv.core.design import Smooth
from pytidycv.core.errors import ArgumentError
from pytidycv.formula.bases import MAX_KNOTS
from pytidycv.formula.expression import Expression, fixed_setting
from pytidycv.formula.matching import match_call
from pytidycv.formula.syntax import Call, Node, strip_parentheses


def is_smooth(node: Node) -> bool:
    return isinstance(node, Call) and match_call(node).name == "s"


def read_smooth(call: Node) -> tuple[Expression, Smooth]:
    """Return the variable of an `s()` term, and its arguments."""
    assert isinstance(call, Call)
    if sum(not keyword for keyword, _ in call.arguments) > 1:
        call.place.fail(
            "s() takes one variable, and its other arguments by name, as in s(x, k = 5). For a "
            "spline with fixed degrees of freedom, write ns(x, 4)."
        )
    matched = match_call(call)
    given = {name: fixed_setting(matched, name) for name in matched.settings}
    for name, value in given.items():
        if value is None and str(matched.settings[name]) != "NULL":
            matched.settings[name].place.fail(
                f"`{name}` must be a constant. To use a Python variable, write an f-string."
            )
    variable = Expression(strip_parentheses(matched.columns[0]))
    k, sp = given.get("k", -1), given.get("sp")
    try:
        return variable, Smooth(
            variable.label,
            None if k == -1 else check_whole("k", k, 1, MAX_KNOTS),
            check_type("bs", given.get("bs", "tp"), str, 'a string, such as "cr"'),
            check_flag("fx", given.get("fx", False)),
            None if sp is None else check_number("sp", sp, 0),
        )
    except ArgumentError as error:
        call.place.fail(str(error), ArgumentError)
