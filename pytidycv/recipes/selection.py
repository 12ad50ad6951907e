"""How selectors pick columns, and how they combine."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from attrs import frozen

from pytidycv.core.checks import check_type, refuse
from pytidycv.core.column import Column, Kind
from pytidycv.core.errors import DataError
from pytidycv.core.wording import list_items, offer_nearest

Columns: TypeAlias = Mapping[str, Column]
Roles: TypeAlias = Mapping[str, str | None]
Selection: TypeAlias = "str | Selector | Iterable[str | Selector]"

_TYPES: dict[Kind, tuple[str, ...]] = {
    "double": ("double", "numeric"),
    "integer": ("integer", "numeric"),
    "logical": ("logical",),
    "date": ("date",),
    "datetime": ("datetime",),
    "text": ("string", "unordered", "nominal"),
    "category": ("factor", "unordered", "nominal"),
    "other": ("other",),
}
TYPE_NAMES = sorted({"ordered", *(name for names in _TYPES.values() for name in names)})


def types_of(column: Column) -> tuple[str, ...]:
    """Return R's names for the type of a column."""
    return ("ordered", "nominal") if column.ordered else _TYPES[column.kind]


def compile_pattern(argument: str, text: object, flags: int = re.NOFLAG) -> re.Pattern[str]:
    try:
        return re.compile(check_type(argument, text, str, "a string"), flags)
    except re.error as error:
        refuse(argument, "a regular expression", text, f"Python says: {error}.")


class Selector(ABC):
    """Picks columns when a step is trained. Combine selectors with `-`, `&` and `|`.

    R's `-year` is the string "-year", with the minus inside the quotes.

    Examples
    --------
    >>> all_numeric_predictors() - "year"
    all_numeric_predictors() & -year
    """

    __slots__ = ()

    @abstractmethod
    def pick(self, columns: Columns, roles: Roles) -> list[str]:
        """Name the columns that are picked, in order."""

    def names(self) -> tuple[str, ...]:
        """Name the columns without which `pick` fails."""
        return ()

    def __dir__(self) -> list[str]:
        """A user only combines selectors, so completion has nothing to offer."""
        return []

    def __neg__(self) -> "Selector":
        return ComplementSelector(self)

    __invert__ = __neg__

    def __and__(self, other: Selection) -> "Selector":
        return IntersectionSelector(self, SelectorList.of(other))

    def __or__(self, other: Selection) -> "Selector":
        return SelectorList((SelectorList((self,)), SelectorList.of(other)))

    def __ror__(self, other: Selection) -> "Selector":
        return SelectorList.of(other) | self

    def __rand__(self, other: Selection) -> "Selector":
        return SelectorList.of(other) & self

    def __rsub__(self, other: Selection) -> "Selector":
        return SelectorList.of(other) - self

    def __sub__(self, other: Selection) -> "Selector":
        return IntersectionSelector(self, ComplementSelector(SelectorList.of(other)))


@frozen(repr=False)
class NameSelector(Selector):
    name: str
    required: bool = True

    def pick(self, columns: Columns, roles: Roles) -> list[str]:
        if self.name in columns:
            return [self.name]
        if self.required:
            advice = _advise_respelling(self.name, list(columns))
            offer = advice or offer_nearest(self.name, columns)
            raise DataError(f"The recipe has no column `{self.name}` at this point.{offer}")
        return []

    def names(self) -> tuple[str, ...]:
        return (self.name,) if self.required else ()

    def __repr__(self) -> str:
        return self.name


def _advise_respelling(text: str, names: Sequence[str]) -> str:
    """Say how to write what looks like R's code for a selection, put in quotes."""
    first, _, last = (part.strip() for part in text.partition(":"))
    if first in names and last in names:
        low, high = sorted(map(names.index, (first, last)))
        between = list_items(names[low : high + 1], mark='"')
        return f" For a range of columns, pass a list of names: [{between}]."
    if text[:1] == "!" and text[1:] in names:
        return f' To leave a column out, write "-{text[1:]}".'
    if re.match(r"(?!c\()\w+\(.*\)$", text):
        return " A selector goes without quotes, as in all_numeric(), -all_outcomes()."
    if text.startswith("c(") or text.partition(",")[0] in names:
        return ' Give each name its own string: "a", "b"; or, to leave them out, "-a", "-b".'
    return ""


@frozen(repr=False)
class PropertySelector(Selector):
    """The columns with a role, a type and a pattern in their name; None stands for any."""

    text: str
    role: str | None = None
    type: str | None = None
    pattern: re.Pattern[str] | None = None

    def pick(self, columns: Columns, roles: Roles) -> list[str]:
        return [
            name
            for name, column in columns.items()
            if (self.role is None or roles[name] == self.role)
            and (self.type is None or self.type in types_of(column))
            and (self.pattern is None or self.pattern.search(name))
        ]

    def __repr__(self) -> str:
        return self.text


@frozen(repr=False)
class ComplementSelector(Selector):
    excluded: Selector

    def pick(self, columns: Columns, roles: Roles) -> list[str]:
        excluded = set(self.excluded.pick(columns, roles))
        return [name for name in columns if name not in excluded]

    def names(self) -> tuple[str, ...]:
        return self.excluded.names()

    def __repr__(self) -> str:
        is_compound = isinstance(self.excluded, IntersectionSelector)
        return f"-({self.excluded})" if is_compound else f"-{self.excluded}"


@frozen(repr=False)
class IntersectionSelector(Selector):
    first: Selector
    second: Selector

    def pick(self, columns: Columns, roles: Roles) -> list[str]:
        allowed = set(self.second.pick(columns, roles))
        return [name for name in self.first.pick(columns, roles) if name in allowed]

    def names(self) -> tuple[str, ...]:
        return self.first.names() + self.second.names()

    def __repr__(self) -> str:
        return f"{self.first} & {self.second}"


@frozen(repr=False)
class SelectorList(Selector):
    """R's `c(...)`: each part adds columns, or takes away from those picked so far."""

    parts: tuple[Selector, ...]

    @classmethod
    def of(cls, *selections: Selection) -> "SelectorList":
        return cls(
            tuple(part for selection in selections for part in _flatten_selection(selection))
        )

    def pick(self, columns: Columns, roles: Roles) -> list[str]:
        picked: dict[str, None] = {}
        for position, part in enumerate(self.parts):
            if isinstance(part, NameSelector) and part.name[:1] == "-" and part.name not in columns:
                part = ComplementSelector(NameSelector(part.name[1:]))
            if position and isinstance(part, ComplementSelector):
                for name in part.excluded.pick(columns, roles):
                    picked.pop(name, None)
            else:
                picked.update(dict.fromkeys(part.pick(columns, roles)))
        return list(picked)

    def names(self) -> tuple[str, ...]:
        return tuple(name.removeprefix("-") for part in self.parts for name in part.names())

    def single_name(self) -> str | None:
        """Give the column that it names, if it does nothing else."""
        match self.parts:
            case [SelectorList() as inner]:
                return inner.single_name()
            case [NameSelector(name=name, required=True)] if not name.startswith("-"):
                return name
        return None

    def texts(self) -> list[str]:
        return [repr(part) for part in self.parts]

    def __repr__(self) -> str:
        return repr(self.parts[0]) if len(self.parts) == 1 else f"c({', '.join(self.texts())})"


def _flatten_selection(selection: object) -> Sequence[Selector]:
    if isinstance(selection, Selector):
        return [selection]
    if isinstance(selection, str):
        return [NameSelector(selection)]
    # A Series or a table is values, where its name was meant.
    if isinstance(selection, Iterable) and not hasattr(selection, "iloc"):
        return [part for each in selection for part in _flatten_selection(each)]
    advice = ""
    if callable(selection):
        advice = f"Call it: {getattr(selection, '__name__', 'selector')}()."
    elif isinstance(selection, int | float):
        advice = "Give the other arguments by name."
    rule = "column names, as strings, or selectors such as all_predictors()"
    refuse("selectors", rule, selection, advice)
