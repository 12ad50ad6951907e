"""The column table: named columns that are read, and cut to rows, only when they are used."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import refuse
from pytidycv.core.column import Column, Kind
from pytidycv.core.conversion import convert_table, without_string_views
from pytidycv.core.errors import DataError
from pytidycv.core.reading import EXACT_INTEGERS, read_column
from pytidycv.core.wording import did_you_mean, list_items, offer_nearest

# A pandas DataFrame, or any table that narwhals knows (polars, pyarrow).
Data: TypeAlias = Any

# From pandas 3 on, a write to either of two shallow copies leaves the other alone.
_COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
_SEPARATORS = {";": '";"', "\t": r'"\t"', "|": '"|"', ",": '","', " ": r'r"\s+"'}
# Reading columns together pays from this many on, if they are short enough to copy.
_MANY_COLUMNS = 8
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


def refuse_reordered(
    argument: str, values: object, index: "pd.Index[Any]", table: str = "x"
) -> None:
    """Refuse values that are matched to the rows of a table by position, if the labels disagree."""
    if not isinstance(values, pd.Series | pd.DataFrame) or len(values) != len(index):
        return
    if not values.index.equals(index) and index.is_unique and values.index.isin(index).all():
        raise DataError(
            f"`{argument}` has the row labels of `{table}` in another order, and rows are matched "
            f"by position. Pass {argument}.loc[{table}.index] to match them by label, or "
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
    return offer_nearest(name, names) + hint


class _FrameReader:
    """Reads a DataFrame's columns, each at its first use."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.labels = {str(label): label for label in frame.columns.tolist()}
        self.columns: dict[str, Column] = {}

    def get(self, name: str) -> Column:
        if name not in self.columns:
            self.columns[name] = read_column(self.frame[self.labels[name]])
        return self.columns[name]

    def read_ahead(self, names: Collection[str]) -> None:
        frame, wanted = self.frame, set(names).difference(self.columns)
        n_rows = len(frame)
        if len(wanted) < _MANY_COLUMNS or n_rows > min(_SHORT_ROWS, _SHORT_CELLS / len(wanted)):
            return
        kinds = {
            name: _PLAIN_KINDS[dtype]
            for name, dtype in zip(self.labels, frame.dtypes.tolist(), strict=True)
            if isinstance(dtype, np.dtype) and dtype in _PLAIN_KINDS
        }
        # Picking columns is slow too, so a frame of numbers that are mostly wanted is read whole.
        if len(kinds) < len(self.labels) or len(kinds) > 2 * len(wanted):
            kinds = {name: kind for name, kind in kinds.items() if name in wanted}
            if len(kinds) < _MANY_COLUMNS:
                return
            frame = frame.take([at for at, name in enumerate(self.labels) if name in kinds], axis=1)
        numbers = np.ascontiguousarray(frame.to_numpy(np.float64).T)
        integers = numbers[[kind == "integer" for kind in kinds.values()]]
        # Larger integers need the care of `read_column`.
        if abs(integers).max(initial=0) < EXACT_INTEGERS:
            for (name, kind), values in zip(kinds.items(), numbers, strict=True):
                self.columns.setdefault(name, Column(kind, values))

    def __reduce__(self) -> tuple[Any, ...]:
        return _FrameReader, (self.frame,)


class _RowReader:
    """Gathers some rows of another table's columns, each at its first use."""

    def __init__(self, table: "Table", rows: Ints) -> None:
        self.table, self.rows = table, rows
        self.columns: dict[str, Column] = {}

    def get(self, name: str) -> Column:
        if name not in self.columns:
            self.columns[name] = self.table[name].take(self.rows)
        return self.columns[name]

    def read_ahead(self, names: Collection[str]) -> None:
        self.table.read_ahead(names)

    def __reduce__(self) -> tuple[Any, ...]:
        return _RowReader, (self.table, self.rows)


# A column, or the reader that will give it. A table has one reader at most.
_Source: TypeAlias = Column | _FrameReader | _RowReader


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
        reader = _FrameReader(frame)
        if len(reader.labels) < len(frame.columns):
            counts = Counter(map(str, frame.columns.tolist()))
            repeated = [name for name, count in counts.items() if count > 1]
            raise DataError(
                f"Several columns are named {list_items(repeated)}. Rename or drop them."
            )
        return cls(dict.fromkeys(reader.labels, reader), len(frame))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._sources)

    def __contains__(self, name: object) -> bool:
        return name in self._sources

    def __getitem__(self, name: str) -> Column:
        source = self._source(name)
        return source if isinstance(source, Column) else source.get(name)

    def read(self, names: Collection[str]) -> dict[str, Column]:
        """Return several columns, which is quicker than asking for each."""
        self.read_ahead(names)
        return {name: self[name] for name in names}

    def read_ahead(self, names: Iterable[str]) -> None:
        """Read together the named columns that are plain numbers: pandas is slow to give each."""
        sources = {name: self._sources[name] for name in names if name in self._sources}
        unread = {name: x for name, x in sources.items() if not isinstance(x, Column)}
        if unread:
            next(iter(unread.values())).read_ahead(unread)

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
        return Table(dict.fromkeys(self._sources, _RowReader(self, rows)), len(rows))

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

    def read_all(self) -> "Table":
        """Read every column now, so that the table is plain arrays with no DataFrame behind."""
        return Table(self.read(self._sources), self.n_rows)

    def to_frame(self, index: "pd.Index[Any] | None" = None) -> pd.DataFrame:
        arrays = {name: column.to_array() for name, column in self.read(self._sources).items()}
        return pd.DataFrame(
            arrays, pd.RangeIndex(self.n_rows) if index is None else index, copy=False
        )
