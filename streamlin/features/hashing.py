# mypyc: compiled
"""Hashes that are the same in every process, unlike `hash()`."""

from typing import Any, Final
from zlib import crc32

from mypy_extensions import i64

_crc32: Final[Any] = crc32


def hash_text(text: str) -> i64:
    """32 bits."""
    # Naming an error handler takes as long as the checksum.
    code: i64 = _crc32(text.encode() if text.isascii() else text.encode("utf-8", "surrogatepass"))
    return code


def mix(first: i64, second: i64) -> i64:
    """32 well-mixed bits from two numbers of 32. No step overflows, compiled or not."""
    mixed = first * 0x2545F491 + second * 0x1B873593
    mixed = ((mixed ^ mixed >> 29) & 0xFFFFFFFF) * 0x45D9F3B5
    return (mixed ^ mixed >> 31) & 0xFFFFFFFF
