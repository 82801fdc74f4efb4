# mypyc: compiled
"""A text as one number, for an `Index`.

A short ASCII text is packed, a byte a character, so equal codes mean equal texts. Any other
gets a hash marked `INEXACT`, and has to be compared as well. No stored state depends on a code.
"""

import secrets
from typing import Final

from mypy_extensions import i64, u64

from streamlin.features.index import ALL_BITS

LONGEST_PACKED: Final = 8
INEXACT: Final[u64] = 0x8000000000000000
_SECRET: Final[u64] = secrets.randbits(64) | 1


def scan(text: str) -> tuple[u64, i64, i64]:
    """Its code, and its lowest and highest characters, which tell much of what it can be."""
    length: i64 = len(text)
    if length == 0:
        return 0, 0, 0
    base: u64 = 256
    inexact: u64 = 0
    if length > LONGEST_PACKED or not text.isascii():
        base, inexact = _SECRET, INEXACT
    # With the first character read here and no call inside, the loop compiles to a third the size.
    lowest: i64 = ord(text[0])
    highest, code = lowest, u64(lowest)
    for position in range(1, length):
        point: i64 = ord(text[position])
        lowest, highest = min(lowest, point), max(highest, point)
        code = (code * base + u64(point)) & ALL_BITS
    # Packing loses a leading character 0.
    return code | (INEXACT if lowest == 0 else inexact), lowest, highest


def code_of(name: object) -> u64:
    if isinstance(name, str):
        code, _lowest, _highest = scan(name)
        return code
    return u64(hash(name) & 0x3FFFFFFFFFFFFFFF) | INEXACT
