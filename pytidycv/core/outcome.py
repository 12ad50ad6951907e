"""Outcomes as classes, and what a model predicts for them."""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints, Rows
from pytidycv.core.checks import refuse
from pytidycv.core.column import MISSING, Column, level_name, make_codes
from pytidycv.core.errors import DataError
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.wording import list_items

EventLevel = str | bool | int | None


@frozen(eq=False)
class Predictions:
    """Predictions of one or more candidate models for the same rows. NaN is no prediction.

    Examples
    --------
    >>> import numpy as np
    >>> Predictions(np.array([[1.5, 2.5]])).values.shape
    (1, 2)
    """

    # Shaped (candidates, rows) for numbers, (candidates, rows, classes) for probabilities.
    values: Floats
    # Shaped (candidates, rows), where the class is not simply the first most probable one.
    classes: Ints | None = None

    def take(self, candidates: slice = slice(None), rows: Rows = slice(None)) -> "Predictions":
        classes = None if self.classes is None else self.classes[candidates, rows]
        return Predictions(self.values[candidates, rows], classes)

    def class_codes(self) -> Ints:
        """Return the predicted classes, with -1 where there is no prediction."""
        classes = self.values.argmax(axis=-1) if self.classes is None else self.classes
        return np.where(np.isnan(self.values[..., 0]), MISSING, classes)


def is_indicator(column: Column) -> bool:
    """Whether a column is boolean or holds only 0 and 1, so that its event is True or 1."""
    if column.kind == "logical":
        return True
    values = column.values
    return column.is_numeric and bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def as_classes(name: str, column: Column) -> Column:
    """Read categories, text, booleans or 0/1 values as a category."""
    if column.is_nominal:
        refuse_numbers_as_text(name, column)
        return column.as_factor()
    if not is_indicator(column):
        holds = "numbers other than 0 and 1" if column.is_numeric else column.holds
        raise DataError(
            f"Classification needs classes, but `{name}` holds {holds}. "
            f'If they are labels, convert them with data["{name}"].astype("category").'
        )
    labels = (False, True) if column.kind == "logical" else (0, 1)
    return Column(
        "category", make_codes(column.values), tuple(map(level_name, labels)), labels=labels
    )


def probability_names(classes: Column) -> list[str]:
    """Name the column of each class's probability: `.pred_Yes`, `.pred_True`, `.pred_1`."""
    return [
        f".pred_{label if isinstance(label, bool) else level}"
        for label, level in zip(classes.labels or classes.levels, classes.levels, strict=True)
    ]


def event_code(truth: Column, classes: Column, event_level: EventLevel) -> int:
    """Return the position of the event among the classes that `as_classes(truth)` gave."""
    if event_level is None:
        return 0 if truth.is_nominal else 1
    if event_level in ("first", "second"):
        return int(event_level == "second")
    for names in (classes.levels, classes.labels or (), [str(x) for x in classes.labels or ()]):
        if event_level in names:
            return list(names).index(event_level)
    levels = list_items(classes.labels or classes.levels)
    refuse("event_level", f'"first", "second" or a level of the outcome: {levels}', event_level)
