"""A table as its reader hands it over: names, and rows in batches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa

from streamlin.offline.input.message_batch import BadRow

BATCH_CELLS = 2**18
_MOST_BATCH_ROWS = 2**14


@dataclass
class Rows:
    """Each column holds numbers, booleans, or text that is trimmed and in Unicode form NFC."""

    columns: list[pa.Array]
    lines: np.ndarray
    bad_rows: list[BadRow]

    def keep(self, wanted: np.ndarray) -> None:
        mask = pa.array(wanted)
        self.columns = [column.filter(mask) for column in self.columns]
        self.lines = self.lines[wanted]


@dataclass(frozen=True)
class Table:
    names: list[str]  # empty for a column without one
    batches: Iterable[Rows]
    header_line: int | None = None
    #: The file gives each column's type, so text is not searched for numbers.
    is_typed: bool = False
    #: Semicolons part the cells, so the decimal mark may well be a comma.
    has_semicolons: bool = False
    #: Columns that have turned out to hold plain floats, which the reader may convert itself.
    float_columns: set[int] = field(default_factory=set)


def batch_rows(width: int) -> int:
    """How many rows of this width make a batch."""
    return min(1 + BATCH_CELLS // max(width, 1), _MOST_BATCH_ROWS)


def in_batches[Row](rows: Iterable[Row], width: int) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, batch_rows(width))):
        yield batch
