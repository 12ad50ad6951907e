"""The values that an argument may take while it is tuned."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.checks import check_choice, check_flag, check_number, check_whole, public, refuse
from pytidycv.core.display import PrintedAsTable, Printout
from pytidycv.core.errors import ArgumentError
from pytidycv.core.table import Data, as_frame
from pytidycv.core.wording import list_items, number_text

# The low and the high end. None is an end that `finalize` will learn from the data.
Range: TypeAlias = Sequence[float | None]
Trans: TypeAlias = Literal["log10", "log2"] | None
Label: TypeAlias = str | dict[str, str] | None

_BASES = {"log10": 10, "log2": 2}
_LARGEST = {"double": 1e300, "integer": 2.0**31 - 1}
_EPSILON = float(np.finfo(np.float64).eps)


@frozen(repr=False)
class Parameter(PrintedAsTable):
    """A range on some scale, or a list of values. Functions such as `penalty` make one.

    Examples
    --------
    >>> penalty().range, penalty().log_base
    ((-10.0, 0.0), 10)
    """

    name: str
    label: str
    type: str
    # In powers of `log_base`, if there is one.
    range: tuple[float | None, float | None] | None = None
    log_base: int | None = None
    inclusive: tuple[bool, bool] = (True, True)
    values: tuple[Any, ...] | None = None
    # What an unknown end is learned from.
    learned_from: Literal["columns", "rows"] = "columns"

    _internal = ("learned_from",)

    @property
    def has_unknowns(self) -> bool:
        """Whether an end of the range is still to be learned from data."""
        return self.range is not None and None in self.range

    @public
    def finalize(self, x: Data) -> Self:
        """Fill in the unknown ends of the range from the predictors, or from their number.

        Examples
        --------
        >>> mtry().finalize(7).range
        (1, 7)
        """
        rows, columns = (
            (None, check_whole("x", x)) if isinstance(x, Real) else as_frame(x, "x").shape
        )
        if self.range is None or not self.has_unknowns:
            return self
        if self.learned_from == "columns":
            learned: list[float] = [1, columns]
        elif rows is None:
            return self
        else:
            learned = [max(rows // 10, 1), max(rows // 2, 1)]
        if self.log_base:
            learned = [math.log(end, self.log_base) for end in learned]
        ends = [new if old is None else old for old, new in zip(self.range, learned, strict=True)]
        if ends[0] > ends[1]:
            raise ArgumentError(
                f"The range of `{self.name}` would be empty for this data: it would run from "
                f"{ends[0]:g} down to {ends[1]:g}. Change the end that you gave, or give both."
            )
        return evolve(self, range=_check_range(ends, self.type, self.log_base))

    def _make_printout(self) -> Printout:
        kind = "quantitative" if self.type in _LARGEST else "qualitative"
        heading = "Values" if self.range is None else "Range"
        return Printout([f"{self.label} ({kind})"], footer=[f"{heading}: {describe_range(self)}"])


def usable_ends(parameter: Parameter) -> tuple[float, float]:
    """Return the least and the greatest value that may be tried, on the parameter's scale."""
    low, high = parameter.range or (None, None)
    if low is None or high is None:
        raise ArgumentError(
            f"The range of `{parameter.name}` depends on the data. Give both ends, as in "
            f"{parameter.name}(range=(1, 5)), or call finalize() with the predictors."
        )
    step = 1 if parameter.type == "integer" and not parameter.log_base else _EPSILON
    return low + step * (not parameter.inclusive[0]), high - step * (not parameter.inclusive[1])


def describe_range(parameter: Parameter) -> str:
    """Write the range or the values on one line."""
    if parameter.range is None:
        return list_items(map(repr, parameter.values or ()), mark="", most=10)
    low, high = ("?" if end is None else number_text(end, 7) for end in parameter.range)
    text = f"{'(['[parameter.inclusive[0]]}{low}, {high}{')]'[parameter.inclusive[1]]}"
    return f"{text} on the log-{parameter.log_base} scale" if parameter.log_base else text


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray | pd.Series | pd.Index)


def _check_range(ends: Any, type: str, base: int | None) -> tuple[float | None, float | None]:
    if not (_is_list(ends) and len(ends) == 2):
        refuse("range", "two numbers, the low and the high end", ends)
    check = check_whole if type == "integer" and not base else check_number
    low, high = (None if end is None else check("range", end, -math.inf) for end in ends)
    if low is not None and high is not None and low > high:
        refuse("range", "the low end, then the high end", (low, high))
    largest = math.log(_LARGEST[type], base) if base else _LARGEST[type]
    if any(abs(end or 0) > largest for end in (low, high)):
        advice = f"It is in powers of {base}: for plain values, pass trans=None." if base else ""
        refuse("range", f"no further from 0 than {largest:.10g}", ends, advice)
    return low, high


def _check_values(values: Any) -> tuple[Any, ...]:
    if not (_is_list(values) and len(values)):
        refuse("values", "a list with at least one value", values)
    return tuple(each.item() if isinstance(each, np.generic) else each for each in values)


def _read_label(label: Label) -> tuple[str, str]:
    if label is None:
        return "", "Parameter"
    if isinstance(label, str):
        return label, label
    if not (isinstance(label, dict) and len(label) == 1):
        refuse("label", 'a name, or a name with its label: {"gamma": "Kernel width"}', label)
    ((name, text),) = label.items()
    return str(name), str(text)


@public
def new_quant_param(
    type: str = "double",
    range: Range | None = None,
    inclusive: Sequence[bool] = (True, True),
    *,
    trans: Trans = None,
    values: Sequence[float] | None = None,
    label: Label = None,
) -> Parameter:
    """Describe a numeric argument, such as one of a scikit-learn estimator.

    Parameters
    ----------
    type
        "double" or "integer".
    range
        The low and the high end, on the scale of `trans`.
    inclusive
        Whether each end may itself be used.
    trans
        "log10", "log2" or None.
    values
        The only values to try, in place of a range.
    label
        The name of its column in a grid, or `{name: label for plots}`.

    Examples
    --------
    >>> alpha = new_quant_param("double", (-2, 0), trans="log10", label="alpha")
    >>> grid_regular(alpha)["alpha"].tolist()
    [0.01, 0.1, 1.0]
    """
    check_choice("type", type, _LARGEST)
    base = None if trans is None else _BASES[check_choice("trans", trans, _BASES)]
    if values is not None:
        check = check_whole if type == "integer" else check_number
        numbers = tuple(check("values", each, -math.inf) for each in _check_values(values))
        return Parameter(*_read_label(label), type, log_base=base, values=numbers)
    if not (_is_list(inclusive) and len(inclusive) == 2):
        refuse("inclusive", "two True or False values", inclusive)
    closed = check_flag("inclusive", inclusive[0]), check_flag("inclusive", inclusive[1])
    parameter = Parameter(*_read_label(label), type, _check_range(range, type, base), base, closed)
    if not parameter.has_unknowns:
        low, high = usable_ends(parameter)
        if low > high:
            refuse("range", "wide enough to hold a value", range, "`inclusive` leaves out an end.")
    return parameter


@public
def new_qual_param(
    type: str = "character", values: Sequence[Any] | None = None, *, label: Label = None
) -> Parameter:
    """Describe an argument that takes one of a few values.

    Parameters
    ----------
    type
        "character" or "logical".
    values
        The values to try. They reach the model as they are, so None and tuples work too.
    label
        The name of its column in a grid, or `{name: label for plots}`.

    Examples
    --------
    >>> loss = new_qual_param("character", ["huber", "squared_error"], label="loss")
    >>> grid_regular(loss)["loss"].tolist()
    ['huber', 'squared_error']
    """
    check_choice("type", type, ("character", "logical"))
    return Parameter(*_read_label(label), type, values=_check_values(values))


@public
def unknown() -> float | None:
    """Stand for an end of a range that `finalize` learns from the data. It is None.

    Examples
    --------
    >>> mtry((2, unknown())).has_unknowns
    True
    """
    return None
