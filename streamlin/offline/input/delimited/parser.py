"""Splits lines into columns of text. A malformed row is set aside, and takes no other with it."""

from collections.abc import Set
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from streamlin.offline.input.delimited.quoting import Dialect, Lines
from streamlin.offline.input.message_batch import BadRow
from streamlin.offline.input.table.cells import present, trimmed
from streamlin.offline.input.table.kinds import MISSING_NUMBER
from streamlin.offline.input.table.rows import Rows

# A quote that is still open after this many bytes is taken for a mistake.
LONGEST_QUOTE = 2**22
_BAD_QUOTES = (
    "a quote that opens a cell does not close at the cell's end; "
    "double the quotes inside it, or give --no-quotes"
)


class RowParser:
    """Has Arrow split each chunk of lines into columns.

    Arrow would let an unclosed quote swallow the rows that follow, and it knows no line numbers.
    So a chunk that is not plainly well formed first passes through a sieve.
    """

    def __init__(self, dialect: Dialect, width: int, floats: Set[int] = frozenset()) -> None:
        """`floats` may change between chunks. It has the columns to try to read as floats."""
        self._floats = floats
        self._dialect = dialect
        self._width = width
        self._quote = dialect.quote.encode()
        self._unfinished = b""
        self._unfinished_line = 1
        names = [str(position) for position in range(width)]
        self._reading = pyarrow.csv.ReadOptions(column_names=names, use_threads=False)
        self._parsing = pyarrow.csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote or False,
            newlines_in_values=bool(dialect.quote),
            ignore_empty_lines=False,
        )

    def parse(self, line: int, chunk: bytes) -> Rows:
        """A last row whose quote is still open waits for the next chunk."""
        chunk = self._dialect.regular(chunk)
        if self._unfinished:
            line, chunk, self._unfinished = self._unfinished_line, self._unfinished + chunk, b""
        if not (self._quote and self._quote in chunk) or self._has_tidy_quotes(chunk):
            with suppress(pa.ArrowInvalid):
                return self._split(line, chunk, [])
        return self._split(line, *self._sieve(line, chunk, more_follows=True))

    def finish(self) -> Rows:
        line = self._unfinished_line
        return self._split(line, *self._sieve(line, self._unfinished, more_follows=False))

    def _has_tidy_quotes(self, chunk: bytes) -> bool:
        """Whether every quote opens a cell, closes one, or is doubled inside one."""
        codes = np.frombuffer(chunk, np.uint8)
        quotes = np.flatnonzero(codes == ord(self._quote))
        # Before the first byte comes the last, which is a line feed.
        outside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]]).tobytes()
        edges = b"\n" + self._quote + self._dialect.delimiter.encode()
        return len(quotes) % 2 == 0 and not outside.translate(None, edges)

    def _sieve(self, line: int, chunk: bytes, more_follows: bool) -> tuple[bytes, list[BadRow]]:
        """Quotes each row that has quotes plainly, and empties the lines that begin no row."""
        lines = Lines(chunk, self._dialect)
        gap, quote = self._dialect.delimiter, self._dialect.quote
        kept, bad_rows = [], []
        start, swallowed, count = 0, 0, len(lines.texts)
        while start < count:
            text, end = lines.texts[start], start + 1
            if text.count(gap) != self._width - 1 or (quote and quote in text):
                # What a broken quote has swallowed is not searched again for each of its lines.
                cells, end = lines.row(start, end if end < swallowed else count)
                if end > count and more_follows and self._hold(line, lines, start):
                    break
                if cells is not None and len(cells) == self._width:
                    quoted = (quote + cell.replace(quote, 2 * quote) + quote for cell in cells)
                    text = gap.join(quoted) + "\n"
                else:
                    if cells is None or end > start + 1:
                        bad_rows.append(BadRow(line + start, "bad_quotes", _BAD_QUOTES))
                    elif any(map(str.strip, cells)):
                        detail = f"expected {self._width} cells, found {len(cells)}"
                        bad_rows.append(BadRow(line + start, "wrong_width", detail))
                    text, swallowed, end = "\n", max(swallowed, end), start + 1
            kept.append(text)
            start = end
        return "".join(kept).encode(), bad_rows

    def _hold(self, line: int, lines: Lines, start: int) -> bool:
        """Keeps the lines from `start` for the next chunk, unless they are too long for a cell."""
        rest = "".join(lines.texts[start:]).encode()
        if len(rest) < LONGEST_QUOTE:
            self._unfinished_line, self._unfinished = line + start, rest
        return bool(self._unfinished)

    def _split(self, line: int, chunk: bytes, bad_rows: list[BadRow]) -> Rows:
        # Arrow refuses empty input, and a blank row is dropped below.
        chunk = chunk or b"\n"
        try:
            columns = self._columns(chunk, self._floats)
        except pa.ArrowInvalid:
            columns = self._columns(chunk, set())
        lines = np.arange(line, line + len(columns[0]))
        if self._quote and self._quote in chunk and chunk.count(b"\n") > len(lines):
            texts = (column for column in columns if column.type == pa.string())
            breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in texts)
            lines[1:] += np.cumsum(breaks)[:-1]
        rows = Rows([trimmed(c) if c.type == pa.string() else c for c in columns], lines, bad_rows)
        filled = np.zeros(len(lines), bool)
        for column in rows.columns:
            is_text = column.type == pa.string()
            filled |= pc.binary_length(column).to_numpy() > 0 if is_text else present(column)
            if filled.all():
                return rows
        rows.keep(filled)
        return rows

    def _columns(self, chunk: bytes, floats: Set[int]) -> list[pa.Array]:
        types = {
            str(at): pa.float64() if at in floats else pa.string() for at in range(self._width)
        }
        converting = pyarrow.csv.ConvertOptions(
            column_types=types, null_values=MISSING_NUMBER, check_utf8=False
        )
        self._reading.block_size = len(chunk) + 1
        table = pyarrow.csv.read_csv(pa.py_buffer(chunk), self._reading, self._parsing, converting)
        return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
