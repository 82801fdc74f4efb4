"""Operations on a whole column of text at once."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamlin.features.strings import spell


def spellings(*words: str) -> list[bytes]:
    """Each word as given, and in the usual letter cases."""
    cases = {case for word in words for case in (word, word.lower(), word.upper(), word.title())}
    return [case.encode() for case in sorted(cases)]


def among(cells: pa.Array, words: list[bytes]) -> pa.Array:
    """For each cell, whether it is one of the words."""
    return pc.is_in(cells, pa.array(words, pa.string()))


def cast_or(values: pa.Array, kind: pa.DataType, otherwise: pa.Array | None) -> pa.Array:
    """The values as another type, if all of them fit it exactly."""
    try:
        return values.cast(kind)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return otherwise


def as_text(values: pa.Array) -> pa.Array:
    """A column of any simple type as the text that a CSV file would have."""
    if values.type != pa.float64():
        return values.cast(pa.string())
    # Arrow would write a long whole number with an exponent.
    numbers = values.to_numpy(zero_copy_only=False).tolist()
    return pa.array([None if math.isnan(each) else spell(each) for each in numbers], pa.string())


def without(cells: pa.Array, markers: list[bytes]) -> pa.Array:
    """Makes the markers null."""
    found = among(cells, markers)
    return pc.if_else(found, pa.scalar(None, pa.string()), cells) if found.true_count else cells


def matching(cells: pa.Array, pattern: str) -> np.ndarray:
    """For each cell, whether all of it matches. A null does not."""
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False)
    return np.asarray(found.to_numpy(zero_copy_only=False))


def all_match(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.match_substring_regex(cells, f"^(?:{pattern})$").false_count == 0)


def present(cells: pa.Array) -> np.ndarray:
    return np.asarray(cells.is_valid().to_numpy(zero_copy_only=False))


def stored(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of all the cells, end to end, and where each cell begins and the last one ends."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def bytes_beyond(cells: pa.Array, expected: bytes) -> bytes:
    """The other bytes that the cells hold."""
    return stored(cells)[0].tobytes().translate(None, expected)


def trimmed(cells: pa.Array) -> pa.Array:
    """Without surrounding space, and with one spelling of each accented letter."""
    data, _ = stored(cells)
    if data.min(initial=0x7F) > ord(" ") and data.max(initial=0) < 0x80:
        return cells
    cells = pc.utf8_trim_whitespace(cells)
    # macOS and others store é as two characters, which would make it another category.
    return pc.utf8_normalize(cells, "NFC") if data.max() >= 0x80 else cells


def replaced(cells: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(cells, pattern, replacement)


def literal(text: str) -> str:
    """A pattern that matches only this text."""
    return re.sub(r"[^A-Za-z0-9]", lambda match: rf"\x{{{ord(match[0]):x}}}", text)
