"""Numbers laid out as R prints them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.display import LINE_WIDTH
from pytidycv.core.wording import align_numbers

_MOST_NUMBERS = 200
_MOST_LINES = 40
_SMALLEST_P = float(np.finfo(float).eps)
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_STARS_KEY = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def format_named_numbers(names: Sequence[str], values: Iterable[float], spaces: int = 2) -> str:
    """Write names above numbers, wrapped to the width of a console."""
    texts = align_numbers(list(values)[:_MOST_NUMBERS])
    width = max(map(len, [*names[:_MOST_NUMBERS], *texts]), default=0)
    across = max(LINE_WIDTH // (width + spaces), 1)
    lines = [
        (" " * spaces).join(cell.rjust(width) for cell in row[start : start + across])
        for start in range(0, len(texts), across)
        for row in (names[:_MOST_NUMBERS], texts)
    ]
    if len(names) > _MOST_NUMBERS:
        lines.append(f"... and {len(names) - _MOST_NUMBERS:,} more")
    return "\n".join(lines)


def round_to_largest(values: Floats, digits: int) -> Floats:
    """Keep only the decimals that the largest value needs for about `digits` significant ones."""
    largest = abs(values[np.isfinite(values)]).max(initial=0)
    return values.round(max(round(digits - np.log10(largest)), 0)) if largest else values


def format_p_values(p: Floats, digits: int) -> list[str]:
    """Write a column of p-values: the small ones share one layout, and the others another."""
    texts = np.full(len(p), "NA", dtype=object)
    for group in (p >= 1e-4, (p >= _SMALLEST_P) & (p < 1e-4)):
        texts[group] = align_numbers(p[group], digits)
    # The bound takes the room that the others leave it.
    width = max((len(text) for text in texts[p >= _SMALLEST_P]), default=6 if digits < 4 else 9)
    texts[p < _SMALLEST_P] = "<2e-16" if width <= 6 else "< 2e-16" if width < 9 else "< 2.2e-16"
    return list(texts)


def format_columns(columns: Mapping[str, Sequence[str]]) -> str:
    """Lay out columns of text under their names, aligned to the right."""
    cells = [[name, *texts] for name, texts in columns.items()]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in cells]
    return "\n".join(map(" ".join, zip(*padded, strict=True)))


def format_starred_table(
    rows: Sequence[str], columns: Mapping[str, Sequence[str]], p: Floats | None
) -> str:
    """Lay out columns of text beside the names of the rows, with stars for small p-values."""
    margin = max(map(len, rows), default=0)
    lines = format_columns({"": [name.ljust(margin) for name in rows], **columns}).split("\n")
    if p is not None and (p < _STARS[-1][0]).any():
        for row, value in enumerate(p, 1):
            lines[row] += next((f" {mark}" for limit, mark in _STARS if value < limit), "")
        lines += ["---", _STARS_KEY]
    return "\n".join(line.rstrip() for line in lines)


def format_matrix(rows: Sequence[str], columns: Sequence[str], values: Floats) -> str:
    """Write a matrix as R prints one, wrapped to the width of a console; only its top left."""
    labels = ["", *rows[:_MOST_LINES]]
    margin = max(map(len, labels))
    blocks: list[list[str]] = []
    for name, column in zip(columns[:_MOST_LINES], values[:_MOST_LINES].T, strict=False):
        cells = [name, *align_numbers(column)]
        width = max(map(len, cells)) + 1
        if not blocks or len(blocks[-1][0]) + width > LINE_WIDTH:
            blocks.append([label.ljust(margin) for label in labels])
        blocks[-1] = [
            line + cell.rjust(width) for line, cell in zip(blocks[-1], cells, strict=True)
        ]
    lines = [line for block in blocks for line in block]
    if max(values.shape) > _MOST_LINES:
        lines.append(f"... of {len(rows):,} rows and {len(columns):,} columns")
    return "\n".join(lines)
