"""Turns a Protobuf schema into the types that `protobuf.py` walks.

A registry gives each file as its descriptor in base64, and leaves out Google's and Confluent's.
"""

import re
from base64 import b64decode
from collections.abc import Callable
from datetime import date, time
from importlib import import_module
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError

from streamlin.errors import quoted
from streamlin.formats import values
from streamlin.formats.binary import protobuf
from streamlin.formats.binary.protobuf import ProtobufTranscoder, ProtoField, ProtoMessage
from streamlin.formats.registry.schema import Schema
from streamlin.formats.values import Conversion, plain_json
from streamlin.settings import LimitSettings

_BUILT_IN = re.compile(r"(google/protobuf|google/type|confluent|confluent/types?)/\w+\.proto")
_NANOS = 10**9
# The types that stand for one value of JSON, which is their only field.
_BARE = re.compile(
    r"google\.protobuf\.((Double|Float|U?Int32|U?Int64|Bool|String|Bytes|List)?Value|Struct)"
    r"|google\.type\.Decimal"
)
_ZEROS = {
    protobuf.DOUBLE: b"0.0",
    protobuf.FLOAT: b"0.0",
    protobuf.BOOL: b"false",
    protobuf.STRING: b'""',
    protobuf.BYTES: b'""',
    protobuf.MESSAGE: b"null",
}


def _unless_invalid(convert: Callable[..., object]) -> Conversion:
    """The fields stay as they are if they make no such value, as a date without a year."""

    def conversion(fields: dict[str, Any]) -> object:
        try:
            return convert(**fields)
        except TypeError, ValueError, OverflowError:
            return fields

    return conversion


_CONVERSIONS: dict[str, Callable[..., object]] = {
    "google.protobuf.Timestamp": lambda seconds, nanos: values.instant(
        seconds * _NANOS + nanos, _NANOS
    ),
    "google.protobuf.Duration": lambda seconds, nanos: seconds + nanos / _NANOS,
    "google.type.Date": date,
    "google.type.TimeOfDay": lambda hours, minutes, seconds, nanos: time(
        hours, minutes, seconds, nanos // 1000
    ),
    "confluent.type.Decimal": lambda value, precision, scale: values.decimal(
        b64decode(value), scale
    ),
}


def protobuf_transcoder(schema: Schema, limits: LimitSettings) -> ProtobufTranscoder:
    pool, added = DescriptorPool(), set[str]()

    def add(name: str, serialized: bytes) -> None:
        file = FileDescriptorProto.FromString(serialized)
        file.name = name
        added.add(name)
        for dependency in file.dependency:
            if dependency not in added:
                add(dependency, _built_in(dependency))
        pool.Add(file)

    root = "the message's schema"
    try:
        for name, text in [*schema.references, (root, schema.text)]:
            if name not in added:
                add(name, b64decode(text, validate=True))
    except DecodeError as error:
        raise ValueError(str(error)) from None
    types = _Types()
    declared = FileDescriptorProto.FromString(b64decode(schema.text)).message_type
    found = pool.FindFileByName(root).message_types_by_name
    file = [types.message(found[message.name]) for message in declared]
    return ProtobufTranscoder(file, limits.message_bytes, limits.depth)


def _built_in(name: str) -> bytes:
    module = name.removesuffix(".proto").replace("/", ".") + "_pb2"
    package = "confluent_kafka.schema_registry." if name.startswith("confluent") else ""
    try:
        if _BUILT_IN.fullmatch(name):
            return bytes(import_module(package + module).DESCRIPTOR.serialized_pb)
    except ImportError:
        pass
    raise ValueError(f"it imports {quoted(name)}, which is not among its references")


class _Types:
    """Remembers each message type, since it may hold itself."""

    def __init__(self) -> None:
        self._messages: dict[str, ProtoMessage] = {}

    def message(self, descriptor: Any) -> ProtoMessage:
        name = descriptor.full_name
        if name in self._messages:
            return self._messages[name]
        is_entry = descriptor.GetOptions().map_entry
        message = self._messages[name] = ProtoMessage(is_entry or bool(_BARE.fullmatch(name)))
        if name in _CONVERSIONS:
            message.conversion = _unless_invalid(_CONVERSIONS[name])
        for field in sorted(descriptor.fields, key=lambda field: field.number):
            if is_entry:
                # A key in JSON is text, whatever its type.
                quote = b"" if descriptor.fields[0].type == protobuf.STRING else b'"'
                before = quote if field.number == 1 else quote + b":"
            else:
                before = b"" if message.bare else b"," + plain_json(field.name) + b":"
            message.add(self._field(field, before, is_entry, message.bare))
        message.nested = [self.message(nested) for nested in descriptor.nested_types]
        return message

    def _field(self, descriptor: Any, before: bytes, in_entry: bool, in_bare: bool) -> ProtoField:
        oneof = descriptor.containing_oneof
        choice = oneof.index if oneof and len(oneof.fields) > 1 else protobuf.NO_ONEOF
        field = ProtoField(descriptor.number, descriptor.type, choice)
        field.before, zero = before, _ZEROS.get(descriptor.type, b"0")
        if descriptor.message_type:
            field.message = self.message(descriptor.message_type)
        if enum := descriptor.enum_type:
            # Of several names for one number, the first counts.
            field.symbols = {v.number: plain_json(v.name) for v in reversed(list(enum.values))}
            if enum.full_name == "google.protobuf.NullValue":
                field.symbols = {0: b"null"}
            zero = field.symbols[enum.values[0].number]
        if descriptor.is_repeated:
            is_map = descriptor.message_type and descriptor.message_type.GetOptions().map_entry
            field.brackets = b"{}" if is_map else b"[]"
            entry = field.message.fields if is_map and field.message else []
            if [part.number for part in entry] == [1, 2] and entry[0].type == protobuf.STRING:
                field.map_value = entry[1]
            field.if_absent = field.brackets if in_bare else b""
        elif in_entry or not descriptor.has_presence:
            field.if_absent = before + zero
        return field
