"""R's order of text, which decides the reference level of a text column."""

import unicodedata

_PUNCTUATION = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_RANK = {ord(mark): rank for rank, mark in enumerate(_PUNCTUATION)}
# Letters that have no decomposition, yet sort beside a plain one.
_PLAIN = str.maketrans({"ø": "o\u0338", "æ": "ae", "œ": "oe", "ł": "l\u0335", "đ": "d\u0335"})


def sort_key(text: str) -> tuple[str, str, str]:
    """Order by punctuation, digits and letters; then by accents; then lower case first."""
    accented = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN))
    bare = accented
    if not accented.isascii():
        bare = "".join(mark for mark in accented if not unicodedata.combining(mark))
    return bare.translate(_RANK), accented, text.swapcase()
