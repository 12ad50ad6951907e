"""Numbers laid out as R prints them."""

from collections.abc import Iterable, Sequence

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.wording import number_text

_LINE_WIDTH = 80
_MOST_NUMBERS = 200
_MOST_LINES = 40


def aligned_numbers(values: Iterable[float], digits: int = 4) -> list[str]:
    """Write numbers with one count of decimals: enough to give each `digits` significant ones."""
    numbers = [float(value) for value in values]
    finite = [number for number in numbers if np.isfinite(number)]
    parts = [f"{abs(number):.{digits - 1}e}".split("e") for number in finite]
    places = [(len(mantissa.rstrip("0")) - 2, int(power)) for mantissa, power in parts]
    decimals = max([0, *(needed - power for needed, power in places)])
    mantissa_decimals = max([0, *(needed for needed, _ in places)])
    fixed, scientific = f".{decimals}f", f".{mantissa_decimals}e"
    form = min(fixed, scientific, key=lambda form: max([0, *(len(f"{x:{form}}") for x in finite)]))
    return [
        f"{number:{form}}" if np.isfinite(number) else number_text(number).replace("NaN", "NA")
        for number in numbers
    ]


def named_numbers(names: Sequence[str], values: Iterable[float]) -> str:
    """Write names above numbers, wrapped to the width of a console."""
    texts = aligned_numbers(list(values)[:_MOST_NUMBERS])
    width = max(map(len, [*names[:_MOST_NUMBERS], *texts]), default=0)
    across = max(_LINE_WIDTH // (width + 2), 1)
    lines = [
        "  ".join(cell.rjust(width) for cell in row[start : start + across])
        for start in range(0, len(texts), across)
        for row in (names[:_MOST_NUMBERS], texts)
    ]
    if len(names) > _MOST_NUMBERS:
        lines.append(f"… and {len(names) - _MOST_NUMBERS:,} more")
    return "\n".join(lines)


def p_value_text(p: float, digits: int = 3) -> str:
    if np.isnan(p):
        return "NA"
    return f"< {2.22e-16:.{max(digits - 3, 0)}e}" if p < 2.22e-16 else number_text(p, digits)


def matrix_text(rows: Sequence[str], columns: Sequence[str], values: Floats) -> str:
    """Write a matrix as R prints one, wrapped to the width of a console; only its top left."""
    labels = ["", *rows[:_MOST_LINES]]
    margin = max(map(len, labels))
    blocks: list[list[str]] = []
    for name, column in zip(columns[:_MOST_LINES], values[:_MOST_LINES].T, strict=False):
        cells = [name, *aligned_numbers(column)]
        width = max(map(len, cells)) + 1
        if not blocks or len(blocks[-1][0]) + width > _LINE_WIDTH:
            blocks.append([label.ljust(margin) for label in labels])
        blocks[-1] = [
            line + cell.rjust(width) for line, cell in zip(blocks[-1], cells, strict=True)
        ]
    lines = [line for block in blocks for line in block]
    if max(values.shape) > _MOST_LINES:
        lines.append(f"… of {len(rows):,} rows and {len(columns):,} columns")
    return "\n".join(lines)
