"""The step that takes dates apart."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_flag, public
from pytidycv.core.collation import sort_key
from pytidycv.core.column import MISSING, Column
from pytidycv.core.design import Invariance
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import (
    Change,
    LearnedStep,
    Replacing,
    TrainingRows,
    argument,
    frozen_list,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_NAMES = {
    "dow": ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"),
    "month": (
        *("January", "February", "March", "April", "May", "June", "July", "August"),
        *("September", "October", "November", "December"),
    ),
}


def _decimal(moments: pd.DatetimeIndex) -> Any:
    days = moments.day_of_year - 1 + (moments - moments.normalize()) / pd.Timedelta(days=1)
    return moments.year + days / (365 + moments.is_leap_year)


_FEATURES: dict[str, Callable[[pd.DatetimeIndex], Any]] = {
    "year": lambda moments: moments.year,
    "doy": lambda moments: moments.day_of_year,
    "mday": lambda moments: moments.day,
    "week": lambda moments: (moments.day_of_year - 1) // 7 + 1,
    "decimal": _decimal,
    "quarter": lambda moments: moments.quarter,
    "semester": lambda moments: (moments.quarter + 1) // 2,
    "dow": lambda moments: (moments.day_of_week + 1) % 7 + 1,
    "month": lambda moments: moments.month,
}


def _check_features(name: str, value: object) -> None:
    for feature in value if isinstance(value, tuple) and value else [value]:
        check_choice(name, feature, _FEATURES)


class DateFeatures(Replacing):
    name, title, accepts = "date", "Date features from", "dates"
    tidy_columns, invariance = ("value", "ordinal"), Invariance.ROWS

    features: Any = argument(_check_features, converter=frozen_list)
    abbr: bool = argument(check_flag)
    label: bool = argument(check_flag)
    ordinal: bool = argument(check_flag)

    @property
    def _wanted(self) -> tuple[str, ...]:
        return (self.features,) if isinstance(self.features, str) else tuple(self.features)

    def _listing(self, terms: Sequence[str]) -> dict[str, Any]:
        return {
            "terms": [term for term in sorted(terms, key=sort_key) for _ in self._wanted],
            "value": sorted(self._wanted) * len(terms),
            "ordinal": self.ordinal,
        }

    def settings(self) -> dict[str, Any]:
        return self._listing(self.terms())

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = [
            Change(
                (name,),
                tuple(f"{name}_{feature}" for feature in self._wanted),
                partial(self._taken_apart, data.columns[name].timezone),
            )
            for name in names
        ]
        return LearnedStep(names, changes, self.dropped(names), self._listing(names))

    def _taken_apart(self, timezone: Any, column: Column) -> list[Column]:
        moments = pd.DatetimeIndex(evolve(column, timezone=timezone).to_array()).tz_localize(None)
        return [
            self._column(feature, np.asarray(_FEATURES[feature](moments), dtype=np.float64))
            for feature in self._wanted
        ]

    def _column(self, feature: str, values: Floats) -> Column:
        if not (self.label and feature in _NAMES):
            return Column("double" if feature == "decimal" else "integer", values)
        levels = tuple(name[:3] if self.abbr else name for name in _NAMES[feature])
        codes = np.nan_to_num(values - 1, nan=MISSING).astype(np.int32)
        return Column("category", codes, levels, self.ordinal)


@public
def step_date(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    features: str | Sequence[str] = ("dow", "month", "year"),
    abbr: bool = True,
    label: bool = True,
    ordinal: bool = False,
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Add columns for the parts of dates.

    Parameters
    ----------
    features
        Any of "year", "semester", "quarter", "month", "week", "doy" (day of the year), "mday"
        (of the month), "dow" (of the week, from Sunday) and "decimal" (the year with a fraction).
    abbr, label, ordinal
        Whether months and weekdays have short names; have names, in English, rather than
        numbers; and are ordered.

    Examples
    --------
    >>> data = pd.DataFrame({"day": pd.to_datetime(["2024-02-29"])})
    >>> recipe("~ day", data).step_date("day").prep().juice().day_dow.tolist()
    ['Thu']
    """
    return self.add_step(
        DateFeatures(
            *selectors,
            role=role,
            features=features,
            abbr=abbr,
            label=label,
            ordinal=ordinal,
            keep_original_cols=keep_original_cols,
            skip=skip,
            id=id,
        )
    )
