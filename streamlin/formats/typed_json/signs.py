# mypyc: compiled
"""Tells quickly whether JSON may hold anything for the simplifier, without parsing it.

Every plain message passes through here, so it first looks only at what follows each brace.
"""

import re
from typing import Any, Final

from librt.strings import read_u32_be, read_u64_le
from mypy_extensions import i64, u64

from streamlin.features.codes import ALL_BITS, HIGH_BITS, LOW_BITS, first_flagged
from streamlin.messages.tokens import OPEN_OBJECT, QUOTE

# The first key of an object is MongoDB's, or the object is itself inside a string.
_OPENING: Final[Any] = re.compile(rb'\{(?:\s*"\$|(?:\s|\\[nrt])*\\")').search
_BRACES: Final[u64] = 0x7B7B7B7B7B7B7B7B
# The first four bytes of the keys that the searches look for.
_SCALE: Final = 0x22736361
_SCHEMA: Final = 0x22736368
_VALUE: Final = 0x2276616C
_PAYLOAD: Final = 0x22706179


def may_be_typed(json: bytes) -> bool:
    """False only for a message that the simplifier would leave as it is."""
    if len(json) < 3 or json[0] != OPEN_OBJECT or json[1] != QUOTE:
        # It is laid out with spaces, or is no object, so nothing is where it usually is.
        return any(sign in json for sign in (b'"$', b'"sc', b'\\"', b'{}"'))
    if not _has_a_telling_brace(json):
        return False
    if (b"$" in json or b"\\" in json) and _OPENING(json) is not None:
        return True
    return (
        (b'{"sc' in json and (b'{"scale"' in json or json.startswith(b'{"schema"')))
        or (b'{"value"' in json and b'"scale"' in json)
        or (json.startswith(b'{"payload"') and b'"schema"' in json)
        or b'{}"' in json
    )


def _has_a_telling_brace(json: bytes) -> bool:
    """False if every brace is followed by an ordinary key."""
    last: i64 = len(json) - 8
    at: i64 = 0
    while at < last:
        if braces := _braces_at(json, at):
            at += first_flagged(braces) + 1
            if at > last + 4 or _is_telling(i64(read_u32_be(json, at))):
                return True
        else:
            at += 8
    return last < 0 or _braces_at(json, last) != 0


# mypyc: inline
def _braces_at(json: bytes, at: i64) -> u64:
    chunk = read_u64_le(json, at) ^ _BRACES
    return (chunk - LOW_BITS) & (chunk ^ ALL_BITS) & HIGH_BITS


def _is_telling(start: i64) -> bool:
    if start >> 24 != QUOTE or start >> 16 & 0xFF == ord("$"):
        return True
    return start in (_SCALE, _SCHEMA, _VALUE, _PAYLOAD)
