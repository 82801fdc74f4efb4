# mypyc: compiled
"""A place in a binary message and the JSON written so far, with the limits on both."""

from typing import Any, Final, NoReturn

from librt.strings import BytesWriter
from msgspec import DecodeError
from mypy_extensions import i64

from streamlin.errors import BadMessageError
from streamlin.formats.transcoder import Transcoder
from streamlin.formats.typed_json.parsing import parse
from streamlin.formats.values import Conversion, plain_json

# One level of JSON can take three of a schema, as in Protobuf's Struct. This only guards the
# stack: the reader holds the JSON to the exact limit.
_LEVELS_PER_DEPTH: Final = 3
_TOP_BIT: Final = -(1 << 63)
_LOW_BITS: Final = (1 << 63) - 1


class Cursor(Transcoder):
    """Nothing is allocated for what a message claims, only for what is found in it."""

    def __init__(self, format: str, max_bytes: i64, max_depth: i64) -> None:
        super().__init__()
        self.format = format
        self.max_bytes = max_bytes
        self.max_depth = max_depth
        self.out = BytesWriter()
        self.data = b""
        self.at: i64 = 0
        self.end: i64 = 0

    def to_json(self, data: bytes, at: i64) -> bytes:
        self.begin(data, at)
        try:
            self.write_message()
        except RecursionError:
            self.refuse_depth()
        self.check_limits(0)
        return self.out.getvalue()

    def write_message(self) -> None:
        """Writes the whole message, from `at` to `end`, to `out`."""
        raise NotImplementedError

    def begin(self, data: bytes, at: i64) -> None:
        self.data, self.at, self.end = data, at, len(data)
        self.out.truncate(0)

    def varint(self) -> i64:
        """Up to 64 bits, of which the top one is the sign."""
        if self.at < self.end:
            byte: i64 = self.data[self.at]
            if byte < 0x80:
                self.at += 1
                return byte
        return self._long_varint()

    def _long_varint(self) -> i64:
        data, at, end = self.data, self.at, self.end
        value: i64 = 0
        shift: i64 = 0
        while at < end and shift < 64:
            byte: i64 = data[at]
            at += 1
            if shift < 63:
                value |= (byte & 0x7F) << shift
            elif byte & 1:
                value |= _TOP_BIT
            if byte < 0x80:
                self.at = at
                return value
            shift += 7
        self.refuse("it ends too soon" if at == end else "a number has over 64 bits")

    def zigzag(self) -> i64:
        value = self.varint()
        return (value >> 1 & _LOW_BITS) ^ -(value & 1)

    def skip(self, count: i64) -> i64:
        """Passes over that many bytes, and returns where they begin."""
        start = self.at
        if not 0 <= count <= self.end - start:
            self.refuse("it ends too soon")
        self.at = start + count
        return start

    def check_limits(self, level: i64) -> None:
        if len(self.out) > self.max_bytes:
            raise BadMessageError(
                "too_large", f"as JSON it has over {self.max_bytes} bytes (limits.message_bytes)"
            )
        if level > _LEVELS_PER_DEPTH * self.max_depth:
            self.refuse_depth()

    def divert(self) -> BytesWriter:
        """Gathers the JSON of the next value apart. Returns the writer to give to `convert`."""
        outer, self.out = self.out, BytesWriter()
        return outer

    def convert(self, outer: BytesWriter, conversion: Conversion) -> None:
        json, self.out = self.out.getvalue(), outer
        try:
            value: Any = conversion(parse(json))
        except DecodeError, UnicodeError:
            self.refuse("some text is not UTF-8")
        self.write_value(value)

    def write_value(self, value: object) -> None:
        self.out.write(plain_json(value))

    def refuse(self, why: str) -> NoReturn:
        raise BadMessageError("bad_encoding", f"this is not {self.format} of its schema: {why}")

    def refuse_depth(self) -> NoReturn:
        raise BadMessageError("too_deep", f"nesting is over {self.max_depth} deep (limits.depth)")
