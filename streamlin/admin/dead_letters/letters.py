"""Reads an application's dead letters, and the record of which have been replayed."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import DecodeError, Struct, json

from streamlin.daemon.topics import own_topics
from streamlin.engine.records import Record
from streamlin.errors import UserError
from streamlin.settings import Settings
from streamlin.transport.clients.cluster import Cluster
from streamlin.transport.clients.connection import Partition
from streamlin.transport.clients.partition_reader import read_range
from streamlin.transport.framing.headers import Header, read_headers


@dataclass(frozen=True)
class Letter:
    """A dead letter, and where the message in it came from."""

    record: Record  # in the dead letters' topic
    reason: str
    detail: str
    source: Partition
    source_offset: int
    original_headers: list[Header]
    is_truncated: bool


class Progress(Struct):
    """How far replays have got. It is written in the transaction that sends the letters."""

    topic_id: str  # a topic that is created again counts its offsets from 0
    # For each reason and partition, the offset after the last letter that was dealt with.
    offsets: dict[str, dict[int, int]] = {}

    def includes(self, letter: Letter) -> bool:
        record = letter.record
        return record.offset < self.offsets.get(letter.reason, {}).get(record.source.partition, 0)

    def add(self, letter: Letter) -> None:
        record = letter.record
        self.offsets.setdefault(letter.reason, {})[record.source.partition] = record.offset + 1


def progress_partition(settings: Settings) -> Partition:
    """Where `Progress` is kept. A group's offsets would not do, because they expire."""
    return Partition(f"{settings.name}.replays", 0)


class DeadLetters:
    """The letters that were committed when this was made. Later ones are left for next time."""

    def __init__(self, settings: Settings, cluster: Cluster) -> None:
        self._settings, self._cluster = settings, cluster
        name = own_topics(settings).dead_letters
        if (topic := cluster.topics([name]).get(name)) is None:
            raise UserError(f"there is no topic {name} on these brokers: check --name")
        self._topic = topic
        partitions = [Partition(name, number) for number in range(topic.partitions)]
        self._starts = cluster.first_offsets(partitions)
        self._ends = cluster.end_offsets(partitions, committed=True)

    def read(self, reason: str | None) -> Iterator[Letter]:
        """Yields those with this reason, or all. Records of other writers are passed over."""
        for partition, end in sorted(self._ends.items()):
            start = self._starts[partition]
            for record in read_range(self._settings, partition, start, end):
                letter = _as_letter(record)
                if letter and reason in (None, letter.reason):
                    yield letter

    def progress(self, fenced: bool) -> Progress:
        """Unless other replays are `fenced`, an open transaction of theirs is not waited for."""
        partition, cluster = progress_partition(self._settings), self._cluster
        progress = Progress(self._topic.id)
        if not cluster.topics([partition.topic]):
            return progress
        start = cluster.first_offsets([partition])[partition]
        end = cluster.end_offsets([partition], committed=not fenced)[partition]
        for record in read_range(self._settings, partition, start, end):
            try:
                stored = json.decode(record.value or b"", type=Progress)
            except DecodeError:
                raise UserError(
                    f"{partition} is damaged at offset {record.offset}, so it is not known which "
                    "dead letters were replayed; deleting that topic would replay them all"
                ) from None
            if self._topic.matches(stored.topic_id):
                progress.offsets = stored.offsets
        return progress


def _as_letter(record: Record) -> Letter | None:
    """The message's own headers come first, and the daemon's from the last `reason` on."""
    headers = read_headers(record.headers)
    try:
        start = max(n for n, (name, _) in enumerate(headers) if name == b"reason")
        why = {name: (value or b"").decode(errors="replace") for name, value in headers[start:]}
        return Letter(
            record,
            why[b"reason"],
            why[b"detail"],
            Partition(why[b"source_topic"], int(why[b"source_partition"])),
            int(why[b"source_offset"]),
            headers[:start],
            b"truncated" in why,
        )
    except KeyError, ValueError:
        return None
