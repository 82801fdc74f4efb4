"""CSV and TSV, as a table of text."""

from collections.abc import Iterator
from itertools import chain

from streamlin.offline.input.delimited.dialect import find_dialect, without_idle_quotes
from streamlin.offline.input.delimited.parser import RowParser
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.layout import find_layout
from streamlin.offline.input.table.rows import Rows, Table
from streamlin.offline.input.text import Chunk, decoded, opening_lines, whole_lines


def read(pieces: Iterator[bytes], request: Request) -> Table:
    def checked() -> Iterator[Chunk]:
        for line, chunk in opening_lines(whole_lines(request.name, pieces)):
            if not chunk.isascii():
                decoded(request.name, line, chunk)
            yield line, chunk

    chunks = checked()
    _, sample = next(chunks)
    dialect, rows = find_dialect(sample, request)
    layout = find_layout(rows, request)

    floats: set[int] = set()

    def batches() -> Iterator[Rows]:
        width, data = len(layout.names), sample.split(b"\n", layout.skipped)[-1]
        parser = RowParser(without_idle_quotes(dialect, width, sample), width, floats)
        for line, chunk in chain([(layout.skipped + 1, data)], chunks):
            yield parser.parse(line, chunk)
        yield parser.finish()

    has_semicolons = dialect.delimiter == ";"
    return Table(
        layout.names,
        batches(),
        layout.header_line,
        has_semicolons=has_semicolons,
        float_columns=floats,
    )
