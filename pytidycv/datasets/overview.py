"""`glimpse`: a table on its side."""

import json
import shutil
from typing import Any

import pandas as pd

from pytidycv.core.checks import check_whole, public
from pytidycv.core.column import Column, Kind
from pytidycv.core.display import printable
from pytidycv.core.reading import read_column
from pytidycv.core.table import Data, as_frame
from pytidycv.core.wording import align_numbers
from pytidycv.formula.syntax import quote_name

_DIGITS = 7
_TYPES: dict[Kind, str] = {
    "double": "dbl",
    "integer": "int",
    "logical": "lgl",
    "date": "date",
    "datetime": "dttm",
    "text": "chr",
    "category": "fct",
    "other": "list",
}


@public
def glimpse(data: Data, width: int | None = None) -> None:
    """Print each column's name, type and first values on one line, as R does.

    Parameters
    ----------
    data
        A table.
    width
        The length of a line; the terminal's width by default.

    Examples
    --------
    >>> glimpse(load_dataset("iris")[["Petal.Width", "Species"]], width=50)
    Rows: 150
    Columns: 2
    $ Petal.Width <dbl> 0.2, 0.2, 0.2, 0.2, 0.2, 0.4…
    $ Species     <fct> setosa, setosa, setosa, seto…
    """
    frame = as_frame(data, allow_empty=True)
    width = shutil.get_terminal_size().columns if width is None else check_whole("width", width)
    names = [quote_name(str(label)) for label in frame.columns]
    longest = max(map(len, names), default=0)
    lines = [f"Rows: {len(frame):,}", f"Columns: {len(names):,}"]
    # A value takes three characters or more, with its comma and space.
    for name, (_, series) in zip(names, frame.iloc[: width // 3].items(), strict=True):
        column = read_column(series)
        kind = "ord" if column.ordered else _TYPES[column.kind]
        line = f"$ {name:{longest}} <{kind}> {', '.join(_format_cells(column))}"
        lines.append(line if len(line) < width else line[: width - 2] + "…")
    print(printable("\n".join(lines)))


def _format_cells(column: Column) -> list[str]:
    if column.kind == "double":
        return align_numbers(column.values, _DIGITS)
    if column.kind == "other":
        return [f"<{type(value).__name__}>" for value in column.values]
    quoted = column.kind == "text" or any("," in level for level in column.levels)
    return [
        "NA" if pd.isna(each) else _format_cell(each, column, quoted) for each in column.to_array()
    ]


def _format_cell(value: Any, column: Column, quoted: bool) -> str:
    if quoted:
        return json.dumps(str(value), ensure_ascii=False)
    if column.kind == "logical":
        return "TRUE" if value else "FALSE"
    if column.kind in ("date", "datetime"):
        return f"{value:%Y-%m-%d}" if column.kind == "date" else f"{value:%Y-%m-%d %H:%M:%S}"
    return str(int(value) if column.kind == "integer" else value)
