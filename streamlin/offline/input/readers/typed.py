"""What the typed formats share: flat records are a table, and nested ones are messages."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamlin.formats.values import to_json
from streamlin.offline.input.file_error import reading
from streamlin.offline.input.message_batch import MessageBatch
from streamlin.offline.input.table.cells import as_text, cast_or, replaced, trimmed
from streamlin.offline.input.table.rows import Rows, Table, batch_rows

# pandas stores its index under such a name, where a CSV file has a column without one.
_FRAME_INDEX = re.compile(r"__index_level_\d+__")


def from_batches(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], name: str, format_name: str
) -> Table | Iterator[MessageBatch]:
    """Reads Arrow's batches. A row's number stands for its line."""
    names = ["" if _FRAME_INDEX.fullmatch(column) else column.strip() for column in schema.names]

    def converted() -> Iterator[Rows]:
        line, step = 1, batch_rows(len(names))
        with reading(name, format_name):
            for batch in batches:
                for start in range(0, len(batch), step):
                    part = batch.slice(start, step)
                    lines = np.arange(line, line + len(part))
                    yield Rows(list(map(_plain_column, part.columns)), lines, [])
                    line += len(part)

    def messages() -> Iterator[MessageBatch]:
        with reading(name, format_name):
            for rows in converted():
                table = pa.Table.from_arrays(rows.columns, names)
                table = table.select([position for position, kept in enumerate(names) if kept])
                records = table.to_pylist(maps_as_pydicts="lossy")
                yield MessageBatch(list(map(to_json, records)), rows.lines.tolist())

    if any(map(_is_nested, schema.types)):
        return messages()
    return Table(names, converted(), is_typed=True)


def column_of(values: list[Any]) -> pa.Array:
    """JSON values of one simple type as a column."""
    try:
        return _plain_column(pa.array(values))
    except OverflowError:
        # Whole numbers of over 64 bits are ids.
        return pa.array([None if value is None else str(value) for value in values])


def _is_nested(kind: pa.DataType) -> bool:
    if pa.types.is_run_end_encoded(kind):
        kind = kind.value_type
    return bool(pa.types.is_nested(getattr(kind, "storage_type", kind)))


def _plain_column(column: pa.Array) -> pa.Array:
    """The column with no values but whole numbers, floats, booleans and text."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _plain_column(column.dictionary).take(column.indices)
    if types.is_run_end_encoded(kind):
        return _plain_column(pc.run_end_decode(column))
    if types.is_float32(kind):
        # By way of text it is 68.05, as in a CSV file, and not 68.05000305175781.
        return column.cast(pa.string()).cast(pa.float64())
    if types.is_floating(kind) or types.is_null(kind):
        return column.cast(pa.float64())
    if types.is_integer(kind) or types.is_boolean(kind):
        return column
    if _is_nested(kind):
        return _plain_inside(getattr(column, "storage", column))
    if types.is_decimal(kind):
        # By way of text, each becomes the float nearest to it. Long whole numbers are ids.
        text = column.cast(pa.string())
        return cast_or(text, pa.int64(), text) if kind.scale == 0 else text.cast(pa.float64())
    if types.is_timestamp(kind) or types.is_time(kind):
        return _iso_8601(column)
    if types.is_duration(kind):
        ticks = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), ticks)
    text = None if isinstance(kind, pa.BaseExtensionType) else cast_or(column, pa.string(), None)
    if text is None:
        return column_of(msgspec.json.decode(to_json(column.to_pylist())))
    # Parquet's reader does not check that text is UTF-8.
    text.validate(full=True)
    return trimmed(text)


def _plain_inside(column: pa.Array) -> pa.Array:
    """A struct, map or list, with plain values in it."""
    kind, nulls = column.type, column.is_null()
    if pa.types.is_struct(kind):
        parts = list(map(_plain_column, column.flatten()))
        return pa.StructArray.from_arrays(parts, kind.names, mask=nulls) if parts else column
    if pa.types.is_union(kind):
        return column
    if pa.types.is_map(kind):
        column = column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
    lengths = column.value_lengths().fill_null(0).to_numpy()
    bounds = pa.array(np.cumulative_sum(lengths, include_initial=True), pa.int32())
    items = _plain_column(column.flatten())
    if pa.types.is_map(kind):
        return pa.MapArray.from_arrays(bounds, as_text(items.field(0)), items.field(1), mask=nulls)
    return pa.ListArray.from_arrays(bounds, items, mask=nulls)


def _iso_8601(column: pa.Array) -> pa.Array:
    """Spells times as Python does, whatever unit they were stored in."""
    is_time = pa.types.is_time(column.type)
    unit = pa.time64("us") if is_time else pa.timestamp("us", column.type.tz)
    text = column.cast(unit, safe=False).cast(pa.string())
    text = pc.replace_substring(pc.replace_substring(text, " ", "T"), ".000000", "")
    return text if is_time or not column.type.tz else replaced(text, r"([+-]\d\d)(\d\d)$", r"\1:\2")
