"""What every reader yields: a run of messages, and the rows that could not become one."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from streamlin.engine.records import Record, Source
from streamlin.offline.input.file_error import locate
from streamlin.offline.input.lines import records_of

Warn = Callable[[str], None]

_FILE = Source("file", 0)
_SHOWN_OF_EACH_REASON = 3


class BadRow(NamedTuple):
    line: int
    reason: str
    detail: str


@dataclass
class MessageBatch:
    """Messages, and the line of the file on which each begins."""

    values: list[bytes]
    lines: list[int]
    # A row without an id is known by its number, which as a key cannot pass for a label.
    first_key: int | None = None
    bad_rows: list[BadRow] = field(default_factory=list)

    def records(self) -> list[Record]:
        """The records that would be on the topic, but for their timestamps: a file has none."""
        return records_of(_FILE, self.lines, self.first_key, self.values)

    def quick_records(self) -> list[Record]:
        """Records that mean the same to the engine, though their values may say nothing."""
        return self.records()


class BadRows:
    """Counts every bad row, and keeps the first few of each kind to show."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._counts: Counter[str] = Counter()
        self._kept: list[BadRow] = []

    @property
    def count(self) -> int:
        return self._counts.total()

    def add(self, rows: Iterable[BadRow]) -> None:
        for row in sorted(rows):
            self._counts[row.reason] += 1
            if self._counts[row.reason] <= _SHOWN_OF_EACH_REASON:
                self._kept.append(row)

    def commonest(self) -> BadRow:
        """The first row of the most frequent kind."""
        return max(self._kept, key=lambda row: self._counts[row.reason])

    def report(self, warn: Warn) -> None:
        for row in self._kept:
            warn(locate(self._name, row.line, row.detail))
        if self.count > len(self._kept):
            kinds = ", ".join(f"{count:,} {reason}" for reason, count in self._counts.most_common())
            warn(locate(self._name, None, f"{self.count:,} bad rows in all: {kinds}"))
