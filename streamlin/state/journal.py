"""The records of an application's own topics.

A value is a version byte, a MessagePack map, and the CRC-32C of both in four little-endian bytes.
A chunk's value is simply a stretch of `codec` bytes. Later releases may add fields with defaults.
"""

from typing import Final

from crc32c import crc32c
from msgspec import DecodeError, Struct, field, msgpack

from streamlin.engine.scoring.tallies import Norms, Status, Tallies
from streamlin.state.codec import CorruptStateError, NewerStateError

VERSION: Final = 2
ENTRY_KEY: Final = b"entry"
MANIFEST_KEY: Final = b"manifest"
SETTLED_KEY: Final = b"settled"
CHUNK_PREFIX: Final = b"chunk "


class Position(Struct, frozen=True, omit_defaults=True):
    topic: str
    partition: int
    offset: int  # of the next record to read
    topic_id: str
    labels_only: bool = False
    # Examples before this offset, or with a timestamp before this time, get no prediction.
    predict_from_offset: int = 0
    predict_from_time: int = 0


class Incidents(Struct):
    """Counters that follow a shard, beside the engine's."""

    recoveries: int = 0
    replay_mismatches: int = 0
    lost_records: int = 0
    rollbacks: int = 0
    drifts: int = 0


class Entry(Struct):
    """What one transaction did, and where it left the shard."""

    sequence: int = 0
    time: int = 0  # wall time, in milliseconds
    shards: int = 1
    # It rises when the model changes other than by reading records, so replay cannot cross it.
    lineage: int = 0
    positions: list[Position] = []
    moved: list[tuple[int, int]] | None = None  # as stored, it may stand for them: see moves.py
    # For each record, in the order learned, its index in `positions` as two little-endian bytes.
    order: bytes = b""
    steps: list[tuple[int, int]] = []  # how many records, and the clock, for each engine step
    clock: int = 0
    records: int = 0  # read so far in all
    tallies: Tallies = field(default_factory=Tallies)
    incidents: Incidents = field(default_factory=Incidents)
    request: int = 0  # the offset of the next request in the control topic
    refusal: str | None = None  # why the last request was not carried out
    # The schemas that this transaction added to those known, by id; None without a registry.
    schemas: dict[bytes, bytes] | None = None
    # For readers that have only the brokers.
    status: Status | None = None
    norms: dict[str, Norms] = {}
    warnings: list[str] = []
    # The format that its writer had. A release with other rules cannot repeat its work exactly.
    format: int = 1


class Point(Struct, frozen=True):
    """A model that a rollback can return to."""

    id: str
    time: int
    version: int
    labels: int
    mistakes: int
    reason: str
    slot: int = 0  # names its chunks; slots are used again, so a torn point leaves no litter
    offset: int = 0  # none of its chunks is before this
    chunks: int = 0
    size: int = 0


class Manifest(Struct):
    """Follows a snapshot's chunks, and makes it whole."""

    id: str
    after: Entry  # the last transaction that the snapshot includes
    time: int
    keep_from: int  # neither its chunks nor any later entry is before this offset
    chunks: int = 0
    size: int = 0
    seconds: float = 0.0
    points: list[Point] = []


class Request(Struct):
    """Asks a shard's owner to roll back."""

    point: str


class Settled(Struct):
    """Lies among a store's keys in `NAME.waiting`, and says which snapshots they suit."""

    sequence: int  # a snapshot from before this entry lacks changes that they already have
    start: int  # none of the store's records is before this offset


def chunk_key(owner: str | int, index: int) -> bytes:
    """The owner is a snapshot's id, or a rollback point's slot."""
    return CHUNK_PREFIX + f"{owner} {index}".encode()


def pack(record: Entry | Manifest | Request | Settled) -> bytes:
    body = bytes([VERSION]) + msgpack.encode(record)
    return body + crc32c(body).to_bytes(4, "little")


def unpack[Stored: (Entry, Manifest, Request, Settled)](
    value: bytes | None, kind: type[Stored]
) -> Stored:
    if not value or len(value) < 5 or crc32c(value[:-4]) != int.from_bytes(value[-4:], "little"):
        raise CorruptStateError("a journal record is damaged: its checksum does not match")
    if value[0] > VERSION:
        raise NewerStateError(value[0])
    try:
        return msgpack.decode(value[1:-4], type=kind)
    except (DecodeError, ValueError, RecursionError) as error:
        raise CorruptStateError(f"a journal record is damaged: {error}") from None
