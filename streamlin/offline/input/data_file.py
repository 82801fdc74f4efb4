"""Any data file as the JSON messages that would be put on the topic."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from itertools import chain

from streamlin.offline.input import bundled, recognition
from streamlin.offline.input.byte_stream import STANDARD_INPUT, ByteStream
from streamlin.offline.input.file_error import FileError, reading
from streamlin.offline.input.message_batch import BadRows, MessageBatch, Warn
from streamlin.offline.input.options import FileOptions
from streamlin.offline.input.request import Request
from streamlin.offline.input.text import text_pieces
from streamlin.offline.input.wrappers import Unwrapped
from streamlin.settings import LearningSettings

# A reader is imported when it is needed, so that no format waits for another's library.
_READERS = {
    "CSV": "delimited.reader",
    "JSON Lines": "readers.json_lines",
    "prefixed JSON": "readers.prefixed_json",
    "JSON": "readers.json_array",
    "ARFF": "readers.arff",
    "LIBSVM": "readers.libsvm",
    "Parquet": "readers.parquet",
    "Arrow": "readers.arrow",
    "Avro": "readers.avro",
    "Excel": "readers.workbook",
}
# An array of objects or arrays, or a column as pandas writes it.
_ROWS_INSIDE = re.compile(rb'\[\s*[\[{]|\{\s*"0"\s*:')


class DataFile:
    """A file that the user named. `is_table` is known once the first batch has been read.

    `is_one_document` says that the only message so far seems to hold all the rows.
    """

    def __init__(
        self, path: str, options: FileOptions, settings: LearningSettings, warn: Warn
    ) -> None:
        is_bundled = path.startswith(bundled.PREFIX)
        self.source = bundled.BundledStream(path) if is_bundled else ByteStream(path)
        self.name = self.source.name
        self.settings = settings
        self.warn = warn
        self._options = options
        self._passes = 0
        self._messages = 0
        self.is_table = False
        self.is_one_document = False
        if not (is_bundled or path == STANDARD_INPUT or os.path.exists(path)):
            raise FileError(self.name, "there is no such file")
        if path != STANDARD_INPUT and os.path.isdir(path):
            raise FileError(self.name, "this is a folder; name one file in it")

    def check_repeatable(self, flag: str) -> None:
        if self.source.size is None:
            raise FileError(self.name, f"{flag} needs a file that can be read again")

    def blocks(self, needs_label: bool = True) -> Iterator[MessageBatch]:
        """One pass over the file. Only the first remarks on what it finds."""
        warn = self.warn if self._passes == 0 else lambda _: None
        self._passes += 1
        request = Request(self.name, self._options, self.settings, needs_label, warn)
        with ExitStack() as closing:
            file = closing.enter_context(self.source.open())
            kind, content = self._recognise(
                Unwrapped(self.name, file, self._options.member, closing)
            )
            with reading(self.name, kind):
                reader = import_module(f"{__package__}.{_READERS[kind]}")
            found = reader.read(content, request)
            self.is_table = not isinstance(found, Iterator)
            if self.is_table:
                from streamlin.offline.input.table.messages import table_batches

                found = table_batches(found, request)
            for batch in found:
                self._note_document(batch)
                yield batch

    def _note_document(self, batch: MessageBatch) -> None:
        if not self.is_table and batch.values:
            is_alone = not self._messages and len(batch.values) == 1
            self.is_one_document = is_alone and bool(_ROWS_INSIDE.search(batch.values[0]))
            self._messages += len(batch.values)

    def _recognise(self, inner: Unwrapped) -> tuple[str, Unwrapped | Iterator[bytes]]:
        """The format, and what its reader takes: the file if it is binary, or else its text."""
        opening = inner.file.peek(recognition.OPENING_BYTES)
        if binary := recognition.binary_format(self.name, inner.inner_name, opening):
            return binary, inner
        pieces = text_pieces(self.name, inner.file, self._options.encoding)
        start = b""
        for piece in pieces:
            start += piece
            if recognition.can_be_named(start):
                break
        kind = recognition.text_format(self.name, inner.inner_name, start, self._options)
        return kind, chain([start], pieces)


def nothing_to_learn(file: DataFile, bad_rows: BadRows, unlabelled: int) -> FileError:
    if file.is_one_document:
        advice = "save them as an array of objects, as to_json(orient='records') does in pandas"
        return FileError(
            file.name, f"this is one JSON object with all the rows inside it; {advice}"
        )
    if bad_rows.count > unlabelled:
        row = bad_rows.commonest()
        cause = f"{row.detail} ({bad_rows.count:,} bad row(s) leave nothing to learn from)"
        return FileError(file.name, cause, row.line)
    if unlabelled:
        cause = f"no example has a label at {file.settings.label!r}; name the label with --label"
        return FileError(file.name, cause)
    return FileError(file.name, "there are no rows of data")
