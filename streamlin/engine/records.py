# mypyc: compiled
"""What goes into the engine, and what comes out."""

from typing import final

from mypy_extensions import i64, mypyc_attr

from streamlin.errors import BadMessageError
from streamlin.messages.columns import Columns


@final
class Source:
    """A partition of an input topic, or a file."""

    def __init__(self, topic: str, partition: i64, labels_only: bool = False) -> None:
        self.topic = topic
        self.partition = partition
        self.labels_only = labels_only
        # What is before either of these is history: see `Record.is_history`.
        self.predict_from_offset: i64 = 0
        self.predict_from_time: i64 = 0
        # For a file's table, this holds the records' messages, and their values say nothing.
        self.columns: Columns | None = None


@final
@mypyc_attr(acyclic=True)
class Record:
    """One input record. `timestamp` is in milliseconds; a `value` of None is a tombstone.

    `headers` are as Kafka frames them, or empty if there are none: see `framing.headers`.
    """

    def __init__(
        self,
        source: Source,
        offset: i64,
        timestamp: i64,
        key: bytes | None,
        value: bytes | None,
        headers: bytes = b"",
    ) -> None:
        self.source = source
        self.offset = offset
        self.timestamp = timestamp
        self.key = key
        self.value = value
        self.headers = headers
        # Set where this is the plain JSON form of a record that came in another format.
        self.original: Record | None = None
        # Why that form could not be made. The value is then None, but this is no tombstone.
        self.refusal: BadMessageError | None = None

    def is_history(self) -> bool:
        """Whether the record is only learned from, and gets no prediction (`--predict-from`)."""
        source = self.source
        if 0 <= self.offset < source.predict_from_offset:
            return True
        return 0 < self.timestamp < source.predict_from_time

    def as_received(self) -> Record:
        """The record with the bytes that its producer wrote, which a dead letter must keep."""
        original = self.original
        return self if original is None else original


@final
class Rejection:
    """A record for the dead letters. `reason` is one of `errors.REASONS`."""

    def __init__(self, record: Record, reason: str, detail: str) -> None:
        self.record = record
        self.reason = reason
        self.detail = detail


@final
class Output:
    """The result of one step, beside its predictions."""

    def __init__(self) -> None:
        self.rejections: list[Rejection] = []
        # One byte for each scored prediction, in order: 1 where the served one was wrong.
        self.errors = b""
