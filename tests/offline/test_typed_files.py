"""What Parquet, Arrow, Avro and workbooks can hold that a CSV file cannot."""

import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from streamlin.errors import UserError
from tests.offline.writers import as_arrow, as_avro, as_parquet, as_workbook

MOMENT = datetime(2024, 1, 2, 3, 4, 5)
AN_ID = UUID(int=7)


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name, **more}


@pytest.mark.parametrize("save", [as_parquet, as_arrow])
@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ("12345", pa.string(), "12345"),
        (" cafe\u0301 ", pa.large_string(), "café"),
        ("a", pa.string_view(), "a"),
        ("a", pa.dictionary(pa.int8(), pa.string()), "a"),
        (b"text", pa.binary(), "text"),
        (2**63 + 1, pa.uint64(), 2**63 + 1),
        (68.05, pa.float32(), 68.05),
        (float("nan"), pa.float64(), None),
        (None, pa.null(), None),
        (Decimal("1234.57"), pa.decimal128(9, 2), 1234.57),
        (Decimal(12), pa.decimal128(38, 0), 12),
        (date(2024, 1, 2), pa.date32(), "2024-01-02"),
        (MOMENT, pa.timestamp("ns"), "2024-01-02T03:04:05"),
        (MOMENT.replace(microsecond=5000), pa.timestamp("ms"), "2024-01-02T03:04:05.005000"),
        (MOMENT, pa.timestamp("ms", "UTC"), "2024-01-02T03:04:05Z"),
        (MOMENT, pa.timestamp("us", "Europe/Oslo"), "2024-01-02T04:04:05+01:00"),
        (time(3, 4, 5), pa.time32("ms"), "03:04:05"),
        (timedelta(seconds=90.5), pa.duration("ms"), 90.5),
        (AN_ID.bytes, pa.uuid(), str(AN_ID)),
    ],
    ids=str,
)
def test_a_column_keeps_its_type(read, save, value, kind, expected):
    reading = read(save(pa.table({"a": pa.array([value, None], kind), "y": [1, 0]})))
    assert [message["x"]["a"] for message in reading.messages] == [expected, None]


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ("12345", "string", "12345"),
        (float("nan"), "double", None),
        (68.05, "float", 68.05),
        (19724, {"type": "int", "connect.name": "io.debezium.time.Date"}, "2024-01-02"),
        (Decimal(10**25), logical("bytes", "decimal", precision=38), str(10**25)),
        (Decimal("1234.57"), logical("bytes", "decimal", precision=9, scale=2), 1234.57),
        (MOMENT.replace(tzinfo=UTC), logical("long", "timestamp-millis"), "2024-01-02T03:04:05Z"),
        (MOMENT, logical("long", "local-timestamp-micros"), "2024-01-02T03:04:05"),
        (time(3, 4, 5), logical("int", "time-millis"), "03:04:05"),
        (AN_ID, logical("string", "uuid"), str(AN_ID)),
        ("b", {"type": "enum", "name": "letter", "symbols": ["a", "b"]}, "b"),
    ],
    ids=str,
)
def test_an_avro_field_keeps_its_type(read, value, kind, expected):
    content = as_avro(
        [{"a": value, "y": 1}, {"a": None, "y": 0}], {"a": ["null", kind], "y": "int"}
    )
    assert [message["x"]["a"] for message in read(content).messages] == [expected, None]


def test_nested_records_are_messages_as_they_stand(read):
    records = [{"id": 1, "x": {"at": MOMENT, "tags": ["a"], "by": {"k": 1.5}}, "y": True}]
    expected = [records[0] | {"x": records[0]["x"] | {"at": "2024-01-02T03:04:05"}}]
    fields = {"at": pa.timestamp("ns"), "tags": pa.list_(pa.string())}
    features = pa.struct(fields | {"by": pa.map_(pa.string(), pa.float64())})
    schema = pa.schema({"id": pa.int8(), "x": features, "y": pa.bool_()})
    assert read(as_parquet(pa.Table.from_pylist(records, schema))).messages == expected

    fields = [
        {"name": "at", "type": logical("long", "local-timestamp-millis")},
        {"name": "tags", "type": {"type": "array", "items": "string"}},
        {"name": "by", "type": {"type": "map", "values": "double"}},
    ]
    types = {"id": "int", "x": {"type": "record", "name": "x", "fields": fields}, "y": "boolean"}
    assert read(as_avro(records, types)).messages == expected


def test_a_data_frame_loses_its_index_and_keeps_its_whole_ids(read):
    frame = pd.DataFrame({"id": [123456789012, None], "a": [1, 2], "y": [1, None]}, index=[7, 3])
    reading = read(frame.to_parquet())
    assert reading.messages == [
        {"id": "123456789012", "x": {"a": 1}, "y": 1},
        {"id": None, "x": {"a": 2}, "y": None},
    ]


def test_an_infinite_number_is_refused_with_its_row(read):
    reading = read(as_parquet([{"a": 1.0, "y": 1}, {"a": float("inf"), "y": 0}]))
    assert (len(reading.messages), reading.bad_rows[0][:2]) == (1, (2, "not_a_number"))


def test_a_missing_label_gets_no_advice_about_headers(read):
    with pytest.raises(UserError, match=r"no column is called 'y' \(--label\), only 'a,b'$"):
        read(as_parquet([{"a": 1, "b": 2}]))


def test_a_sheet_is_read_as_people_lay_it_out(read):
    rows = [
        [],
        [None, "Payments, first quarter"],
        [None, "amount", "share", "at", "y"],
        [None, 1.234, "0,5", MOMENT, 1],
        [],
        [None, "17", "0,25", MOMENT, 0],
        [None, "#DIV/0!", "1", MOMENT, 0],
        [None, 2.5, "#N/A", None, 1],
        [None, "Total", None, None, 2],
    ]
    reading = read(as_workbook(Notes=[["Read me"]], Data=rows))
    assert [list(message["x"].values()) for message in reading.messages] == [
        [1.234, 0.5, MOMENT.isoformat()],
        [17, 0.25, MOMENT.isoformat()],
        [2.5, None, None],
    ]
    assert reading.lines == [4, 6, 8]
    assert [row[:2] for row in reading.bad_rows] == [(7, "not_a_number"), (9, "totals")]
    assert "reading sheet 'Data'" in reading.notes[0]


def test_a_stray_cell_far_away_is_named(read):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "y"
    book.save(out)
    with pytest.raises(UserError, match="stray cell"):
        read(out.getvalue())


def test_a_sheet_can_be_named(read):
    content = as_workbook(First=[["a", "y"], [1, 1]], Second=[["a", "y"], [2.5, 0]], Empty=[])
    assert read(content, sheet="second", decimal="comma").messages == [{"x": {"a": 2.5}, "y": 0}]
    with pytest.raises(UserError, match=r"First, Second, Empty.*--sheet"):
        read(content, sheet="Third")
    with pytest.raises(UserError, match="it is empty"):
        read(content, sheet="Empty")


@pytest.mark.parametrize("suffix", ["xls", "xlsb", "ods"])
def test_every_kind_of_workbook_gives_the_same_messages(read, suffix):
    """The samples were written by xlwt, pyxlsbwriter and odfpy."""
    content = (Path(__file__).parent / "workbooks" / f"rows.{suffix}").read_bytes()
    assert read(content, "data").messages == [
        {"x": {"amount": 1234.5, "job": "café", "member": True, "day": "2024-01-31"}, "y": 1},
        {"x": {"amount": -3, "job": None, "member": False, "day": "2024-02-01"}, "y": 0},
    ]
