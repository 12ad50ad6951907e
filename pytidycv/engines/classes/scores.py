"""What the multinomial, discriminant and naive Bayes engines have in common."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_number, refuse
from pytidycv.core.errors import warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import listed
from pytidycv.engines.base import Training
from pytidycv.engines.printing import aligned_numbers, named_numbers

_MOST_LINES = 40
_LINE_WIDTH = 80


@frozen(eq=False)
class Classes:
    """The outcome's levels, and the codes of those that have training rows."""

    levels: tuple[str, ...]
    present: Ints

    @classmethod
    def of(cls, training: Training) -> "Classes":
        return cls(training.classes, np.flatnonzero(np.bincount(training.y)))

    @property
    def names(self) -> list[str]:
        return [self.levels[code] for code in self.present]

    def warn_of_empty(self) -> None:
        if len(self.present) < len(self.levels):
            names = set(self.names)
            empty = listed((level for level in self.levels if level not in names), mark='"')
            warn(f"No training row has the class {empty}, so its probability is always 0.")

    def predictions(self, scores: Floats) -> Predictions:
        """Turn log-probabilities, shaped (classes, rows) and known up to a constant, into those."""
        with np.errstate(invalid="ignore"):
            scores -= scores.max(axis=0)
            np.exp(scores, out=scores)
            scores /= scores.sum(axis=0)
        values = np.zeros((len(self.levels), scores.shape[1]))
        values[self.present] = scores
        values[:, np.isnan(scores[0])] = np.nan
        return Predictions(values.T[None])

    def priors(self, given: tuple[float, ...] | None, counts: Floats) -> Floats:
        """Give the probability of each class that is present: by default, its share of rows."""
        if given is not None:
            if len(given) != len(self.levels):
                refuse("prior", f"a probability for each of {listed(self.levels)}", given)
            counts = np.array(given)[self.present]
        return counts / float(counts.sum())

    def describe_priors(self, priors: Floats) -> str:
        return "Prior probabilities of groups:\n" + named_numbers(self.names, priors)


def prior_field() -> Any:
    """The argument `prior`: a probability for each level of the outcome, in their order."""

    def checked(value: Any) -> tuple[float, ...] | None:
        if value is None:
            return None
        if isinstance(value, str | dict) or not isinstance(value, Iterable):
            refuse("prior", "a list with a probability for each class", value)
        priors = tuple(check_number("prior", each, 0, 1, strict=True) for each in value)
        if abs(sum(priors) - 1) > 1e-5:
            refuse("prior", "probabilities that add up to 1", value)
        return priors

    return field(default=None, converter=checked)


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
