"""The classes that a model has seen, and how its scores become their probabilities."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_number, refuse
from pytidycv.core.errors import FitError, warn
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import list_items
from pytidycv.engines.arguments import check_one_per_class
from pytidycv.engines.base import Training
from pytidycv.engines.likelihoods import softmax
from pytidycv.engines.printing import format_named_numbers

# Probabilities this near are a tie, such as a balanced level gives. Otherwise the class would
# depend on rounding, and so on the order of the rows and on whether work was shared.
_TIE = 1e-7


@frozen(eq=False)
class PresentClasses:
    """The outcome's levels, and the codes of those that have training rows."""

    levels: tuple[str, ...]
    present: Ints

    @classmethod
    def of(cls, training: Training) -> "PresentClasses":
        return cls(training.classes, np.flatnonzero(np.bincount(training.y)))

    @classmethod
    def two_of(cls, training: Training, model: str = "Logistic regression") -> "PresentClasses":
        classes = cls.of(training)
        if len(classes.present) > 2:
            names = list_items(classes.names, mark='"')
            raise FitError(
                f"{model} needs two classes, but `{training.design.outcome_name}` has "
                f"{len(classes.present):,}: {names}. Use multinom_reg()."
            )
        return classes

    @property
    def names(self) -> list[str]:
        return [self.levels[code] for code in self.present]

    def positions(self, codes: Ints) -> Ints:
        """Number the classes of training rows from 0, in the order of `present`."""
        numbers = np.zeros(len(self.levels), dtype=np.intp)
        numbers[self.present] = np.arange(len(self.present))
        return numbers[codes]

    def warn_of_empty(self) -> None:
        if len(self.present) < len(self.levels):
            names = set(self.names)
            empty = list_items((level for level in self.levels if level not in names), mark='"')
            warn(f"No training row has the class {empty}, so its probability is always 0.")

    def spread(self, shares: Sequence[Floats] | Floats) -> Floats:
        """Give a last axis with every level, from an array for each class that is present."""
        values = np.zeros((len(self.levels), *shares[0].shape))
        for code, share in zip(self.present, shares, strict=True):
            values[code] = share
        return np.moveaxis(values, 0, -1)

    def predictions(self, scores: Floats) -> Predictions:
        """Read log-probabilities, shaped (candidates, classes, rows), known up to a constant."""
        with np.errstate(invalid="ignore"):
            shares = softmax(scores)
        values = self.spread(shares.swapaxes(0, 1))
        values[np.isnan(shares[:, 0])] = np.nan
        first_best = (shares >= shares.max(axis=1, keepdims=True) - _TIE).argmax(axis=1)
        return Predictions(values, self.present.take(first_best))

    def predictions_of_two(self, first: Floats, second: Floats) -> Predictions:
        """Read probabilities shaped (candidates, rows). As in R, a tie goes to the second."""
        return Predictions(self.spread([first, second]), self.present.take(second >= first - _TIE))

    def bounds_of_two(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Give bounds on every level's probability, from those on the second class's."""
        return self.spread([1 - high, low]), self.spread([1 - low, high])

    def priors(self, given: tuple[float, ...] | None, counts: Floats) -> Floats:
        """Give the probability of each class that is present: by default, its share of rows."""
        check_one_per_class("prior", given, self.levels)
        if given is not None:
            counts = np.array(given)[self.present]
        return counts / float(counts.sum())

    def describe_priors(self, priors: Floats) -> str:
        return "Prior probabilities of groups:\n" + format_named_numbers(self.names, priors)


def prior_field() -> Any:
    """The argument `prior`: a probability for each level of the outcome, in their order."""

    def check_priors(value: Any) -> tuple[float, ...] | None:
        if value is None:
            return None
        if isinstance(value, str | dict) or not isinstance(value, Iterable):
            refuse("prior", "a list with a probability for each class", value)
        priors = tuple(check_number("prior", each, 0, 1, strict=True) for each in value)
        if abs(sum(priors) - 1) > 1e-5:
            refuse("prior", "probabilities that add up to 1", value)
        return priors

    return field(default=None, converter=check_priors)
