# mypyc: compiled
"""What a string looks like."""

from typing import Final
from unicodedata import normalize

from mypy_extensions import i64

CODE: Final = 0
INTEGER: Final = 1
DECIMAL: Final = 2

# A float cannot tell longer integers apart, so they can only be codes.
_MOST_DIGITS: Final = 15


def tidy(text: str) -> str:
    """Trimmed, and with one spelling of each accented letter."""
    text = text.strip()
    return text if text.isascii() else normalize("NFC", text)


def has_space(text: str) -> bool:
    return " " in text or len(text.split(None, 1)) > 1


def shape_of(text: str) -> i64:
    """`007` and `7e091613` are codes: a leading zero or a bare exponent makes no number."""
    start = _after_sign(text, 0)
    position = _after_digits(text, start)
    whole = position - start
    if whole > 1 and ord(text[start]) == ord("0"):
        return CODE
    if position == len(text):
        return INTEGER if 0 < whole <= _MOST_DIGITS else CODE
    return DECIMAL if ord(text[position]) == ord(".") and _is_fraction(text, position + 1) else CODE


def spell(value: object) -> str:
    """A JSON scalar as text, the same whether a number came as 7 or 7.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _is_fraction(text: str, start: i64) -> bool:
    position = _after_digits(text, start)
    if position > start and position < len(text) and ord(text[position]) | 0x20 == ord("e"):
        start = _after_sign(text, position + 1)
        position = _after_digits(text, start)
    return position > start and position == len(text)


def _after_sign(text: str, position: i64) -> i64:
    if position < len(text) and ord(text[position]) in (ord("-"), ord("+")):
        return position + 1
    return position


def _after_digits(text: str, position: i64) -> i64:
    while position < len(text) and ord("0") <= ord(text[position]) <= ord("9"):
        position += 1
    return position
