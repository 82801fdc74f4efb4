"""Reads single rows with Python's csv module, which is strict about quotes where Arrow is not."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from streamlin.offline.input.text import LONGEST_LINE

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str  # empty if quotation marks are text
    is_aligned: bool = False  # any run of spaces parts two cells

    def regular(self, lines: bytes) -> bytes:
        """The lines without spaces that only align cells, and with Weka's \\' doubled instead."""
        if self.quote == "'":
            lines = lines.replace(rb"\'", b"''")
        if not self.is_aligned:
            return lines
        return b"\n".join(b" ".join(line.split()) for line in lines.split(b"\n"))


class Lines:
    """A chunk's lines, from any of which a row can be read."""

    def __init__(self, chunk: bytes, dialect: Dialect) -> None:
        self.texts = io.StringIO(chunk.decode(), newline="\n").readlines()
        self._dialect = dialect
        self._padding = re.compile(f"(?<={dialect.quote}) ++(?=[{re.escape(dialect.delimiter)}\n])")

    def row(self, start: int, stop: int) -> tuple[list[str] | None, int]:
        """The cells, unless a quote is broken, and the place of the first line that was not read.

        That place is beyond `stop` if a quote is still open there.
        """
        dialect = self._dialect
        # The second try allows spaces after a closing quote.
        for tidy in (str, lambda line: self._padding.sub("", line)):
            reader = csv.reader(
                chain((tidy(self.texts[place]) for place in range(start, stop)), ["\n"]),
                delimiter=dialect.delimiter,
                quotechar=dialect.quote or None,
                quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
                skipinitialspace=dialect.delimiter != " ",
                strict=True,
            )
            with suppress(csv.Error):
                return next(reader), start + reader.line_num
        return None, start + reader.line_num
