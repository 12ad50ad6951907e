"""From text to a tree, with R's precedence. Nothing is evaluated."""

import json
import math
import re
from typing import NamedTuple, NoReturn

from pytidycv.core.wording import number_text
from pytidycv.formula.syntax import Call, Chain, Literal, Name, Node, Parenthesised, TextSpan, Unary

MAX_NESTING = 50
MAX_CHARACTERS = 500_000

_TOKEN = re.compile(
    r"""(?P<space>\s+|\#[^\n]*)
    |(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?L?)
    |(?P<name>([^\W\d]|\.)[\w.]*(::[\w.]+)?)
    |(?P<backticked>`([^`\\]|\\.)+`)
    |(?P<string>"([^"\\]|\\.)*"|'([^'\\]|\\.)*')
    |(?P<mark>%[^%\s]*%|\*\*|[<>=!]=|&&|\|\||[-+*/^:~<>=!&|(),\[\]])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

_COMPARISON, _POWER = 4, 10
_BINARY = {
    **dict.fromkeys(["|", "||"], 1),
    **dict.fromkeys(["&", "&&"], 2),
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], _COMPARISON),
    **dict.fromkeys(["+", "-"], 5),
    **dict.fromkeys(["*", "/"], 6),
    **dict.fromkeys(["%in%", "%%", "%/%"], 7),
    ":": 8,
    "^": _POWER,
}
_UNARY = {"!": 3, "-": 9, "+": 9}

_WORDS: dict[str, tuple[float | bool | None, str]] = {
    **dict.fromkeys(["TRUE", "True"], (True, "TRUE")),
    **dict.fromkeys(["FALSE", "False"], (False, "FALSE")),
    **dict.fromkeys(["NULL", "None"], (None, "NULL")),
    **dict.fromkeys(["Inf", "np.inf"], (math.inf, "Inf")),
    **dict.fromkeys(["NA", "np.nan"], (math.nan, "NA")),
    **{word: (math.nan, word) for word in ["NaN", "NA_real_", "NA_integer_", "NA_character_"]},
}
# What a typeset page has in place of each mark.
LOOKALIKES = {
    "~": "\u223c\u02dc\uff5e",
    "-": "\u2212\u2013\u2014",
    "*": "\u2217",
    '"': "\u201c\u201d\u2018\u2019",
}
_ADVICE = {
    **{
        each: f"It only looks like `{mark}`, as happens in text from a PDF. Type it again."
        for mark, typeset in LOOKALIKES.items()
        for each in typeset
    },
    "=": "To compare, write `==`.",
    "~": "A formula has one `~`, between the outcome and the predictors.",
    "%": "The remainder is `%%`.",
    "$": "Write the column's name alone, and pass the table as `data`.",
    "[": "Write the column's name alone, and choose rows before fitting.",
    "{": "To put a Python value in, make the string an f-string.",
    "and": "Write `&`.",
    "or": "Write `|`.",
    **dict.fromkeys("`\"'", "It opens a quotation that is empty or never closed."),
}


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            TextSpan(text, MAX_CHARACTERS, len(text)).fail(
                f"The text is longer than {MAX_CHARACTERS:,} characters. Use `.` for all columns."
            )
        self.text = text
        self.tokens = [
            _Token(str(match.lastgroup), "^" if match[0] == "**" else match[0], *match.span())
            for match in _TOKEN.finditer(text)
            if match.lastgroup != "space"
        ]
        self.tokens.append(_Token("end", "", len(text), len(text)))
        self.position = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def accept(self, mark: str) -> bool:
        found = self.next.text == mark
        self.position += found
        return found

    def since(self, start: int) -> TextSpan:
        return TextSpan(self.text, start, self.tokens[self.position - 1].end)

    def fail(self, message: str) -> NoReturn:
        TextSpan(self.text, self.next.start, self.next.end).fail(message)

    def unexpected(self) -> NoReturn:
        token = self.next
        if token.kind == "end":
            self.fail("The text ends too soon: a name or a value should follow.")
        advice = _ADVICE.get(token.text, "")
        if not advice and token.kind != "mark":
            advice = "Join terms with `+`, and put a name with spaces or symbols between backticks."
        self.fail(f"Unexpected `{token.text[:40]}`. {advice}".strip())

    def finish(self) -> None:
        if self.next.kind != "end":
            self.unexpected()

    def expression(self, lowest: int = 0, depth: int = 0) -> Node:
        if depth > MAX_NESTING:
            self.fail(f"This is nested more than {MAX_NESTING} deep. Compute it as a column first.")
        start = self.next.start
        node = self.operand(depth + 1)
        while (level := _BINARY.get(self.next.text, -1)) >= lowest:
            rest: list[tuple[str, Node]] = []
            while _BINARY.get(operator := self.next.text) == level:
                if rest and level == _COMPARISON:
                    self.fail("Comparisons cannot be chained. Join them with `&`.")
                self.position += 1
                # Only the power groups to the right.
                rest.append((operator, self.expression(level + (level != _POWER), depth + 1)))
            node = Chain(self.since(start), node, tuple(rest))
        return node

    def operand(self, depth: int) -> Node:
        kind, text, start, _ = self.next
        if kind in ("stray", "end") or (kind == "mark" and text not in (*_UNARY, "(", "[")):
            self.unexpected()
        self.position += 1
        if text in _UNARY:
            operand = self.expression(_UNARY[text], depth)
            return Unary(self.since(start), text, operand)
        if kind == "mark":
            items = self.arguments(")" if text == "(" else "]", depth)
            if text == "(" and len(items) == 1 and not items[0][0]:
                return Parenthesised(self.since(start), items[0][1])
            # A Python list or tuple, as an f-string writes it.
            return Call(self.since(start), "c", items)
        if kind == "number":
            number = float(text.rstrip("L"))
            whole = text.endswith("L") and number.is_integer()
            return Literal(
                self.since(start), number, f"{number:.0f}" if whole else number_text(number)
            )
        if kind == "string":
            string = _unquote(text)
            return Literal(self.since(start), string, json.dumps(string, ensure_ascii=False))
        if kind == "backticked":
            return Name(self.since(start), _unquote(text))
        if self.accept("("):
            arguments = self.arguments(")", depth)
            return Call(self.since(start), text, arguments)
        if text in _WORDS:
            return Literal(self.since(start), *_WORDS[text])
        return Name(self.since(start), text)

    def arguments(self, closer: str, depth: int) -> tuple[tuple[str, Node], ...]:
        opener = self.tokens[self.position - 1]
        arguments = []
        while not self.accept(closer):
            if self.next.kind == "end":
                TextSpan(self.text, opener.start, opener.end).fail("This bracket is never closed.")
            keyword = ""
            if self.next.kind == "name" and self.tokens[self.position + 1].text == "=":
                keyword = self.next.text
                self.position += 2
            arguments.append((keyword, self.expression(depth=depth)))
            if closer == "]" and self.next.kind == "number":
                self.fail("A comma is missing. To put an array in an f-string, use its .tolist().")
            if not self.accept(",") and self.next.text not in (closer, ""):
                self.unexpected()
        return tuple(arguments)


def parse(text: str) -> Node:
    """Read one expression."""
    parser = _Parser(text)
    node = parser.expression()
    parser.finish()
    return node


def parse_sides(text: str) -> tuple[Node | None, Node]:
    """Read what stands on the left of a formula's `~`, if anything, and on its right."""
    parser = _Parser(text)
    left = None if parser.next.text == "~" else parser.expression()
    if not parser.accept("~"):
        parser.finish()
        parser.fail('A formula needs a `~` between the outcome and the predictors: "y ~ x + z".')
    right = parser.expression()
    parser.finish()
    return left, right
