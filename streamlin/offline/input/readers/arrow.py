"""Arrow's file format, also called Feather, and its stream format."""

from collections.abc import Iterator

import pyarrow.ipc

from streamlin.offline.input.file_error import reading
from streamlin.offline.input.message_batch import MessageBatch
from streamlin.offline.input.readers.typed import from_batches
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.rows import Table
from streamlin.offline.input.wrappers import Unwrapped


def read(inner: Unwrapped, request: Request) -> Table | Iterator[MessageBatch]:
    with reading(request.name, "Arrow"):
        if inner.file.peek(1).startswith(b"A"):
            file = pyarrow.ipc.open_file(inner.seekable())
            batches = map(file.get_batch, range(file.num_record_batches))
        else:
            file = batches = pyarrow.ipc.open_stream(inner.file)
        return from_batches(file.schema, map(_validated, batches), request.name, "Arrow")


def _validated(batch: pyarrow.RecordBatch) -> pyarrow.RecordBatch:
    """Arrow trusts the offsets in a batch, and damaged ones would crash the process."""
    batch.validate(full=True)
    return batch
