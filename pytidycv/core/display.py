"""One summary of an object, shown as text in a terminal and as HTML in a notebook."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from html import escape

from attrs import frozen

from pytidycv.core.absent import PublicObject

SHOWN_ROWS = 10
LINE_WIDTH = 80
_CELL_WIDTH = 60
_PLAIN_MARKS = str.maketrans({"─": "-", "═": "=", "•": "*", "…": "...", "≥": ">=", "≤": "<="})


def printable(text: str) -> str:
    """Return text that `print` can write. Every `__repr__` and printout passes through here.

    Where output is not Unicode, as when Windows sends it to a file, rules and bullets become
    plain marks, and any other character that the encoding lacks becomes its escape.
    """
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return text.translate(_PLAIN_MARKS).encode(encoding, "backslashreplace").decode(encoding)
    return text


def format_title(title: str, mark: str = "─") -> str:
    return f"{mark * 2} {title} ".ljust(LINE_WIDTH, mark)


@frozen
class Printout:
    """Lines above a short table, and lines below it."""

    title: Sequence[str]
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    footer: Sequence[str] = ()

    def _cells(self) -> list[list[str]]:
        return [[_clip_cell(cell) for cell in row] for row in (self.header, *self.rows)]

    def text(self) -> str:
        cells = self._cells() if self.header else []
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join(
            [*(f"# {x}" for x in self.title), *table, *(f"# {x}" for x in self.footer)]
        )

    def html(self) -> str:
        # No colours are set, so that the notebook's own theme applies.
        def row_of(tag: str, cells: list[str]) -> str:
            style = "text-align:left;padding:0.2em 0.8em;white-space:nowrap"
            return "".join(f'<{tag} style="{style}">{escape(cell)}</{tag}>' for cell in cells)

        header, *rows = self._cells()
        body = "".join(f"<tr>{row_of('td', row)}</tr>" for row in rows)
        table = (
            f"<table><thead><tr>{row_of('th', header)}</tr></thead><tbody>{body}</tbody></table>"
        )
        title = "".join(f"<div><strong>{escape(line)}</strong></div>" for line in self.title)
        footer = "".join(f"<div>{escape(line)}</div>" for line in self.footer)
        # The classes keep a notebook from typesetting the text between two dollar signs.
        outer = 'class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto"'
        return f"<div {outer}>{title}{table if header else ''}{footer}</div>"


def _clip_cell(cell: str) -> str:
    line = " ".join(cell.splitlines())
    return line if len(line) <= _CELL_WIDTH else line[: _CELL_WIDTH - 1] + "…"


def first_rows(
    count: int, row: Callable[[int], Sequence[str]]
) -> tuple[list[Sequence[str]], list[str]]:
    """Make only the rows that are shown, and a footer that counts the others."""
    rows = [row(position) for position in range(min(count, SHOWN_ROWS))]
    return rows, [f"… and {count - SHOWN_ROWS:,} more"] if count > SHOWN_ROWS else []


class PrintedAsTable(PublicObject, ABC):
    """Gives a class its text and HTML display. Declare an attrs subclass with `repr=False`."""

    __slots__ = ()

    @abstractmethod
    def _make_printout(self) -> Printout: ...

    def __repr__(self) -> str:
        return printable(self._make_printout().text())

    def _repr_html_(self) -> str:
        return self._make_printout().html()
