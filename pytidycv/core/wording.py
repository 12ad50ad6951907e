"""The phrases that messages are made of, and numbers written as R writes them."""

import difflib
import math
import reprlib
from collections.abc import Iterable
from functools import lru_cache


def show_value(value: object) -> str:
    """Describe a value briefly, for "(got ...)"."""
    if getattr(value, "ndim", None) == 0:
        return str(value)
    if value is None or isinstance(value, str | int | float | list | tuple | dict | range):
        brief = reprlib.Repr()
        brief.maxstring = 80
        return brief.repr(value)
    if isinstance(value, type):
        return f"the class {value.__name__}"
    name = type(value).__name__
    if name == "function":
        return f"the function {getattr(value, '__name__', '')}"
    return f"{'an' if name[0] in 'AEIOUaeiou' else 'a'} {name}"


def list_items(items: Iterable[object], mark: str = "`", most: int = 6) -> str:
    """Join the first few items, each between marks."""
    every = list(items)
    text = ", ".join(f"{mark}{item}{mark}" for item in every[:most])
    return text + (f" and {len(every) - most:,} more" if len(every) > most else "")


def count_noun(count: int, noun: str) -> str:
    """Write "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def did_you_mean(name: object, choices: Iterable[str], likeness: float = 0.6) -> str:
    """Return a sentence, with a leading space, that offers the nearest choice, if one is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=likeness)
    return f" Did you mean `{by_folded[close[0]]}`?" if close else ""


def offer_nearest(name: object, choices: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that offers the nearest choice or lists them."""
    every = list(dict.fromkeys(choices))
    return did_you_mean(name, every) or (
        f" Choose from {list_items(every, most=12)}." if every else ""
    )


def number_name(prefix: str, number: int, count: int) -> str:
    """Name one of `count` things as R does, padded with zeros: "Fold01"."""
    return f"{prefix}{number:0{len(str(count))}d}"


@lru_cache(maxsize=256)
def number_names(prefix: str, count: int) -> tuple[str, ...]:
    """Name all of `count` things as `number_name` does."""
    return tuple(number_name(prefix, number + 1, count) for number in range(count))


def number_text(number: float, digits: int = 15) -> str:
    """Write a number as R does: fixed notation unless scientific is shorter."""
    if not math.isfinite(number):
        return {"inf": "Inf", "-inf": "-Inf"}.get(str(float(number)), "NaN")
    mantissa, exponent = f"{number + 0.0:.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    decimals = max(len(mantissa.partition(".")[2]) - int(exponent), 0)
    fixed, scientific = f"{number + 0.0:.{decimals}f}", f"{mantissa}e{exponent}"
    return fixed if len(fixed) <= len(scientific) else scientific


def align_numbers(values: Iterable[float], digits: int = 4) -> list[str]:
    """Write numbers with one count of decimals: enough to give each `digits` significant ones."""
    numbers = [float(value) + 0.0 for value in values]
    finite = [number for number in numbers if math.isfinite(number)]
    parts = [f"{abs(number):.{digits - 1}e}".split("e") for number in finite]
    places = [(len(mantissa.rstrip("0")) - 2, int(power)) for mantissa, power in parts]
    decimals = max([0, *(needed - power for needed, power in places)])
    mantissa_decimals = max([0, *(needed for needed, _ in places)])
    fixed, scientific = f".{decimals}f", f".{mantissa_decimals}e"
    form = min(fixed, scientific, key=lambda form: max([0, *(len(f"{x:{form}}") for x in finite)]))
    return [
        f"{number:{form}}" if math.isfinite(number) else number_text(number).replace("NaN", "NA")
        for number in numbers
    ]
