"""JSON as Kafka Connect, Debezium, MongoDB and kcat write it."""

import base64
import json
import random
import string

import pytest

from streamlin.formats.typed_json.signs import may_be_typed
from streamlin.formats.typed_json.simplifier import Simplifier
from streamlin.messages.assemble import build_reader
from streamlin.settings import LearningSettings
from tests.formats.helpers import (
    CENTS,
    DECIMAL,
    decode,
    decoder,
    envelope,
    in_base64,
    plain,
    record,
    struct,
)

AFTER = {"features": {"path": "after"}, "label": "after.y"}


@pytest.mark.parametrize(
    ("type", "value", "expected"),
    [
        (CENTS, "GpU=", 68.05),
        (CENTS, in_base64(-1), -0.01),
        (CENTS, "1234", -26588.24),
        (CENTS, 68.05, 68.05),
        (CENTS, None, None),
        (CENTS, "not base64", "not base64"),
        (DECIMAL | {"parameters": {"scale": "0"}}, in_base64(2**70 + 1), 2**70 + 1),
        ({"name": "io.debezium.data.VariableScaleDecimal"}, {"scale": 1, "value": "GpU="}, 680.5),
        ({"name": "org.apache.kafka.connect.data.Date"}, 19782, "2024-02-29"),
        ({"name": "org.apache.kafka.connect.data.Time"}, 3_600_000, "01:00:00"),
        ({"name": "org.apache.kafka.connect.data.Timestamp"}, 1000, "1970-01-01T00:00:01Z"),
        ({"name": "io.debezium.time.Date"}, -1, "1969-12-31"),
        ({"name": "io.debezium.time.MicroTime"}, 60 * 10**6, "00:01:00"),
        ({"name": "io.debezium.time.NanoTime"}, 60 * 10**9, "00:01:00"),
        ({"name": "io.debezium.time.Timestamp"}, 60_000, "1970-01-01T00:01:00Z"),
        ({"name": "io.debezium.time.MicroTimestamp"}, 60 * 10**6, "1970-01-01T00:01:00Z"),
        ({"name": "io.debezium.time.NanoTimestamp"}, 60 * 10**9, "1970-01-01T00:01:00Z"),
        ({"name": "io.debezium.time.MicroTimestamp"}, 9223372036825200000, None),
        ({"name": "io.debezium.data.Json"}, '{"a": [1]}', {"a": [1]}),
        ({"type": "array", "items": CENTS}, ["GpU=", None], [68.05, None]),
        ({"type": "map", "values": CENTS}, {"a": "GpU="}, {"a": 68.05}),
        ({"type": "map", "values": {"type": "double"}}, [[7, 0.5]], {"7": 0.5}),
        ({"type": "bytes"}, "GpU=", "GpU="),
    ],
)
def test_a_payload_is_read_by_the_logical_names_of_its_schema(type, value, expected):
    message = envelope(struct(after=struct(a=type)), {"op": "c", "after": {"a": value}})
    assert plain(message) == {"op": "c", "after": {"a": expected}}


def test_paths_may_go_through_the_payload_or_start_inside_it():
    message = envelope(struct(amount=CENTS), {"amount": "GpU=", "y": True})
    assert plain(message) == {"amount": 68.05, "y": True}
    assert plain(message, label="payload.y") == {"payload": {"amount": 68.05, "y": True}}


def test_an_envelope_around_nothing_is_a_tombstone_and_one_around_a_key_is_taken_off():
    key = json.dumps(envelope(struct(id={"type": "int32"}), {"id": 5})).encode()
    decoded = decode(envelope(None, None), key=key)
    assert (decoded.key, decoded.value, decoded.refusal) == (b'{"id":5}', None, None)
    assert decode({"a": 1}, key=json.dumps(envelope({"type": "string"}, "k")).encode()).key == b"k"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"scale": 2, "value": "GpU="}, 68.05),
        ({"value": "GpU=", "scale": 0}, 6805),
        ({"$numberLong": "9007199254740993"}, 9007199254740993),
        ({"$numberInt": "-7"}, -7),
        ({"$numberDouble": "1.5E+3"}, 1500),
        ({"$numberDouble": "NaN"}, None),
        ({"$numberDecimal": "68.05"}, 68.05),
        ({"$oid": "65a1b2c3d4e5f60718293a4b"}, "65a1b2c3d4e5f60718293a4b"),
        ({"$date": "2024-02-29T00:00:00Z"}, "2024-02-29T00:00:00Z"),
        ({"$date": 1000}, "1970-01-01T00:00:01Z"),
        ({"$date": {"$numberLong": "-1000"}}, "1969-12-31T23:59:59Z"),
        ({"$timestamp": {"t": 1, "i": 4}}, "1970-01-01T00:00:01Z"),
        ({"$binary": {"base64": "AA==", "subType": "00"}}, "AA=="),
        ({"$binary": "AA==", "$type": "00"}, "AA=="),
        ([{"$numberInt": "1"}, [{"$numberInt": "2"}]], [1, [2]]),
    ],
)
def test_typed_objects_need_no_schema(value, expected):
    assert plain({"id": 1, "x": {"a": value}}) == {"id": 1, "x": {"a": expected}}


def test_paths_that_name_a_wrapper_of_mongodb_keep_working():
    message = {"_id": {"$oid": "ab"}, "shop": {"$oid": "cd"}, "n": {"$numberLong": "5"}}
    assert plain(message, id="_id") == {"_id": "ab", "shop": "cd", "n": 5}
    assert plain(message, id="_id.$oid") == {"_id": {"$oid": "ab"}, "shop": "cd", "n": 5}
    for patterns in ["*.$oid"], ["*$oid"], ["_id.*", "x.shop.$oid"]:
        assert plain(message, features={"ignore": patterns}) == message | {"n": 5}


def test_json_in_a_string_is_opened_only_where_an_object_is_expected():
    inner = {"a": {"$numberLong": "5"}, "note": '{"b": 1}', "y": True}
    opened = {"a": 5, "note": '{"b": 1}', "y": True}
    assert plain({"x": json.dumps(inner)}) == {"x": opened}
    assert plain({"x": json.dumps(inner, indent=2) + "\n"}) == {"x": opened}
    assert plain({"x": "{}"}) == {"x": {}}
    assert plain(json.dumps(inner)) == opened
    assert plain({"after": json.dumps(inner)}, **AFTER) == {"after": opened}
    assert plain({"meta": '{"y": 1}', "x": {}}, label="meta.y") == {"meta": {"y": 1}, "x": {}}
    kcat = {"topic": "t", "payload": json.dumps({"after": json.dumps(inner)})}
    assert plain(kcat, features={"path": "payload.after"})["payload"] == {"after": opened}


def test_an_envelope_in_a_string_is_opened_too():
    inner = envelope(struct(amount=CENTS), {"amount": "GpU="})
    kcat = {"topic": "t", "payload": json.dumps(inner)}
    assert plain(kcat, features={"path": "payload"})["payload"] == {"amount": 68.05}
    whole = plain(kcat, features={"path": "payload.payload"})
    assert whole["payload"] == {"payload": {"amount": 68.05}}


@pytest.mark.parametrize(
    "message",
    [
        {"schema": "v1", "payload": {"a": 1}},
        {"schema": {"type": "struct"}, "payload": {"a": 1}, "y": True},
        {"a": {"scale": 2, "value": "1234"}, "b": {"scale": 2, "value": 3}},
        {"a": {"scale": 2, "value": "GpU=", "unit": "kg"}},
        {"a": {"$numberLong": "many"}, "b": {"$ref": "c"}, "price": "$5"},
        {"x": '{"broken": '},
        b'{"a": {"$numberLong": "5"}',
        b'{"a": {"$numberLong": "\xff"}}',
        b"",
    ],
    ids=range(9),
)
def test_what_only_looks_typed_reaches_the_reader_untouched(message):
    assert decode(message).value == record(message).value


def test_bare_nan_and_infinity_beside_a_typed_value_keep_their_meaning():
    assert decode(b'{"a": NaN, "b": {"$numberInt": "1"}}').value == b'{"a":null,"b":1}'
    assert decode(b'{"schema": null, "payload": {"a": -Infinity}}').value == b'{"a":-Infinity}'


@pytest.mark.parametrize("path", ["after", "payload.after"])
def test_a_change_record_in_an_envelope_is_still_one(path):
    settings = {"features": {"path": path}, "label": f"{path}.y"}
    decoded = decode(envelope(None, {"op": "u", "after": {"a": 1, "y": True}}), **settings)
    message = build_reader(LearningSettings(**settings)).read(None, decoded.value)
    assert (message.operation, message.label, message.has_features) == ("u", True, True)


def test_limits_hold():
    # The first depth is too much for Python's recursion, and the second for the parser's stack.
    for depth in (5000, 300_000):
        nested = '{"$a": ' * depth + "1" + "}" * depth
        assert decode(nested.encode()).refusal.reason == "too_deep"
        assert decode({"x": nested}).refusal.reason == "too_deep"
    assert decode({"a": {"scale": 10**9, "value": "GpU="}}).refusal.reason == "bad_encoding"
    assert decode({"a": {"scale": 2, "value": "GpUA" * 10**5}}).refusal.reason == "bad_encoding"


def test_any_jumble_of_the_special_names_gives_json_or_a_refusal():
    draw, reading = random.Random(0), decoder()
    names = "schema payload type fields field name parameters scale value items values x t base64"
    names = [*names.split(), "$date", "$numberLong", "$numberDecimal", "$timestamp", "$binary"]
    leaves = ["struct", "map", "array", "GpU=", "--5", "x", DECIMAL["name"], "date", '{"x": 1}']
    leaves += [None, True, 2, 10**30, 1e300, float("inf"), "\ud800", "1e999999999999999999999"]

    def jumble(depth):
        if depth == 0 or draw.random() < 0.3:
            return draw.choice(leaves)
        if draw.random() < 0.2:
            return [jumble(depth - 1) for _ in range(draw.randint(0, 2))]
        return {name: jumble(depth - 1) for name in draw.sample(names, draw.randint(0, 2))}

    for _ in range(3000):
        type = {"type": draw.choice(leaves), "name": draw.choice(leaves)}
        type |= {"parameters": {"scale": jumble(1)}, "items": CENTS, "values": jumble(1)}
        message = draw.choice([jumble(4), envelope(struct(x=type), {"x": jumble(3)})])
        key = json.dumps(draw.choice([message, envelope(jumble(2), jumble(2))])).encode()
        (decoded,) = reading.decode([record(message, key)])
        if decoded.refusal is None:
            json.loads(decoded.value)
        else:
            assert decoded.refusal.reason == "bad_encoding"


def test_plain_records_are_passed_on_as_they_are():
    records = [record({"x": {"a": 1, "note": 'he said "$5"'}}, key=b"k")] * 3
    assert decoder().decode(records) is records


def test_the_quick_test_misses_nothing_however_the_json_is_laid_out():
    draw, simplifier = random.Random(0), Simplifier(LearningSettings())
    leaves = [1, "a", {"$numberInt": "1"}, {"scale": 2, "value": "GpU="}, {}, [2.5]]

    def dump(value):
        return json.dumps(
            value,
            indent=draw.choice([None, None, 0, 2]),
            separators=draw.choice([(",", ":"), (", ", ": "), (" , ", " : ")]),
            sort_keys=draw.random() < 0.5,
        )

    changed = 0
    for _ in range(1000):
        x = {name: draw.choice(leaves) for name in draw.sample("abc", draw.randint(0, 2))}
        message = {"id": 1, "x": dump(x) if draw.random() < 0.3 else x}
        text = dump(envelope(None, message) if draw.random() < 0.2 else message).encode()
        if simplifier.value(text) is not text:
            changed += 1
            assert may_be_typed(text), text
    assert changed > 300


def remarks_on(values, **settings):
    remarks = []
    watched = decoder(warn=remarks.append, **settings)
    for value in values:
        watched.decode([record({"id": "AQ==", "x": {"amount": value}})])
    return remarks


@pytest.mark.parametrize(
    ("low", "high", "count"),
    [(1, 20_000, 6), (-(10**6), 10**6, 50), (40_000, 8 * 10**6, 50), (10**11, 2 * 10**11, 50)],
)
def test_decimals_in_base64_without_a_schema_are_named_once(low, high, count):
    draw = random.Random(0)
    values = [in_base64(draw.randint(low, high)) for _ in range(count)]
    (remark,) = remarks_on([*values, None])
    assert "'x.amount'" in remark and "decimal.handling.mode" in remark
    assert remarks_on(values, features={"path": "."}) == [remark]
    assert not remarks_on(values, features={"path": "after"})
    assert not remarks_on(values, features={"categorical": ["amount"]})


@pytest.mark.parametrize("seed", range(5))
def test_words_codes_and_tokens_are_not_taken_for_decimals(seed):
    draw = random.Random(seed)
    makers = [
        lambda: "".join(draw.choices(string.ascii_lowercase, k=draw.choice([4, 8]))).title(),
        lambda: "".join(draw.choices(string.ascii_uppercase + string.digits, k=8)),
        lambda: "".join(draw.choices(string.ascii_letters + string.digits, k=12)),
        lambda: draw.randbytes(4).hex(),
        lambda: base64.b64encode(draw.randbytes(8)).decode(),
        lambda: base64.b64encode(draw.randbytes(16)).decode(),
    ]
    assert not [remark for make in makers for remark in remarks_on(make() for _ in range(100))]
