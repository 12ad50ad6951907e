"""The column table: named columns that are read, and cut to rows, only when they are used."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import refuse
from pytidycv.core.column import Column, Kind
from pytidycv.core.conversion import convert_table, without_string_views
from pytidycv.core.errors import DataError
from pytidycv.core.reading import EXACT_INTEGERS, read_column
from pytidycv.core.wording import did_you_mean, listed, nearest

# A pandas DataFrame, or any table that narwhals knows (polars, pyarrow).
Data: TypeAlias = Any

# From pandas 3 on, a write to either of two shallow copies leaves the other alone.
_COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
_SEPARATORS = {";": '";"', "\t": r'"\t"', "|": '"|"', ",": '","', " ": r'r"\s+"'}
_FEW_READS = 4
_FEW_COLUMNS = 12
_SHORT_ROWS = 2048
_SHORT_CELLS = 2**22
_PLAIN_KINDS: dict[Any, Kind] = {np.dtype(np.float64): "double", np.dtype(np.int64): "integer"}


def as_frame(data: Data, argument: str = "data", *, allow_empty: bool = False) -> pd.DataFrame:
    """Return the user's table as a pandas DataFrame, which is not to be changed or kept."""
    frame = data if isinstance(data, pd.DataFrame) else convert_table(data, argument)
    if not allow_empty and 0 in frame.shape:
        lacking = "columns" if len(frame) else "rows"
        raise DataError(f"`{argument}` is empty: it has no {lacking}. Check the code that made it.")
    return frame


def refuse_reordered(argument: str, values: object, index: "pd.Index[Any]") -> None:
    """Refuse values that are matched to the rows of `x` by position, if their labels disagree."""
    if not isinstance(values, pd.Series | pd.DataFrame) or len(values) != len(index):
        return
    if not values.index.equals(index) and index.is_unique and values.index.isin(index).all():
        raise DataError(
            f"`{argument}` has the row labels of `x` in another order, and rows are matched by "
            f"position. Pass {argument}.loc[x.index] to match them by label, or "
            f"{argument}.to_numpy() to keep the order."
        )


def snapshot(frame: pd.DataFrame) -> pd.DataFrame:
    """Copy a frame that is to be kept. It may view a numpy array that its user will write to."""
    return without_string_views(frame).copy(deep=True)


def lazy_copy(frame: pd.DataFrame) -> pd.DataFrame:
    """Copy a snapshot to hand it out. pandas 3 puts off the work until either is written to."""
    return frame.copy(deep=not _COPY_ON_WRITE)


def describe_absent_column(name: str, names: Sequence[str], hint: str = "") -> str:
    """Say that a column is absent, and why if the names show it. `hint` is the last resort."""
    return f"The data has no column `{name}`.{_advise_on_column(name, names, hint)}"


def _advise_on_column(name: str, names: Sequence[str], hint: str = "") -> str:
    for other in names:
        if other.strip() == name:
            return (
                f" It has {other!r}, with spaces around the name. Remove them with "
                "data.columns = data.columns.str.strip()."
            )
    for mark, separator in _SEPARATORS.items() if len(names) == 1 else ():
        if name in (part.strip("\"' ") for part in names[0].split(mark)):
            return (
                f" It has a single column, {names[0][:60]!r}, so the file was read with the wrong "
                f"separator. Read it with pd.read_csv(..., sep={separator})."
            )
    if offer := did_you_mean(name, names):
        return offer
    if len(names) > 1 and all(other.startswith("Unnamed: ") for other in names[1:]):
        return (
            " Its columns have no names, as happens when a file has a title above its header. "
            "Pass over such lines with pd.read_csv(..., skiprows=1)."
        )
    return nearest(name, names) + hint


class _Reader:
    """Reads a DataFrame's columns, each at its first use."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.columns: dict[Any, Column] = {}

    def get(self, label: Any) -> Column:
        if label in self.columns:
            return self.columns[label]
        if len(self.columns) == _FEW_READS and len(self.frame.columns) > _FEW_COLUMNS:
            self.columns = self._short_numbers() | self.columns
        if label not in self.columns:
            self.columns[label] = read_column(self.frame[label])
        return self.columns[label]

    def _short_numbers(self) -> dict[Any, Column]:
        """Read all the plain numbers of a short frame at once: pandas is slow to give each."""
        frame = self.frame
        if len(frame) > _SHORT_ROWS or frame.size > _SHORT_CELLS:
            return {}
        kinds = [
            _PLAIN_KINDS.get(dtype) if isinstance(dtype, np.dtype) else None
            for dtype in frame.dtypes.tolist()
        ]
        if not all(kinds):
            frame = frame.take([position for position, kind in enumerate(kinds) if kind], axis=1)
        numbers = np.ascontiguousarray(frame.to_numpy(np.float64).T)
        # Larger integers need the care of `read_column`.
        exact = (np.fmax.reduce(abs(numbers), axis=1, initial=0) < EXACT_INTEGERS).tolist()
        found = zip(frame.columns.tolist(), filter(None, kinds), numbers, exact, strict=True)
        return {label: Column(kind, values) for label, kind, values, is_exact in found if is_exact}

    def __reduce__(self) -> tuple[Any, ...]:
        return _Reader, (self.frame,)


class _Unread:
    """A column that its reader has yet to be asked for."""

    __slots__ = ("label", "reader")

    def __init__(self, reader: _Reader, label: Any) -> None:
        self.reader, self.label = reader, label

    def get(self) -> Column:
        return self.reader.get(self.label)


class _Untaken:
    """Some rows of another column, gathered at their first use."""

    __slots__ = ("column", "rows", "source")

    def __init__(self, source: "_Source", rows: Ints) -> None:
        self.source, self.rows = source, rows
        self.column: Column | None = None

    def get(self) -> Column:
        if self.column is None:
            self.column = _read_source(self.source).take(self.rows)
        return self.column

    def __reduce__(self) -> tuple[Any, ...]:
        return _Untaken, (self.source, self.rows)


_Source: TypeAlias = Column | _Unread | _Untaken


def _read_source(source: _Source) -> Column:
    return source if isinstance(source, Column) else source.get()


class _SomeRows(Mapping[str, _Source]):
    """Some rows of every column. Those that are never asked for cost nothing, however many."""

    def __init__(self, sources: Mapping[str, _Source], rows: Ints) -> None:
        self.sources, self.rows = sources, rows
        self.asked: dict[str, _Source] = {}

    def __getitem__(self, name: str) -> _Source:
        if name not in self.asked:
            self.asked[name] = _Untaken(self.sources[name], self.rows)
        return self.asked[name]

    def __contains__(self, name: object) -> bool:
        return name in self.sources

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)


class Table:
    """Named columns of one length, whose rows are known by position. They never change."""

    __slots__ = ("_sources", "computed", "n_rows")

    def __init__(self, columns: Mapping[str, _Source], n_rows: int) -> None:
        self._sources = columns
        self.n_rows = n_rows
        # What a check computed from these rows, left for the fit that follows it.
        self.computed: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._sources, self.n_rows)

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """View a DataFrame. A table that is kept needs a `snapshot`."""
        labels = frame.columns.tolist()
        reader = _Reader(frame)
        sources = {str(label): _Unread(reader, label) for label in labels}
        if len(sources) < len(labels):
            repeated = [name for name, count in Counter(map(str, labels)).items() if count > 1]
            raise DataError(f"Several columns are named {listed(repeated)}. Rename or drop them.")
        return cls(sources, len(frame))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._sources)

    def __contains__(self, name: object) -> bool:
        return name in self._sources

    def __getitem__(self, name: str) -> Column:
        source = self._source(name)
        return source if isinstance(source, Column) else source.get()

    def _source(self, name: str) -> _Source:
        if name not in self._sources:
            raise DataError(describe_absent_column(name, self.names))
        return self._sources[name]

    def column_for(self, argument: str, name: object) -> Column:
        """Return the column that an argument names."""
        if not isinstance(name, str):
            refuse(argument, "the name of a column, as a string", name)
        if name not in self._sources:
            refuse(argument, "a column of the data", name, _advise_on_column(name, self.names))
        return self[name]

    def take(self, rows: Ints) -> "Table":
        return Table(_SomeRows(self._sources, rows), len(rows))

    def select(self, names: Iterable[str]) -> "Table":
        selected = Table({name: self._source(name) for name in names}, self.n_rows)
        selected.computed = self.computed
        return selected

    def drop(self, names: Iterable[str]) -> "Table":
        dropped = set(names)
        return self.select(name for name in self._sources if name not in dropped)

    def assign(self, columns: Mapping[str, Column]) -> "Table":
        """Replace columns where they stand, and add new ones at the end."""
        return Table({**self._sources, **columns}, self.n_rows)

    def loaded(self) -> "Table":
        """Read every column now, so that the table is plain arrays with no DataFrame behind."""
        return Table({name: self[name] for name in self._sources}, self.n_rows)

    def to_frame(self, index: "pd.Index[Any] | None" = None) -> pd.DataFrame:
        arrays = {name: self[name].to_array() for name in self._sources}
        return pd.DataFrame(
            arrays, pd.RangeIndex(self.n_rows) if index is None else index, copy=False
        )
