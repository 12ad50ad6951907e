"""The dates of holidays, under the names that R's timeDate gives them."""

import datetime
import functools
from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd

from pytidycv.core.checks import public
from pytidycv.recipes.selection import compile_pattern

# Gives a holiday's date in a year, or None if it has none then.
_DateRule = Callable[[int], datetime.date | None]
_MONDAY, _TUESDAY, _THURSDAY, _SUNDAY = 0, 1, 3, 6


def _on(month: int, day: int) -> _DateRule:
    return partial(datetime.date, month=month, day=day)


def _first(weekday: int, month: int, day: int) -> _DateRule:
    """The first such weekday on or after a date."""

    def rule(year: int) -> datetime.date:
        start = datetime.date(year, month, day)
        return start + datetime.timedelta((weekday - start.weekday()) % 7)

    return rule


@functools.cache
def _easter(year: int) -> datetime.date:
    return (pd.Timestamp(year, 1, 1) + pd.offsets.Easter()).date()


def _after_easter(days: int) -> _DateRule:
    return lambda year: _easter(year) + datetime.timedelta(days)


def _equinox(month: int, day_in_1980: float) -> _DateRule:
    """In Japan's time. An equinox comes a quarter of a day later each year, until a leap day."""

    def rule(year: int) -> datetime.date:
        leap_days = (year - 1980) // 4 - (year // 100 - year // 400 - 15)
        return datetime.date(year, month, int(day_in_1980 + 0.242194 * (year - 1980) - leap_days))

    return rule


def _since(rules: Mapping[int, _DateRule], moved: str = "") -> _DateRule:
    """Follow each rule from its year on, except in the years of the `moved` dates."""
    exceptions = {date.year: date for date in map(datetime.date.fromisoformat, moved.split())}

    def rule(year: int) -> datetime.date | None:
        start = max((start for start in rules if start <= year), default=None)
        return exceptions.get(year) or (None if start is None else rules[start](year))

    return rule


_RULES: dict[str, _DateRule] = {
    "NewYearsDay JPGantan JPNewYearsDay SolemnityOfMary USNewYearsDay": _on(1, 1),
    "CHBerchtoldsDay JPBankHolidayJan2": _on(1, 2),
    "JPBankHolidayJan3": _on(1, 3),
    "Epiphany ITEpiphany": _on(1, 6),
    "USInaugurationDay": _on(1, 20),
    "PresentationOfLord": _on(2, 2),
    "JPKenkokuKinenNoHi JPNatFoundationDay": _on(2, 11),
    "USLincolnsBirthday": _on(2, 12),
    "USWashingtonsBirthday": _on(2, 22),
    "InternationalWomensDay": _on(3, 8),
    "Annunciation": _on(3, 25),
    "ITLiberationDay": _on(4, 25),
    "LaborDay": _on(5, 1),
    "JPConstitutionDay JPKenpouKinenBi": _on(5, 3),
    "JPKokuminNoKyujitu JPNationHoliday": _on(5, 4),
    "JPChildrensDay JPKodomoNoHi": _on(5, 5),
    "FRFetDeLaVictoire1945": _on(5, 8),
    "USDecorationMemorialDay": _on(5, 30),
    "USJuneteenthNationalIndependenceDay": _since({2021: _on(6, 19)}),
    "CACanadaDay": _on(7, 1),
    "USIndependenceDay": _on(7, 4),
    "FRBastilleDay": _on(7, 14),
    "CHConfederationDay": _on(8, 1),
    "TransfigurationOfLord": _on(8, 6),
    "AssumptionOfMary FRAssumptionVirginMary ITAssumptionOfVirginMary": _on(8, 15),
    "BirthOfVirginMary": _on(9, 8),
    "CelebrationOfHolyCross": _on(9, 14),
    "MassOfArchangels": _on(9, 29),
    "DEGermanUnity": _on(10, 3),
    "AllSaints FRAllSaints ITAllSaints": _on(11, 1),
    "AllSouls": _on(11, 2),
    "JPBunkaNoHi JPNationalCultureDay": _on(11, 3),
    "CaRemembranceDay FRArmisticeDay USVeteransDay": _on(11, 11),
    "JPKinrouKanshaNoHi JPThanksgivingDay": _on(11, 23),
    "ITStAmrose": _on(12, 7),
    "ITImmaculateConception": _on(12, 8),
    "ChristmasEve DEChristmasEve": _on(12, 24),
    "ChristmasDay USChristmasDay": _on(12, 25),
    "BoxingDay": _on(12, 26),
    "DENewYearsEve JPBankHolidayDec31": _on(12, 31),
    "Septuagesima": _after_easter(-63),
    "Quinquagesima": _after_easter(-49),
    "AshWednesday": _after_easter(-46),
    "PalmSunday": _after_easter(-7),
    "GoodFriday USGoodFriday": _after_easter(-2),
    "Easter EasterSunday": _easter,
    "EasterMonday": _after_easter(1),
    "RogationSunday": _after_easter(35),
    "Ascension CHAscension DEAscension FRAscension": _after_easter(39),
    "Pentecost": _after_easter(49),
    "PentecostMonday": _after_easter(50),
    "TrinitySunday": _after_easter(56),
    "CorpusChristi DECorpusChristi": _after_easter(60),
    "JPComingOfAgeDay JPSeijinNoHi": _first(_MONDAY, 1, 8),
    "USMLKingsBirthday": _first(_MONDAY, 1, 15),
    "USPresidentsDay": _first(_MONDAY, 2, 15),
    "CAFamilyDay": _since({2008: _first(_MONDAY, 2, 15)}),
    "USCPulaskisBirthday": _first(_MONDAY, 3, 1),
    "CHSechselaeuten": _first(_MONDAY, 4, 15),
    "CAVictoriaDay": _first(_MONDAY, 5, 18),
    "USMemorialDay": _first(_MONDAY, 5, 25),
    "CACivicProvincialHoliday": _first(_MONDAY, 8, 1),
    "CALabourDay USLaborDay": _first(_MONDAY, 9, 1),
    "CHKnabenschiessen": _first(_MONDAY, 9, 8),
    "CAThanksgivingDay USColumbusDay": _first(_MONDAY, 10, 8),
    "USElectionDay": _first(_TUESDAY, 11, 2),
    "ChristTheKing": _first(_SUNDAY, 11, 20),
    "USThanksgivingDay": _first(_THURSDAY, 11, 22),
    "Advent1st": _first(_SUNDAY, 11, 27),
    "Advent2nd": _first(_SUNDAY, 12, 4),
    "Advent3rd": _first(_SUNDAY, 12, 11),
    "Advent4th": _first(_SUNDAY, 12, 18),
    "GBEarlyMayBankHoliday": _since({1978: _first(_MONDAY, 5, 1)}, "1995-05-08 2020-05-08"),
    "GBSpringBankHoliday": _since(
        {1: _after_easter(50), 1965: _first(_MONDAY, 5, 25)}, "2002-06-03 2012-06-04 2022-06-02"
    ),
    "GBSummerBankHoliday": _since(
        {1: _first(_MONDAY, 8, 1), 1965: _first(_MONDAY, 8, 27), 1971: _first(_MONDAY, 8, 25)}
    ),
    "specialHolidayGB": _since(
        {},
        "1981-07-29 1999-12-31 2002-06-04 2011-04-29 2012-06-05 2022-06-03 2023-05-08",
    ),
    "JPVernalEquinox": _equinox(3, 20.8431),
    "JPAutumnalEquinox JPShuubunNoHi": _equinox(9, 23.2488),
    "JPEmperorsBirthday JPTennouTanjyouBi": _since(
        {1927: _on(4, 29), 1989: _on(12, 23), 2019: _since({}), 2020: _on(2, 23)}
    ),
    "JPGreeneryDay JPMidoriNoHi": _since({1: _on(4, 29), 2007: _on(5, 4)}),
    "JPMarineDay JPUmiNoHi": _since(
        {1996: _on(7, 20), 2003: _first(_MONDAY, 7, 15)}, "2020-07-23 2021-07-22"
    ),
    "JPMountainDay": _since({2016: _on(8, 11)}, "2020-08-10 2021-08-09"),
    "JPKeirouNoHi JPRespectForTheAgedDay": _since({1966: _on(9, 15), 2003: _first(_MONDAY, 9, 15)}),
    "JPHealthandSportsDay JPTaiikuNoHi": _since(
        {1966: _on(10, 10), 2000: _first(_MONDAY, 10, 8)}, "2020-07-24 2021-07-23"
    ),
}
_RULE_OF = {name: rule for names, rule in _RULES.items() for name in names.split()}
HOLIDAYS = tuple(sorted(_RULE_OF))
# The only holiday that fell twice in a year.
_SECOND_DATES = {("specialHolidayGB", 2022): datetime.date(2022, 9, 19)}


@functools.lru_cache(maxsize=65_536)
def holiday_dates(name: str, year: int) -> tuple[datetime.date, ...]:
    return tuple(filter(None, (_RULE_OF[name](year), _SECOND_DATES.get((name, year)))))


@public
def list_holidays(pattern: str = ".*") -> list[str]:
    """Name the holidays that `step_holiday` knows, as R's `timeDate::listHolidays` does.

    Parameters
    ----------
    pattern
        A regular expression that the names must contain, such as "US", "GB" or "Easter".

    Examples
    --------
    >>> list_holidays("Easter")
    ['Easter', 'EasterMonday', 'EasterSunday']
    """
    wanted = compile_pattern("pattern", pattern)
    return [name for name in HOLIDAYS if wanted.search(name)]
