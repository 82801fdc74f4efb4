"""Avro's container files, which fastavro unpacks a block at a time.

The records in a block are read as they are on a topic, so a logical type means the same in both.
"""

import io
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import fastavro
import msgspec
import numpy as np

from streamlin.formats import values
from streamlin.formats.binary.avro_schema import avro_transcoder
from streamlin.formats.registry.schema import Schema
from streamlin.offline.input.file_error import FileError, reading
from streamlin.offline.input.message_batch import MessageBatch
from streamlin.offline.input.readers.typed import column_of
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.rows import Rows, Table, in_batches
from streamlin.offline.input.wrappers import Unwrapped
from streamlin.settings import LimitSettings

_SCALARS = {"null", "boolean", "int", "long", "float", "double", "bytes", "string", "enum", "fixed"}
# These bound a whole block. Each record meets the user's limits once it is a message.
_BLOCK_LIMITS = LimitSettings(message_bytes=2**30, depth=100)


def read(inner: Unwrapped, request: Request) -> Table | Iterator[MessageBatch]:
    # fastavro asks where each block lies, which a stream cannot say and nothing here needs.
    stream: Any = SimpleNamespace(read=inner.file.read, tell=lambda: 0)
    with reading(request.name, "Avro"):
        blocks = fastavro.block_reader(stream)
    schema: Any = blocks.writer_schema
    if not isinstance(schema, dict) or "fields" not in schema:
        raise FileError(request.name, "this Avro file holds bare values, not records with fields")
    names = [field["name"] for field in schema["fields"]]
    is_flat = all(_is_scalar(field["type"]) for field in schema["fields"])

    def batches() -> Iterator[Any]:
        first = 1
        with reading(request.name, "Avro"):
            for batch in in_batches(_as_json(blocks, blocks.metadata["avro.schema"]), len(names)):
                lines = range(first, first := first + len(batch))
                if is_flat:
                    records = list(map(msgspec.json.decode, batch))
                    columns = [column_of([record[name] for record in records]) for name in names]
                    yield Rows(columns, np.array(lines), [])
                else:
                    yield MessageBatch(batch, list(lines))

    return Table(names, batches(), is_typed=True) if is_flat else batches()


def _as_json(blocks: Iterable[Any], schema: str) -> Iterator[bytes]:
    """With its count before it and a zero after it, a block is an Avro array of its records."""
    as_array = Schema("AVRO", f'{{"type": "array", "items": {schema}}}')
    transcoder = avro_transcoder(as_array, _BLOCK_LIMITS)
    for block in filter(lambda block: block.num_records, blocks):
        count = io.BytesIO()
        fastavro.schemaless_writer(count, "long", block.num_records)
        array = transcoder.to_json(count.getvalue() + block.bytes_.getvalue() + b"\0", 0)
        yield from map(bytes, msgspec.json.decode(array, type=list[msgspec.Raw]))


def _is_scalar(schema: Any) -> bool:
    """Whether a field has values of one simple type, beside any nulls."""
    match schema:
        case list():
            branches = [branch for branch in schema if branch != "null"]
            return len(branches) <= 1 and all(map(_is_scalar, branches))
        case {"logicalType": "duration"} | {"connect.name": values.JSON_TEXT}:
            return False
        case dict():
            return _is_scalar(schema["type"])
    return schema in _SCALARS
