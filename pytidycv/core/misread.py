"""Telling numbers that were read as text from labels."""

import re

import numpy as np

from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.core.wording import listed

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_FORMATTED_NUMBER = re.compile(r"\s*[-+(\u2212\u2013]?[$€£]?\s*\d[\d.,' \xa0]*[%$€£)]?\s*")
_FEW_LEVELS = 10


def refuse_numbers_as_text(name: str, column: Column) -> None:
    """Refuse text with many distinct values that are nearly all numbers: it was misread."""
    if column.kind != "text":
        return
    present = np.flatnonzero(column.counts())
    mostly_distinct = len(present) > max(4, len(column) / 2)
    if len(present) <= _FEW_LEVELS and not mostly_distinct:
        return
    first = [column.levels[code] for code in present[:1000]]
    numbers = sum(bool(_NUMBER.fullmatch(x) or _FORMATTED_NUMBER.fullmatch(x)) for x in first)
    if numbers < 0.75 * len(first):
        return
    odd = [x for x in (column.levels[code] for code in present) if not _NUMBER.fullmatch(x)]
    quoted = listed(odd or first[:3], mark='"')
    cause = f"because of {quoted}" if odd else f"such as {quoted}"
    raise DataError(
        f"Column `{name}` holds numbers read as text, {cause}. Convert it, for example with "
        f'pd.to_numeric(data["{name}"], errors="coerce"). If its values are labels, write '
        f"factor({name}) in a formula, or give the column the category dtype."
    )
