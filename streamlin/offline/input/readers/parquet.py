"""Parquet, through Arrow, a few thousand rows at a time."""

from collections.abc import Iterator

import pyarrow.parquet

from streamlin.offline.input.file_error import reading
from streamlin.offline.input.message_batch import MessageBatch
from streamlin.offline.input.readers.typed import from_batches
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.rows import Table, batch_rows
from streamlin.offline.input.wrappers import Unwrapped

# Without a buffer of its own, Arrow reads a whole row group at once.
_BUFFER_BYTES = 2**16


def read(inner: Unwrapped, request: Request) -> Table | Iterator[MessageBatch]:
    with reading(request.name, "Parquet"):
        file = pyarrow.parquet.ParquetFile(
            inner.seekable(),
            buffer_size=_BUFFER_BYTES,
            pre_buffer=False,
            page_checksum_verification=True,
        )
        schema = file.schema_arrow
        batches = file.iter_batches(batch_rows(len(schema)), use_threads=False)
        return from_batches(schema, batches, request.name, "Parquet")
