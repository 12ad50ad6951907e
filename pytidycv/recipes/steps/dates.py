"""Steps that take dates apart, and mark holidays."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import as_tuple, check_choice, check_flag, public, refuse
from pytidycv.core.collation import sort_key
from pytidycv.core.column import Column, make_codes
from pytidycv.core.design import Invariance
from pytidycv.core.wording import did_you_mean
from pytidycv.recipes.arguments import argument
from pytidycv.recipes.holidays import HOLIDAYS, holiday_dates
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import Change, DerivingStep, LearnedStep, TrainingRows, add_built_in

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


def _local_times(column: Column) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(column.to_array()).tz_localize(None)


def _check_features(name: str, value: Any) -> None:
    for feature in value or [None]:
        check_choice(name, feature, _FEATURES)


class DateFeatures(DerivingStep):
    name, title, accepts = "date", "Date features from", "dates"
    tidy_columns, invariance = ("value", "ordinal"), Invariance.ROWS

    features: tuple[str, ...] = argument(_check_features, converter=as_tuple)
    abbr: bool = argument(check_flag)
    label: bool = argument(check_flag)
    ordinal: bool = argument(check_flag)

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {
            "terms": [term for term in sorted(terms, key=sort_key) for _ in self.features],
            "value": sorted(self.features) * len(terms),
            "ordinal": self.ordinal,
        }

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = [
            Change((name,), tuple(f"{name}_{x}" for x in self.features), self._take_apart)
            for name in names
        ]
        return LearnedStep(names, changes, self.list_drops(names))

    def _take_apart(self, column: Column) -> list[Column]:
        moments = _local_times(column)
        return [
            self._make_column(feature, np.asarray(_FEATURES[feature](moments), dtype=np.float64))
            for feature in self.features
        ]

    def _make_column(self, feature: str, values: Floats) -> Column:
        if not (self.label and feature in _NAMES):
            return Column("double" if feature == "decimal" else "integer", values)
        levels = tuple(name[:3] if self.abbr else name for name in _NAMES[feature])
        return Column("category", make_codes(values - 1), levels, self.ordinal)


def _check_holidays(name: str, value: Any) -> None:
    for holiday in value or [None]:
        if holiday not in HOLIDAYS:
            rule = "names that list_holidays() gives"
            refuse(name, rule, holiday, did_you_mean(holiday, HOLIDAYS))


class Holidays(DerivingStep):
    name, title, accepts = "holiday", "Holiday features from", "dates"
    tidy_columns, invariance = ("holiday",), Invariance.ROWS

    holidays: tuple[str, ...] = argument(_check_holidays, converter=as_tuple)

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        repeated = [term for term in terms for _ in self.holidays]
        return {"terms": repeated, "holiday": self.holidays * len(terms)}

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = [
            Change((name,), tuple(f"{name}_{x}" for x in self.holidays), self._mark)
            for name in names
        ]
        return LearnedStep(names, changes, self.list_drops(names))

    def _mark(self, column: Column) -> list[Column]:
        codes, days = pd.factorize(_local_times(column).to_numpy().astype("datetime64[D]"))
        dates = days.astype("datetime64[D]").tolist()
        places, years = {x: place for place, x in enumerate(dates)}, {x.year for x in dates}
        made = []
        for holiday in self.holidays:
            # A missing date has the code -1.
            marks = np.append(np.zeros(len(dates)), np.nan)
            own = (date for year in years for date in holiday_dates(holiday, year))
            marks[[places[date] for date in own if date in places]] = 1
            made.append(Column("integer", marks.take(codes)))
        return made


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
    return add_built_in(DateFeatures, **locals())


@public
def step_holiday(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    holidays: str | Sequence[str] = ("LaborDay", "NewYearsDay", "ChristmasDay"),
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Add for each date and holiday a column that is 1 on that holiday, and 0 on other days.

    Parameters
    ----------
    holidays
        Names from `list_holidays()`. As in R, "LaborDay" is the 1st of May, and "USLaborDay" is in
        September. A holiday on a weekend is not moved to the day on which it is observed.

    Examples
    --------
    >>> data = pd.DataFrame({"day": pd.to_datetime(["2024-12-24", "2024-12-25"])})
    >>> recipe("~ day", data).step_holiday("day").prep().juice().day_ChristmasDay.tolist()
    [0, 1]
    """
    return add_built_in(Holidays, **locals())
