"""One factor of a formulaic formula: a column, or a Python expression over columns."""

import ast
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen
from formulaic import FactorValues
from formulaic.parser.types import Factor
from formulaic.utils.layered_mapping import LayeredMapping
from formulaic.utils.stateful_transforms import stateful_eval

from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, FormulaError
from pytidycv.core.reading import read_column
from pytidycv.core.table import Table, describe_absent_column
from pytidycv.formula.python.context import BUILT_IN, UserNames

_BACKTICKED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`""")
_STATEFUL = frozenset(["bs", "cc", "cr", "cs", "center", "poly", "scale", "standardize"])
_BY_ROW = frozenset(BUILT_IN).difference(_STATEFUL, ["lag"])


@frozen(eq=False)
class PythonFactor:
    """What can be known of a factor from its text."""

    text: str
    is_column: bool
    # The names that stand for values, which may be columns.
    values: tuple[str, ...] = ()
    # The functions that it calls, as written: "scale", "np.log", "x.mean".
    calls: tuple[str, ...] = ()
    # Every name that Python will look up.
    names: tuple[str, ...] = ()
    # The kinds of syntax that it has, such as `ast.Pow`.
    syntax: frozenset[type] = frozenset()
    # What stands before each dot.
    owners: frozenset[str] = frozenset()

    @classmethod
    def of(cls, factor: Factor) -> "PythonFactor":
        if factor.eval_method is Factor.EvalMethod.LOOKUP:
            return cls(factor.expr, True, (factor.expr,))
        code = _BACKTICKED.sub(lambda match: match[1] or f"Q({match[2]!r})", factor.expr)
        nodes = list(ast.walk(ast.parse(code.strip(), mode="eval")))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        quoted = [x for call in calls if ast.unparse(call.func) == "Q" for x in call.args]
        values = [x.id for x in names if not any(x is call.func for call in calls)]
        values += [str(x.value) for x in quoted if isinstance(x, ast.Constant)]
        return cls(
            factor.expr,
            False,
            tuple(dict.fromkeys(values)),
            tuple(ast.unparse(call.func) for call in calls),
            tuple(node.id for node in names),
            frozenset(map(type, nodes)),
            frozenset(ast.unparse(x.value) for x in nodes if isinstance(x, ast.Attribute)),
        )

    def columns_in(self, table: Table) -> list[str]:
        return [name for name in self.values if name in table]

    def require_columns(self, table: Table) -> None:
        """Refuse a factor that reads no column: a Python variable does not follow the rows."""
        if not self.columns_in(table):
            name = next((name for name in self.values if name not in BUILT_IN), self.text)
            hint = " Whatever varies by row must be a column of the data."
            raise DataError(describe_absent_column(name, table.names, hint))

    def is_known_to_be_by_row(self, user: UserNames, *, with_state: bool) -> bool:
        """Whether it surely treats each row alone, given its learned state or even without."""
        allowed = (_BY_ROW | _STATEFUL if with_state else _BY_ROW).difference(user)
        indexes = not self.syntax.isdisjoint([ast.Subscript, ast.MatMult, ast.comprehension])
        # Attributes such as `x.size` tell of the whole column.
        attributes = not self.owners <= {"np", "contr"}
        constants = all(np.isscalar(user[name]) for name in self.names if name in user)
        calls = all(call in allowed or _is_ufunc(call) for call in self.calls)
        return calls and constants and not (indexes or attributes)

    def evaluate(self, columns: Mapping[str, Column], user: UserNames, state: Any) -> Any:
        """Compute it as formulaic does. An empty `state` is filled with what is learned."""
        data = {name: self._as_series(name, column) for name, column in columns.items()}
        if self.is_column:
            return data[self.text]
        scope = LayeredMapping(LayeredMapping(data, name="data"), user, BUILT_IN)
        try:
            with np.errstate(all="ignore"):
                value = stateful_eval(self.text, scope, None, state, None)
        except Exception as error:
            raise FormulaError(
                f"formulaic cannot compute `{self.text}`. {type(error).__name__}: {error}"
            ) from error
        n_rows = len(next(iter(columns.values())))
        if any(np.shape(part)[:1] != (n_rows,) for part in _parts(value)):
            raise FormulaError(f"`{self.text}` must give one value for each of the rows.")
        return value

    def _as_series(self, name: str, column: Column) -> "pd.Series[Any]":
        grows = {ast.Pow, ast.Mult} & self.syntax or "poly" in self.calls
        if column.kind == "integer" and grows and "C" not in self.calls:
            # Products of integers wrap around in silence.
            return pd.Series(column.values, name=name, copy=True)
        if column.kind == "logical" and not column.all_finite:
            return pd.Series(column.values, name=name, copy=True)
        return pd.Series(column.to_array(), name=name, copy=False)


def _is_ufunc(call: str) -> bool:
    return call.startswith("np.") and isinstance(getattr(np, call[3:], None), np.ufunc)


def _unwrap(value: Any) -> Any:
    while isinstance(value, FactorValues):
        value = value.__wrapped__
    return value


def _parts(value: Any) -> list[Any]:
    value = _unwrap(value)
    if not isinstance(value, dict):
        return [value]
    return [x for key, part in value.items() if str(key)[:2] != "__" for x in _parts(part)]


def is_categorical(value: Any) -> bool:
    if isinstance(value, FactorValues) and value.__formulaic_metadata__.kind.value != "unknown":
        return value.__formulaic_metadata__.kind is Factor.Kind.CATEGORICAL
    dtype = getattr(value, "dtype", None)
    return dtype is not None and dtype.kind in "OUS"


def as_series(value: Any) -> "pd.Series[Any]":
    series: pd.Series[Any] = pd.Series(_unwrap(value))
    return series.reset_index(drop=True)


def as_columns(value: Any) -> list[Column]:
    """Read a factor's value as one column or several."""
    columns = []
    for part in _parts(value):
        columns += list(np.asarray(part, dtype=np.float64).T) if np.ndim(part) > 1 else [part]
    return [read_column(column) for column in columns]


def with_values(value: Any, values: Any) -> Any:
    """Put other values in a categorical factor, and keep its contrasts."""
    if isinstance(value, FactorValues):
        return FactorValues(values, metadata=value.__formulaic_metadata__)
    return values
