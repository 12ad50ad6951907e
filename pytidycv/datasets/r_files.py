"""`read_rds` and `read_rdata`: R's own files, which keep what a CSV loses.

rdata parses a file, and this module converts its tables and vectors. rdata's own converter leaves
times as numbers, and fails on a level that is missing or on a function saved beside a table.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import public, refuse
from pytidycv.core.errors import DataError
from pytidycv.core.wording import list_items

_VECTORS = ("LGL", "INT", "REAL", "CPLX", "STR")
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_LATIN_1 = 4


@public
def read_rds(file: str | os.PathLike[str]) -> pd.DataFrame:
    """Read the table that R's `saveRDS` or `write_rds` saved.

    Factors keep their levels in order; dates, times, logicals and missing integers keep their
    types. Row names that are text become the index.

    Parameters
    ----------
    file
        The path of an .rds file that holds a data frame, tibble or matrix.

    Examples
    --------
    >>> import pathlib, tempfile, rdata
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "iris.rds")
    ...     rdata.write_rds(path, load_dataset("iris"))
    ...     read_rds(path)["Species"].cat.categories.tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    saved = _parse_file(file, ".rds")
    if saved.type == "LIST":
        raise DataError(f"{file} was written by R's save(). Read it with read_rdata().")
    if not saved.is_table:
        raise DataError(
            f"{file} holds {saved.describe()}, not a table. In R, make a data frame of what you "
            "need, and save that with saveRDS()."
        )
    return _convert_table(saved)


@public
def read_rdata(file: str | os.PathLike[str]) -> dict[str, Any]:
    """Read the tables that R's `save` saved, by name, with their types as in `read_rds`.

    Parameters
    ----------
    file
        The path of an .RData or .rda file that holds one table or more.

    Returns
    -------
    A dict with a DataFrame for each table and a Series for each vector. Other objects, such as
    fitted models and functions, are left out.

    Examples
    --------
    >>> import pathlib, tempfile, rdata
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "lesson.RData")
    ...     rdata.write_rda(path, {"flowers": load_dataset("iris")})
    ...     read_rdata(path)["flowers"].shape
    (150, 5)
    """
    saved = _parse_file(file, ".rda")
    if saved.type not in ("LIST", "NILVALUE"):
        raise DataError(f"{file} was written by R's saveRDS(). Read it with read_rds().")
    objects = dict(saved.walk_pairlist())
    if not any(each.is_table for each in objects.values()):
        held = list_items((f"`{name}` ({each.describe()})" for name, each in objects.items()), "")
        raise DataError(
            f"{file} holds no table{', only ' if held else ''}{held}. In R, make a data frame of "
            "what you need, and save that."
        )
    return {
        name: _convert_table(each)
        if each.is_table
        else pd.Series(_convert_vector(each), each.read_texts("names") or None, name=name)
        for name, each in objects.items()
        if each.is_table or each.type in _VECTORS
    }


class _SavedObject:
    """One of R's objects, as rdata parsed it."""

    def __init__(self, parsed: Any) -> None:
        self._parsed = parsed = parsed.referenced_object or parsed
        self.type: str = parsed.info.type.name
        self.value = parsed.value
        has_attributes = parsed.attributes and self.type in (*_VECTORS, "VEC", "S4")
        self.attributes = (
            dict(_SavedObject(parsed.attributes).walk_pairlist()) if has_attributes else {}
        )

    def walk_pairlist(self) -> Iterator[tuple[str, "_SavedObject"]]:
        """Walk a pairlist, which is how R stores attributes and the objects of `save`."""
        link = self._parsed
        while link.info.type.name == "LIST":
            if link.tag is not None:
                yield str(_decode_text(_SavedObject(link.tag).value)), _SavedObject(link.value[0])
            link = link.value[1]

    def read_texts(self, attribute: str) -> list[Any]:
        found = self.attributes.get(attribute)
        return [_decode_text(each) for each in found.value] if found and found.type == "STR" else []

    @property
    def shape(self) -> list[int]:
        return list(self.attributes["dim"].value) if "dim" in self.attributes else []

    @property
    def is_table(self) -> bool:
        is_matrix = self.type in _VECTORS and len(self.shape) == 2
        return is_matrix or (self.type == "VEC" and "data.frame" in self.read_texts("class"))

    def describe(self) -> str:
        if classes := self.read_texts("class"):
            return f'an object of class "{classes[0]}"'
        kinds = dict.fromkeys(_VECTORS, "a vector") | {"VEC": "a list", "CLO": "a function"}
        return kinds.get(self.type, "something else")


def _parse_file(file: object, extension: str) -> _SavedObject:
    from rdata.parser import parse_data

    if not isinstance(file, str | os.PathLike):
        refuse("file", "the path of a file", file)
    if "://" in str(file):
        refuse("file", "the path of a file on this computer", file, "Download it first.")
    path = Path(file).expanduser()
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"{path.absolute()} cannot be read: {error.strerror}.") from error
    try:
        return _SavedObject(parse_data(content, extension=extension).object)
    except Exception as error:  # rdata has no error class of its own.
        raise DataError(
            f"{file} cannot be read as one of R's data files. It may be damaged, or of another "
            "kind, such as a CSV or a web page. If R can open it, it holds an object that only R "
            "can read: save the table alone there, with saveRDS()."
        ) from error


def _decode_text(parsed: Any) -> str | None:
    if parsed.value is None:
        return None
    try:
        return str(parsed.value, "cp1252" if parsed.info.gp & _LATIN_1 else "utf-8")
    except UnicodeDecodeError:
        # Older R on Windows saved text in its own encoding without marking it.
        return str(parsed.value, "cp1252", "replace")


def _convert_table(saved: _SavedObject) -> pd.DataFrame:
    if saved.shape:
        rows, width = saved.shape
        labels = (
            saved.attributes["dimnames"].value if "dimnames" in saved.attributes else [None] * 2
        )
        index, names = (
            [_decode_text(x) for x in getattr(each, "value", None) or ()] for each in labels
        )
        cells = _convert_vector(saved)
        parts = [pd.Series(cells[j * rows : (j + 1) * rows]) for j in range(width)]
        names = names or [f"V{j + 1}" for j in range(width)]
    else:
        index, names, parts = saved.read_texts("row.names"), [], []
        given = saved.read_texts("names") or [f"V{j + 1}" for j in range(len(saved.value))]
        for name, parsed in zip(given, saved.value, strict=True):
            column = _SavedObject(parsed)
            if not column.is_table:
                names.append(name)
                parts.append(pd.Series(_convert_vector(column)))
                continue
            # scale() and poly() leave a matrix inside a column.
            inner = _convert_table(column).reset_index(drop=True)
            names += [f"{name}.{each}" for each in inner] if inner.shape[1] != 1 else [name]
            parts += [part for _, part in inner.items()]
    if not parts:
        return pd.DataFrame()
    table = pd.DataFrame(dict(enumerate(parts))).set_axis(names, axis=1)
    # Row numbers that survived a filter are saved as text, and are no names.
    return table if all(str(each).isdigit() for each in index) else table.set_axis(index)


def _convert_vector(saved: _SavedObject) -> Any:
    classes = saved.read_texts("class")
    if saved.type == "STR":
        texts = [_decode_text(each) for each in saved.value]
        return pd.Series(texts, dtype=object).infer_objects().array
    if "POSIXlt" in classes or saved.type not in (*_VECTORS, "VEC"):
        raise DataError(
            f"A column is {saved.describe()}, which cannot be read. In R, remove it or convert it "
            "(times with as.POSIXct()), and save the table again."
        )
    if saved.type == "VEC":
        cells = np.empty(len(saved.value), object)
        for row, cell in enumerate(map(_SavedObject, saved.value)):
            if cell.type != "NILVALUE":
                cells[row] = _convert_table(cell) if cell.is_table else list(_convert_vector(cell))
        return cells
    values, missing = np.ma.getdata(saved.value), np.ma.getmaskarray(saved.value)
    if "factor" in classes:
        levels = pd.Index(saved.read_texts("levels"))
        # addNA() makes a level of the missing value, which pandas does not allow.
        renumbered = np.append(-1, np.where(levels.isna(), -1, levels.notna().cumsum() - 1))
        codes = renumbered[np.where(missing, 0, values)]
        return pd.Categorical.from_codes(codes, levels.dropna(), "ordered" in classes)
    if "integer64" in classes:
        values = values.view(np.int64)
        missing = values == np.iinfo(np.int64).min
    if {"Date", "POSIXct", "difftime"} & set(classes):
        return _convert_times(saved, np.where(missing | ~np.isfinite(values), np.nan, values))
    if values.dtype.kind == "b":
        return pd.arrays.BooleanArray(values, missing) if missing.any() else values
    if values.dtype.kind == "i":
        values = values.astype(np.int64)
        return pd.arrays.IntegerArray(values, missing) if missing.any() else values
    # R's missing double is a signalling NaN, on which numpy's arithmetic warns.
    return np.where(np.isnan(values), np.nan, values)


def _convert_times(saved: _SavedObject, numbers: Any) -> Any:
    classes = saved.read_texts("class")
    if "Date" in classes:
        return (np.floor(numbers) * _SECONDS["days"]).astype("datetime64[s]")
    if "difftime" in classes:
        return np.round(numbers * _SECONDS[saved.read_texts("units")[0]] * 1e6).astype(
            "timedelta64[us]"
        )
    instants = pd.DatetimeIndex(np.round(numbers * 1e6).astype("datetime64[us]"), tz="UTC")
    zone = next(iter(saved.read_texts("tzone")), "")
    if not zone:
        # R shows this computer's clock.
        return instants.tz_convert("tzlocal()").tz_localize(None)
    try:
        return instants.tz_convert(zone)
    except KeyError:
        # R, too, reads a name that it does not know, such as "CDT", as UTC.
        return instants
