# mypyc: compiled
"""Writes a Protobuf message as JSON, under the field names of its schema.

A field that is not on the wire is left out if it can be unset, and is its type's zero otherwise.
"""

from typing import Final, final

from librt.strings import (
    BytesWriter,
    read_f32_le,
    read_f64_le,
    read_i32_le,
    read_i64_le,
    read_u32_le,
)
from mypy_extensions import i64, u8

from streamlin.formats.binary.cursor import Cursor
from streamlin.formats.binary.json_text import (
    write_base64,
    write_double,
    write_float,
    write_integer,
    write_text,
)
from streamlin.formats.values import Conversion
from streamlin.messages.tokens import COLON, COMMA, OPEN_OBJECT

# The types of fields, as descriptor.proto numbers them.
DOUBLE: Final = 1
FLOAT: Final = 2
INT64: Final = 3
UINT64: Final = 4
INT32: Final = 5
FIXED64: Final = 6
FIXED32: Final = 7
BOOL: Final = 8
STRING: Final = 9
GROUP: Final = 10
MESSAGE: Final = 11
BYTES: Final = 12
UINT32: Final = 13
ENUM: Final = 14
SFIXED32: Final = 15
SFIXED64: Final = 16

# How a value lies on the wire.
_VARINT: Final = 0
_EIGHT_BYTES: Final = 1
_LENGTH_FIRST: Final = 2
_FOUR_BYTES: Final = 5
_WIRES: Final = {
    **dict.fromkeys((DOUBLE, FIXED64, SFIXED64), _EIGHT_BYTES),
    **dict.fromkeys((FLOAT, FIXED32, SFIXED32), _FOUR_BYTES),
    **dict.fromkeys((STRING, BYTES, MESSAGE, GROUP), _LENGTH_FIRST),
}
_KEY_TAG: Final = 1 << 3 | _LENGTH_FIRST
_VALUE_NUMBER: Final = 2
NO_ONEOF: Final = -1


@final
class ProtoMessage:
    """One message type. A `bare` one is written as its fields' values, with no braces."""

    def __init__(self, bare: bool) -> None:
        self.bare = bare
        self.fields: list[ProtoField] = []
        self.by_number: dict[int, ProtoField] = {}
        self.zeros: list[ProtoField] = []  # those that are written even if they are absent
        self.nested: list[ProtoMessage] = []
        self.conversion: Conversion | None = None

    def add(self, field: ProtoField) -> None:
        """Fields must be added in the order of their numbers."""
        field.place = len(self.fields)
        self.fields.append(field)
        self.by_number[field.number] = field
        if field.if_absent:
            self.zeros.append(field)


@final
class ProtoField:
    def __init__(self, number: i64, type: i64, oneof: i64) -> None:
        self.number = number
        self.place: i64 = 0  # among its message's fields
        self.type = type
        self.wire: i64 = _WIRES.get(type, _VARINT)
        # JSON: what comes before its value, and all that is written if it is not on the wire.
        self.before = b""
        self.if_absent = b""
        self.brackets = b""  # those around a repeated field's items, or a map's
        self.oneof = oneof
        # Two oneofs may share a bit, which only sends their message the slow way.
        self.oneof_bit: i64 = 0 if oneof == NO_ONEOF else 1 << (oneof & 31)
        self.message: ProtoMessage | None = None
        self.map_value: ProtoField | None = None  # if this is a map whose keys are text
        self.symbols: dict[int, bytes] = {}


class _DisorderError(Exception):
    """A field came late or twice, as the format allows and few writers do."""


@final
class ProtobufTranscoder(Cursor):
    def __init__(self, file: list[ProtoMessage], max_bytes: i64, max_depth: i64) -> None:
        super().__init__("Protobuf", max_bytes, max_depth)
        self._file = file
        self._reorders = False

    def write_message(self) -> None:
        message = self._indexed_message()
        data, start = self.data, self.at
        self._reorders = False
        try:
            self._write_fields(message, 1)
        except _DisorderError:
            self.begin(data, start)
            self._reorders = True
            self._write_reordered(message, 1)

    def _indexed_message(self) -> ProtoMessage:
        """Follows the path to one of the schema's types. An empty path means the first."""
        steps, choices = self.zigzag(), self._file
        while True:
            index = self.zigzag() if steps > 0 else 0
            if steps < 0 or not 0 <= index < len(choices):
                self.refuse("its message indexes lead to no type")
            steps -= 1
            if steps <= 0:
                return choices[index]
            choices = choices[index].nested

    def _write_fields(self, message: ProtoMessage, level: i64) -> None:
        """Reads on to `end`."""
        self.check_limits(level)
        outer = self.out if message.conversion is None else self.divert()
        out, fields, zeros = self.out, message.fields, message.zeros
        start = len(out)
        place: i64 = 0  # of the field that is most likely next
        zero: i64 = 0
        oneofs: i64 = 0
        while self.at < self.end:
            tag = self._tag()
            if place < len(fields) and fields[place].number == tag >> 3:
                field = fields[place]
            elif (found := message.by_number.get(tag >> 3)) is not None:
                field = found
            else:
                self._skip_value(tag & 7)
                continue
            if field.place < place or (oneofs & field.oneof_bit != 0 and not self._reorders):
                raise _DisorderError
            place, oneofs = field.place + 1, oneofs | field.oneof_bit
            while zero < len(zeros) and zeros[zero].place < place:
                if zeros[zero] is not field:
                    out.write(zeros[zero].if_absent)
                zero += 1
            out.write(field.before)
            if len(field.brackets) > 0:
                self._write_repeated(field, tag & 7, level)
            else:
                self._write_value(field, tag & 7, level)
        for rest in range(zero, i64(len(zeros))):
            out.write(zeros[rest].if_absent)
        if len(out) == start:
            out.write(b"null" if message.bare else b"{}")
        elif not message.bare:
            out[start] = OPEN_OBJECT  # in place of the first field's comma
            out.write(b"}")
        if message.conversion is not None:
            self.convert(outer, message.conversion)

    def _write_repeated(self, field: ProtoField, wire: i64, level: i64) -> None:
        """Writes the whole run of the field's items, packed or not."""
        out, end = self.out, self.end
        out.append(field.brackets[0])
        start = len(out)
        while True:
            if wire == _LENGTH_FIRST and field.wire != _LENGTH_FIRST:
                self._narrow()
                while self.at < self.end:
                    self._write_item(field, field.wire, start, level)
                self.end = end
            else:
                self._write_item(field, wire, start, level)
            at = self.at
            if at == end or (tag := self._tag()) >> 3 != field.number:
                self.at = at
                break
            wire = tag & 7
        out.append(field.brackets[1])

    def _write_item(self, field: ProtoField, wire: i64, start: i64, level: i64) -> None:
        self.check_limits(0)
        if len(self.out) > start:
            self.out.append(COMMA)
        item = field.map_value
        if item is None or wire != _LENGTH_FIRST or not self._write_usual_entry(item, level):
            self._write_value(field, wire, level)

    def _write_usual_entry(self, item: ProtoField, level: i64) -> bool:
        """A quick way for a map's entry that is short, and is a key of text and then a value."""
        data, at, outer_end = self.data, self.at, self.end
        if self._reorders or at + 3 > outer_end or data[at] >= 0x80 or data[at + 1] != _KEY_TAG:
            return False
        key_end, end = at + 3 + data[at + 2], at + 1 + data[at]
        if not key_end < end <= outer_end or data[key_end] != _VALUE_NUMBER << 3 | item.wire:
            return False
        write_text(self.out, data, at + 3, key_end)
        self.out.append(COLON)
        self.at, self.end = key_end + 1, end
        self._write_value(item, item.wire, level + 1)
        if self.at < end:
            raise _DisorderError
        self.end = outer_end
        return True

    def _write_value(self, field: ProtoField, wire: i64, level: i64) -> None:
        out, type = self.out, field.type
        self._check_wire(field, wire)
        if wire == _VARINT:
            self._write_varint(field)
        elif type == DOUBLE:
            write_double(out, read_f64_le(self.data, self.skip(8)))
        elif type == STRING:
            start = self.skip(self.varint())
            write_text(out, self.data, start, self.at)
        elif type == FLOAT:
            write_float(out, read_f32_le(self.data, self.skip(4)))
        elif field.message is not None:
            end = self.end
            self._narrow()
            if self._reorders:
                self._write_reordered(field.message, level + 1)
            else:
                self._write_fields(field.message, level + 1)
            self.end = end
        elif type == BYTES:
            start = self.skip(self.varint())
            write_base64(out, self.data[start : self.at])
        elif type == FIXED32:
            write_integer(out, i64(read_u32_le(self.data, self.skip(4))))
        elif type == SFIXED32:
            write_integer(out, i64(read_i32_le(self.data, self.skip(4))))
        else:
            self._write_64_bits(read_i64_le(self.data, self.skip(8)), type == SFIXED64)

    def _write_varint(self, field: ProtoField) -> None:
        type = field.type
        if type > SFIXED64:
            write_integer(self.out, self.zigzag())
            return
        value = self.varint()
        if type == BOOL:
            self.out.write(b"true" if value else b"false")
        elif type <= UINT64:
            self._write_64_bits(value, type == INT64)
        else:
            value &= 0xFFFFFFFF
            if value >> 31 and type != UINT32:
                value -= 1 << 32
            if type == ENUM and (symbol := field.symbols.get(value)) is not None:
                self.out.write(symbol)
            else:
                write_integer(self.out, value)

    def _write_64_bits(self, value: i64, is_signed: bool) -> None:
        if is_signed or value >= 0:
            write_integer(self.out, value)
        else:
            self.write_value(int(value) + (1 << 64))

    def _write_reordered(self, message: ProtoMessage, level: i64) -> None:
        """Lists are joined, messages are merged, and otherwise a field's last value counts."""
        data, end = self.data, self.end
        parts: dict[int, bytearray] = {}
        chosen: dict[int, int] = {}  # by oneof
        while self.at < end:
            start = self.at
            tag = self._tag()
            content = self._skip_value(tag & 7)
            field = message.by_number.get(tag >> 3)
            if field is None:
                continue
            if field.oneof != NO_ONEOF and chosen.get(field.oneof) != field.number:
                parts.pop(chosen.get(field.oneof, 0), None)
                chosen[field.oneof] = field.number
            part = parts.setdefault(field.number, bytearray())
            if len(field.brackets) == 0:
                self._check_wire(field, tag & 7)
                if field.message is None:
                    part.clear()
                else:
                    start = content
            part.extend(data[start : self.at])
        self.data = _joined(message, parts)
        self.at, self.end = 0, len(self.data)
        self._write_fields(message, level)
        self.data, self.at, self.end = data, end, end

    def _tag(self) -> i64:
        tag = self.varint()
        if not 0 < tag >> 3 < 1 << 29:
            self.refuse("a field has no proper number")
        return tag

    def _check_wire(self, field: ProtoField, wire: i64) -> None:
        if wire != field.wire:
            self.refuse(f"field {field.number} has another type, or is a group")

    def _narrow(self) -> None:
        """Reads a length, and ends the reading there."""
        start = self.skip(self.varint())
        self.at, self.end = start, self.at

    def _skip_value(self, wire: i64) -> i64:
        """Returns where its content begins."""
        if wire == _LENGTH_FIRST:
            return self.skip(self.varint())
        start = self.at
        if wire == _VARINT:
            self.varint()
        elif wire == _EIGHT_BYTES:
            self.skip(8)
        elif wire == _FOUR_BYTES:
            self.skip(4)
        else:
            self.refuse("a field has no proper type, or is a group")
        return start


def _joined(message: ProtoMessage, parts: dict[int, bytearray]) -> bytes:
    """A message's part is its content, and any other field's is whole."""
    out = BytesWriter()
    for number in sorted(parts):
        field, part = message.by_number[number], parts[number]
        if field.message is not None and len(field.brackets) == 0:
            _write_unsigned(out, field.number << 3 | _LENGTH_FIRST)
            _write_unsigned(out, len(part))
        out.write(part)
    return out.getvalue()


def _write_unsigned(out: BytesWriter, value: i64) -> None:
    while value > 0x7F:
        out.append(u8(value & 0x7F | 0x80))
        value >>= 7
    out.append(u8(value))
