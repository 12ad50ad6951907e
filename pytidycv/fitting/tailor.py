"""What is done to a model's predictions: a class threshold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import check_number, check_type, public
from pytidycv.core.column import Column
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import Predictions
from pytidycv.core.tuning import Tunable, Tune, fill_marks, find_marks
from pytidycv.dials import extract_parameter_set_dials


@public
def tailor() -> "Tailor":
    """Start a postprocessor, which adjusts a model's predictions. `add_tailor` takes it.

    Examples
    --------
    >>> tailor().adjust_probability_threshold(0.2)
    A postprocessor that predicts the event where its probability is at least 0.2.
    """
    return Tailor()


@public
def adjust_probability_threshold(x: "Tailor", threshold: float = 0.5) -> "Tailor":
    """Predict the event wherever its probability is at least `threshold`, which may be `tune()`.

    The outcome must have two classes. The event is its first level, or True, or 1, whatever
    `event_level` the metrics are given.

    Examples
    --------
    >>> flow = workflow("US ~ Price", logistic_reg(), tailor().adjust_probability_threshold(0))
    >>> seats = load_dataset("Carseats")
    >>> set(flow.fit(seats).predict(seats)[".pred_class"])
    {'No'}
    """
    checked = (
        threshold if isinstance(threshold, Tune) else check_number("threshold", threshold, 0, 1)
    )
    return evolve(check_tailor("x", x), threshold=checked)


def check_tailor(argument: str, value: object) -> "Tailor":
    return check_type(argument, value, Tailor, "a postprocessor: start with tailor()")


@frozen(repr=False)
class Tailor(PublicObject):
    """What `tailor` returns."""

    threshold: Any = None

    _internal = ("apply", "check", "finalize_marks", "tunables")

    def tunables(self) -> tuple[Tunable, ...]:
        ids = find_marks({"threshold": self.threshold})
        return tuple(Tunable(name, id) for name, id in ids.items())

    def finalize_marks(self, values: Mapping[str, Any]) -> "Tailor":
        chosen = fill_marks({"threshold": self.threshold}, values)
        return adjust_probability_threshold(self, **chosen) if chosen else self

    def check(self, mode: str) -> None:
        if self.threshold is not None and mode != "classification":
            raise ArgumentError("A probability threshold needs a classification model. Remove it.")

    def apply(self, predictions: Predictions, classes: Column | None, event: int) -> Predictions:
        if self.threshold is None or classes is None:
            return predictions
        if len(classes.levels) != 2:
            raise ArgumentError(
                "A probability threshold needs two classes, but the outcome has "
                f"{len(classes.levels)}. Remove the threshold, or the levels that are not used."
            )
        is_event = predictions.values[..., event] >= self.threshold
        return Predictions(predictions.values, np.where(is_event, event, 1 - event))

    def __repr__(self) -> str:
        if self.threshold is None:
            return "A postprocessor with no adjustments."
        return (
            "A postprocessor that predicts the event where its probability is at least "
            f"{self.threshold}."
        )

    adjust_probability_threshold = adjust_probability_threshold
    extract_parameter_set_dials = extract_parameter_set_dials
