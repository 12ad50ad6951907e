"""Numbers and dates that were read as text, and how to convert them without losing a value."""

import json
import re
from collections.abc import Sequence

import numpy as np

from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, warn
from pytidycv.core.wording import list_items

# Up to this many distinct values can well be labels, whatever they look like.
_FEW_LEVELS = 10
_SAMPLED_LEVELS = 200

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_CURRENCY = r"[A-Z]{0,2}[$¢-¥\u20a0-\u20bf]|USD|EUR|GBP|CHF|JPY|INR|Rs\.?|kr\.?"
_UNIT = r"%|°[CF]?|[kmc]?m|[km]?g|lbs?|oz|ft|mi|mph|km/h|m[lL²2]|cc|hp|hrs?|min|ms|yrs?|[kKM]|[MG]B"
_AMOUNT = re.compile(
    rf"\s*(?P<sign>[-+(\u2212\u2013]?)(?P<before>{_CURRENCY})?\s*-?"
    r"(?P<digits>\d([\d.,'\u2019 \xa0\u202f]*\d)?)"
    rf"(\s*(?P<unit>{_UNIT}|{_CURRENCY})|\s(?P<word>[^\W\d]{{1,10}}))?(?P<end>[-)]?)\s*"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>\D)(\d{2,3}(?P=mark))*\d{3}((?!(?P=mark))[.,]\d+)?")
_MISSING_MARKS = re.compile(
    r"\s*(|\?+|\.+|[-\u2013\u2014]+|\*|n\.?[/ ]?[ad]\.?|nan|null|none|missing|unknown|#.*[!?A])\s*",
    re.IGNORECASE,
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"\s*((1[89]|2[01])\d\d[-/.][01]?\d[-/.][0-3]?\d"
    r"|(?P<in_doubt>[0-3]?\d([-/][0-3]?\d[-/](\d\d)?|\.[0-3]?\d\.\d\d)\d\d)"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([T ,]+\d\d?:\d\d.*)?\s*",
    re.IGNORECASE,
)


def levels_present(column: Column) -> list[str]:
    """Name the levels that some row has."""
    return [column.levels[code] for code in np.flatnonzero(column.counts()).tolist()]


def column_code(name: str) -> str:
    """Write the code that gives a column of the user's data."""
    return f"data[{_as_code(name)}]"


def advise_category(name: str) -> str:
    """Say how to have a column's values taken as they are."""
    return f'If they are labels as they stand, say so with {column_code(name)}.astype("category").'


def _as_code(value: object) -> str:
    code = json.dumps(value, ensure_ascii=False)
    return code.replace("\xa0", r"\xa0").replace("\u202f", r"\u202f")


def _are_many(levels: Sequence[str], n_rows: int) -> bool:
    return len(levels) > min(_FEW_LEVELS, max(4, n_rows / 2))


def _are_numbers(texts: Sequence[str]) -> bool:
    sample = texts[:_SAMPLED_LEVELS]
    if any(len(text) > 1 and text[0] == "0" for text in sample) and all(map(str.isdigit, sample)):
        # Only codes, such as postcodes, keep their leading zeros.
        return False
    others = [text for text in sample if not _NUMBER.fullmatch(text)]
    amounts = [x for x in map(_AMOUNT.fullmatch, others) if x and not _DATE.fullmatch(x[0])]
    if len({amount["word"] for amount in amounts}) > 3:
        # A unit repeats. The words of "12 Elm" and "7 Oak" do not.
        return False
    return len(sample) - len(others) + len(amounts) >= 0.75 * len(sample) > 0


def refuse_numbers_as_text(name: str, column: Column) -> None:
    """Refuse text with many distinct values that are nearly all numbers: it was misread."""
    if column.kind == "text" and _are_many(levels := levels_present(column), len(column)):
        _refuse_numbers(name, levels)


def _refuse_numbers(name: str, levels: Sequence[str]) -> None:
    if _are_numbers([x for x in levels[:_SAMPLED_LEVELS] if not _MISSING_MARKS.fullmatch(x)]):
        raise DataError(_describe_numbers(name, levels))


def check_text_values(name: str, levels: Sequence[str], n_rows: int) -> None:
    """Refuse text that is surely numbers or dates, and warn of text that may be."""
    if not _are_many(levels, n_rows):
        others = [level for level in levels if not _NUMBER.fullmatch(level)]
        if 0 < len(others) < len(levels) - 2 and all(map(_MISSING_MARKS.fullmatch, others)):
            warn(_describe_numbers(name, levels))
        return
    sample = levels[:_SAMPLED_LEVELS]
    dates = [date for date in map(_DATE.fullmatch, sample) if date]
    if len(dates) < 0.75 * len(sample):
        _refuse_numbers(name, levels)
        return
    order = ""
    if dates[0]["in_doubt"]:
        order = ', giving the order of day and month, as in format="%d/%m/%Y"'
    message = (
        f'Column `{name}` holds dates read as text, such as "{dates[0][0]}", so each date counts '
        f"as a category of its own. Convert it with pd.to_datetime({column_code(name)}){order}. "
        f"{advise_category(name)}"
    )
    if len(levels) > n_rows / 2:
        raise DataError(message)
    warn(message)


def _describe_numbers(name: str, levels: Sequence[str]) -> str:
    odd = [level for level in levels if not _NUMBER.fullmatch(level)]
    quoted = list_items(odd or levels[:3], mark='"')
    return (
        f"Column `{name}` holds numbers read as text, {'because of' if odd else 'such as'} "
        f"{quoted}. {_advise_conversion(name, levels, odd)} {advise_category(name)}"
    )


def _advise_conversion(name: str, levels: Sequence[str], odd: Sequence[str]) -> str:
    """Write code that converts every value, or else fails: it never makes a number missing."""
    marks = [text for text in odd if _MISSING_MARKS.fullmatch(text)]
    matches = {text: _AMOUNT.fullmatch(text) for text in odd if not _MISSING_MARKS.fullmatch(text)}
    if unread := [text for text, amount in matches.items() if not amount]:
        quoted = list_items(unread, mark='"')
        return f"Correct {quoted}, then convert it with pd.to_numeric({column_code(name)})."
    amounts = [amount for amount in matches.values() if amount]
    units = sorted({x[part] for x in amounts for part in ("before", "unit", "word") if x[part]})
    if len(units) > 1 or (units and units[0] in "kKM"):
        return (
            f"Bring its values to one unit (it has {list_items(units)}), then use pd.to_numeric()."
        )
    changes = {re.escape(unit): "" for unit in units}
    changes |= {x["sign"]: "-" for x in amounts if x["sign"] in ("\u2212", "\u2013")}
    if any(amount["end"] for amount in amounts):
        changes |= {r"^\s*\(?(.*)[-)]\s*$": r"-\1"}
    reading = ""
    digits = [amount["digits"] for amount in amounts if not _NUMBER.fullmatch(amount["digits"])]
    grouped = [_GROUPED.fullmatch(text) for text in digits]
    if digits and all(grouped) and not any(re.search(r"\D.*,\d{1,2}$", text) for text in digits):
        changes |= {re.escape(each["mark"]): "" for each in grouped if each}
        reading = "If the marks between its digits separate thousands, convert"
    elif digits:
        # Beside a decimal comma, a point separates thousands.
        numbers = [*filter(_NUMBER.fullmatch, levels), *(x["digits"] for x in amounts)]
        if any("." in text and not _GROUPED.fullmatch(text.strip(" +-")) for text in numbers):
            return (
                "It has both decimal commas and points. Make them agree, then use pd.to_numeric()."
            )
        changes |= {"[.'\u2019]": "", ",": "."}
        reading = "If its commas are decimal commas, convert"
    if any(re.search(r"\S\s+\S", amount[0]) for amount in amounts):
        changes |= {"[ \xa0\u202f]": ""}
    code = column_code(name)
    if marks:
        code += f".mask({code}.isin({_as_code(marks)}))"
    for old, new in changes.items():
        code += f".replace({_as_code(old)}, {_as_code(new)}, regex=True)"
    return f"{reading or 'Convert'} it with pd.to_numeric({code})."
