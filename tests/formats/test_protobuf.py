"""The Protobuf transcoder, against Google's parser."""

import base64
import json
import random

import numpy as np
import pytest
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from google.protobuf import duration_pb2, struct_pb2, timestamp_pb2, wrappers_pb2
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import DecodeError
from google.type import date_pb2, timeofday_pb2

from streamlin.errors import BadMessageError
from streamlin.formats.binary.protobuf_schema import protobuf_transcoder
from streamlin.formats.registry.schema import Schema
from streamlin.settings import LimitSettings
from tests.formats.helpers import damaged
from tests.support.protos import Protos, field, map_entry

INTEGERS = ["int32", "int64", "uint32", "uint64", "sint32", "sint64"]
INTEGERS += ["fixed32", "fixed64", "sfixed32", "sfixed64"]
TYPES = [*INTEGERS, "bool", "string", "bytes", "double", "float", "enum .Kind", ".All"]
FIRST = b"\0"


def every_kind_of_field(syntax):
    # Declared against the order of their numbers.
    fields = [field(f"one{n}", 40 - n, type) for n, type in enumerate(TYPES)]
    fields += [field(f"many{n}", 2000 + n, type, "repeated") for n, type in enumerate(TYPES)]
    fields += [
        field(f"pick{n}", 50 + n, type, extra="oneof_index: 0")
        for n, type in enumerate(["int32", "string", ".All"])
    ]
    maps = [("string", "double"), ("sint64", "string"), ("bool", "enum .Kind"), ("string", ".All")]
    for n, (key, value) in enumerate(maps):
        fields += [field(f"map{n}", 1 + n, f".All.Map{n}Entry", "repeated")]
        fields += [map_entry(f"Map{n}Entry", key, value)]
    protos = Protos()
    protos.add(f"""name: "all.proto" syntax: "{syntax}"
        message_type {{ name: "All" {" ".join(fields)} oneof_decl {{ name: "pick" }} }}
        enum_type {{ name: "Kind" value {{ name: "NONE" number: 0 }}
                     value {{ name: "LOW" number: -1 }} value {{ name: "HIGH" number: 9 }} }}""")
    return protos["All"]


def transcoder(kind, **limits):
    text = base64.b64encode(kind.DESCRIPTOR.file.serialized_pb).decode()
    return protobuf_transcoder(Schema("PROTOBUF", text), LimitSettings(**limits))


def read(message):
    return json.loads(transcoder(type(message)).to_json(FIRST + message.SerializeToString(), 0))


def any_scalar(described, draw):
    if described.enum_type:
        return draw.choice([0, -1, 9])
    bits = {Field.CPPTYPE_INT32: 31, Field.CPPTYPE_INT64: 63}.get(described.cpp_type)
    if bits:
        return draw.choice([0, -(2**bits), draw.randrange(-(2**bits), 2**bits)])
    return {
        Field.CPPTYPE_UINT32: draw.getrandbits(32),
        Field.CPPTYPE_UINT64: draw.getrandbits(64),
        Field.CPPTYPE_BOOL: draw.random() < 0.5,
        Field.CPPTYPE_FLOAT: round(draw.gauss(0, 9), 2),
        Field.CPPTYPE_DOUBLE: draw.gauss(0, 9),
        Field.CPPTYPE_STRING: "".join(draw.choices('ab"\\\né', k=draw.randint(0, 3))).encode(),
    }[described.cpp_type]


def fill(message, draw, depth=0):
    message.SetInParent()
    for described in draw.sample(list(message.DESCRIPTOR.fields), draw.randint(0, 12 - 4 * depth)):
        value = getattr(message, described.name)
        if described.name.startswith("map"):
            key, item = described.message_type.fields
            for name in (any_scalar(key, draw) for _ in range(2)):
                if item.message_type:
                    fill(value[name], draw, depth + 1)
                else:
                    value[name] = any_scalar(item, draw)
        elif described.message_type:
            for item in [value.add(), value.add()] if described.is_repeated else [value]:
                fill(item, draw, depth + 1)
        elif described.is_repeated:
            value.extend(any_scalar(described, draw) for _ in range(3))
        else:
            setattr(message, described.name, any_scalar(described, draw))
    return message


def expected(message):
    """Each field as a program would get it, but for those that are unset or have no items."""
    fields = {}
    for described in message.DESCRIPTOR.fields:
        name, value = described.name, getattr(message, described.name)
        if not (
            value if described.is_repeated else not described.has_presence or message.HasField(name)
        ):
            continue
        if name.startswith("map"):
            item = described.message_type.fields[1]
            spelled = {key: key if isinstance(key, str) else json.dumps(key) for key in value}
            fields[name] = {spelled[key]: expected_value(item, value[key]) for key in value}
        elif described.is_repeated:
            fields[name] = [expected_value(described, item) for item in value]
        else:
            fields[name] = expected_value(described, value)
    return fields


def expected_value(described, value):
    if described.message_type:
        return expected(value)
    if described.enum_type:
        return described.enum_type.values_by_number[value].name
    if described.type == Field.TYPE_FLOAT:
        return float(str(np.float32(value)))
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


@pytest.mark.parametrize("syntax", ["proto2", "proto3"])
def test_any_message_reads_as_the_library_reads_it_even_when_several_are_merged(syntax):
    kind, draw = every_kind_of_field(syntax), random.Random(0)
    ours = transcoder(kind)
    for _ in range(150):
        parts = [fill(kind(), draw).SerializeToString() for _ in range(draw.choice([1, 1, 2, 4]))]
        unknown = b"\xf8\x07\x05" * draw.randint(0, 1)
        data = unknown.join(parts)
        found = json.loads(ours.to_json(FIRST + data, 0))
        assert json.dumps(found, sort_keys=True) == json.dumps(
            expected(kind.FromString(data)), sort_keys=True
        )


def test_damage_is_refused_cleanly_and_what_the_library_refuses_is_not_read():
    kind, draw = every_kind_of_field("proto3"), random.Random(1)
    ours, refused = transcoder(kind), 0
    for _ in range(400):
        data = damaged(fill(kind(), draw, depth=1).SerializeToString(), draw)
        try:
            json.loads(ours.to_json(FIRST + data, 0))
        except BadMessageError, UnicodeDecodeError:
            refused += 1
            continue
        try:
            kind.FromString(data)
        except DecodeError as error:
            pytest.fail(f"{data} was read: {error}")
    assert refused > 100


def test_a_zero_is_a_value_unless_its_field_can_be_unset():
    protos = Protos()
    label = field("y", 3, "bool", extra="oneof_index: 0 proto3_optional: true")
    protos.add(f"""name: "a.proto" syntax: "proto3" message_type {{ name: "Payment"
        {field("amount", 1, "double")} {field("member", 2, "bool")} {label}
        oneof_decl {{ name: "_y" }} }}""")
    assert read(protos["Payment"]()) == {"amount": 0.0, "member": False}
    assert read(protos["Payment"](y=False)) == {"amount": 0.0, "member": False, "y": False}


def test_well_known_types_become_plain_values():
    modules = timestamp_pb2, duration_pb2, wrappers_pb2, struct_pb2, date_pb2, timeofday_pb2
    protos = Protos(*modules, decimal_pb2)
    types = {
        "at": ".google.protobuf.Timestamp",
        "took": ".google.protobuf.Duration",
        "zero": ".google.protobuf.DoubleValue",
        "unset": ".google.protobuf.BoolValue",
        "free": ".google.protobuf.Struct",
        "day": ".google.type.Date",
        "birthday": ".google.type.Date",
        "hour": ".google.type.TimeOfDay",
        "amount": ".confluent.type.Decimal",
    }
    imports = " ".join(f'dependency: "{m.DESCRIPTOR.name}"' for m in (*modules, decimal_pb2))
    fields = " ".join(field(name, n, type) for n, (name, type) in enumerate(types.items(), 1))
    protos.add(f'name: "a.proto" syntax: "proto3" {imports} message_type {{ name: "A" {fields} }}')
    free = {"a": [1.5, None, "b", [], {}], "c": {"d": False}}
    message = protos["A"](
        at={"seconds": 86400, "nanos": 5000},
        took={"seconds": -1, "nanos": -500_000_000},
        zero={},
        free=free,
        day={"year": 2024, "month": 2, "day": 29},
        birthday={"month": 2, "day": 29},
        hour={"hours": 13},
        amount={"value": b"\x1a\x95", "scale": 2},
    )
    assert read(message) == {
        "at": "1970-01-02T00:00:00.000005Z",
        "took": -1.5,
        "zero": 0.0,
        "free": free,
        "day": "2024-02-29",
        "birthday": {"year": 0, "month": 2, "day": 29},
        "hour": "13:00:00",
        "amount": 68.05,
    }


def nested(depth, innermost=b""):
    for _ in range(depth):
        size, length = len(innermost), b""
        while size > 127:
            length, size = length + bytes([size & 127 | 128]), size >> 7
        innermost = b"\xc2\x01" + length + bytes([size]) + innermost  # field 24
    return innermost


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (FIRST + nested(3000), "too_deep"),
        (FIRST + b"\xc0\x02\x01\xc0\x02\x01" + nested(3000), "too_deep"),
        (FIRST + b"\x82\x7e\x00" * 3000, "too_large"),  # each empty message stands for its zeros
        (FIRST + b"\xc2\x01\xff\xff\xff\xff\x0f", "bad_encoding"),
        (b"\x02\x08", "bad_encoding"),
        (b"\xfe\xff\xff\xff\x0f" + b"\0" * 9, "bad_encoding"),
        (b"", "bad_encoding"),
    ],
    ids=range(7),
)
def test_limits_hold(data, reason):
    with pytest.raises(BadMessageError) as caught:
        transcoder(every_kind_of_field("proto3"), message_bytes=50_000).to_json(data, 0)
    assert caught.value.reason == reason
