"""R's order of text, which decides the reference level of a text column."""

import functools
import unicodedata

# The usual marks in R's order, under the Unicode category whose other marks follow them.
_MARKS = {
    "Z": "\t\n\r ",
    "Pd": "_-\u2010\u2013\u2014",
    "P": ",;:!¡?¿.·'\"«»()[]{}§¶@*/\\&#%‰•",
    "S": "`^°©®→+±÷\u00d7<=>¬|¦~\u2212≤≥",
    "Sc": "¤¢$£¥€",
}
# Letters that sort beside a plain one, or after all words that it starts.
_PLAIN = str.maketrans(
    {"ø": "o\u0338", "æ": "ae", "œ": "oe", "ł": "l\u0335", "đ": "d\u0335", "ð": "d\u0336"}
    | {"\u0131": "i\uffff", "й": "и\uffff"}
    # Curly quotation marks count as straight ones with an accent.
    | dict.fromkeys("\u2018\u2019", "'\u0301")
    | dict.fromkeys("“”„", '"\u0301')
)


@functools.cache
def _weight(character: str) -> str:
    """Return what a character is compared as. Marks come before digits, and accents vanish."""
    for rank, marks in enumerate(_MARKS.values()):
        if character in marks:
            return chr(rank) + chr(marks.index(character))
    kind = unicodedata.category(character)
    for group in (kind, kind[0]):
        if group in _MARKS:
            return chr(list(_MARKS).index(group)) + character
    return "" if unicodedata.combining(character) else character


def sort_key(text: str) -> tuple[str, str, str]:
    """Order by punctuation, digits and letters; then by accents; then lower case first."""
    accented = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN))
    return "".join(map(_weight, accented)), accented, text.swapcase()
