# mypyc: compiled
"""Finds where a JSON token ends, eight bytes at a time.

`data` ends in PADDING, whose zeros are no part of any token. UNSURE is returned for whatever is
not plainly JSON.
"""

from typing import Any, Final

from librt.strings import read_u32_le, read_u64_le
from msgspec.json import Decoder
from mypy_extensions import i64, u64

from streamlin.features.codes import ALL_BITS, HIGH_BITS, LOW_BITS, first_flagged, fold, fold_last

UNSURE: Final[i64] = -1

SPACE: Final = 32
QUOTE: Final = 34
COMMA: Final = 44
MINUS: Final = 45
POINT: Final = 46
ZERO: Final = 48
NINE: Final = 57
COLON: Final = 58
OPEN_LIST: Final = 91
BACKSLASH: Final = 92
CLOSE_LIST: Final = 93
OPEN_OBJECT: Final = 123
CLOSE_OBJECT: Final = 125

# Four letters, as `letters_at` reads them.
TRUE_LETTERS: Final = 0x65757274
NULL_LETTERS: Final = 0x6C6C756E
FALSE_LETTERS: Final = 0x736C6166
_NAN_LETTERS: Final = 0x4E614E

_TWOS: Final[u64] = 0x0202020202020202
_ABOVE_SPACE: Final[u64] = 0x2121212121212121
_BACKSLASHES: Final[u64] = 0x5C5C5C5C5C5C5C5C
_DOTS: Final[u64] = 0x2E2E2E2E2E2E2E2E

decode: Final[Any] = Decoder().decode


# mypyc: inline
def after_space(data: bytes, at: i64) -> i64:
    byte: i64 = data[at]
    while byte == SPACE or byte == 10 or byte == 13 or byte == 9:
        at += 1
        byte = data[at]
    return at


# mypyc: inline
def end_of_plain_string(data: bytes, at: i64) -> i64:
    """Returns the place of the quote that ends a string of ASCII with no escape."""
    while True:
        chunk = read_u64_le(data, at)
        if stops := (_string_stops(chunk) | chunk) & HIGH_BITS:
            at += first_flagged(stops)
            return at if data[at] == QUOTE else UNSURE
        at += 8


# mypyc: inline
def plain_key(data: bytes, at: i64, code: u64) -> tuple[i64, u64]:
    """As `end_of_plain_string`, for one with no dot either. It takes the key into `code` too."""
    while True:
        chunk = read_u64_le(data, at)
        if stops := (_string_stops(chunk) | ((chunk ^ _DOTS) - LOW_BITS) | chunk) & HIGH_BITS:
            size = first_flagged(stops) & 7
            if chunk >> u64(8 * size) & 0xFF != QUOTE:
                return UNSURE, code
            return at + size, fold_last(code, chunk, size)
        code = fold(code, chunk)
        at += 8


def end_of_any_string(data: bytes, at: i64) -> tuple[i64, bool]:
    """Returns the place of the quote that ends a string, and whether the string has an escape."""
    is_escaped = False
    while True:
        chunk = read_u64_le(data, at)
        stops = _string_stops(chunk) & (chunk ^ ALL_BITS) & HIGH_BITS
        if stops == 0:
            at += 8
            continue
        at += first_flagged(stops)
        if data[at] != BACKSLASH:
            return at if data[at] == QUOTE else UNSURE, is_escaped
        at, is_escaped = at + 2, True


# mypyc: inline
def _string_stops(chunk: u64) -> u64:
    """Flags the first quote, backslash or control character, and no ASCII that precedes it."""
    # With bit 1 flipped, a quote is the character that follows the control characters.
    return ((chunk ^ _TWOS) - _ABOVE_SPACE) | ((chunk ^ _BACKSLASHES) - LOW_BITS)


def letters_at(data: bytes, at: i64) -> i64:
    return i64(read_u32_le(data, at))


def end_of_missing(data: bytes, at: i64) -> i64:
    """Returns the place after a `null`, or after the bare `NaN` that Python writes for one."""
    letters = letters_at(data, at)
    if letters == NULL_LETTERS:
        return at + 4
    return at + 3 if letters & 0xFFFFFF == _NAN_LETTERS else UNSURE


def end_of_boolean(data: bytes, at: i64) -> i64:
    letters = letters_at(data, at)
    if letters == TRUE_LETTERS:
        return at + 4
    return at + 5 if letters == FALSE_LETTERS and data[at + 4] == ord("e") else UNSURE
