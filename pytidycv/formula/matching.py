"""How R finds a call's function, and matches the arguments to its parameters."""

import functools
import inspect
import re

from attrs import frozen

from pytidycv.core.wording import did_you_mean, offer_nearest
from pytidycv.formula.functions import FUNCTIONS, OTHER_SPELLINGS
from pytidycv.formula.syntax import Call, Name, Node

_PACKAGE = re.compile(r"^(base|stats|splines|dplyr|mgcv)::")
_INSTEAD = {
    "cbind": "Write each column as a term, as in x + I(x^2). A model has one outcome.",
    "interaction": "Write a:b, or a * b.",
    "Q": "Put the name between backticks.",
    **dict.fromkeys(["lo", "te", "ti", "cr", "cc"], "For a smooth curve, use ns(x, df)."),
}


@frozen
class MatchedCall:
    """A call whose arguments have been matched to the function's parameters."""

    # R's name for the function, which is its key in `FUNCTIONS`.
    name: str
    columns: tuple[Node, ...]
    settings: dict[str, Node]


@functools.cache
def _parameters(name: str) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(FUNCTIONS[name]).parameters)


def name_in_r(parameter: str) -> str:
    """Spell a parameter as a formula does: `na_rm` is `na.rm`, and `from_` is `from`."""
    return parameter.strip("_").replace("_", ".")


def _parameter_for(call: Call, keyword: str, node: Node, names: list[str]) -> str:
    """Match a keyword as R does: in full, or else by an unambiguous start."""
    wanted = keyword.replace(".", "_").lower()
    matches = [wanted] if wanted in names else [name for name in names if name.startswith(wanted)]
    if len(matches) != 1:
        offer = offer_nearest(keyword, map(name_in_r, names))
        node.place.fail(f"{call.function}() has no argument `{keyword}`.{offer}")
    return matches[0]


def _advise_on_call(name: str) -> str:
    offer = did_you_mean(name, [*FUNCTIONS, *OTHER_SPELLINGS])
    return _INSTEAD.get(
        name, f"{offer} Otherwise, add the values to the data as a new column.".strip()
    )


@functools.lru_cache(maxsize=4096)
def match_call(call: Call) -> MatchedCall:
    """Find the function, and give each argument to its parameter: named ones first."""
    name = _PACKAGE.sub("", call.function)
    name = OTHER_SPELLINGS.get(name, name)
    if name not in FUNCTIONS:
        call.place.fail(
            f"`{call.function}` is not one of the functions that can be used here. "
            + _advise_on_call(name)
        )
    parameters = _parameters(name)
    names = [key for key, each in parameters.items() if each.kind is not each.VAR_POSITIONAL]
    given: dict[str, Node] = {}
    unnamed = []
    for keyword, node in call.arguments:
        if not keyword:
            unnamed.append(node)
        elif given.setdefault(_parameter_for(call, keyword, node, names), node) is not node:
            node.place.fail(f"{call.function}() is given `{keyword}` twice.")
    # R's poly(x, 2): a number among the variables is the degree.
    lacks_degree = name == "poly" and unnamed and "degree" not in given
    if lacks_degree and not any(isinstance(node, Name) for node in unnamed[-1].walk()):
        given["degree"] = unnamed.pop()
    columns, settings = [], {}
    for key, parameter in parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            columns += unnamed
            unnamed = []
        elif argument := given.get(key) or (unnamed.pop(0) if unnamed else None):
            if parameter.kind is parameter.KEYWORD_ONLY:
                settings[key] = argument
            else:
                columns.append(argument)
        elif parameter.default is parameter.empty:
            call.place.fail(f"{call.function}() needs its argument `{name_in_r(key)}`.")
    if unnamed:
        unnamed[0].place.fail(f"{call.function}() is given too many arguments.")
    return MatchedCall(name, tuple(columns), settings)
