"""State as bytes, for snapshots, rollback points and exported models.

The layout is `STREAMLIN`, a version byte, one Zstandard frame that holds one MessagePack map, and
the CRC-32C of all that in four little-endian bytes.
"""

from collections.abc import Iterator
from compression import zstd
from typing import Any, Final

from crc32c import crc32c
from msgspec import DecodeError, msgpack

from streamlin.errors import UserError
from streamlin.learn.arrays import State
from streamlin.state.migrations import brought_forward

MAGIC: Final = b"STREAMLIN"
VERSION: Final = 2
MAX_BYTES: Final = 2**35
_PIECE_BYTES: Final = 2**20
_PIECE_ITEMS: Final = 1024
_BIN32, _ARRAY32, _MAP32 = b"\xc6", b"\xdd", b"\xdf"


class CorruptStateError(UserError):
    """Stored bytes that are not what was written."""


class NewerStateError(UserError):
    """Stored bytes in a format that came after this release."""

    def __init__(self, version: int) -> None:
        super().__init__(f"the stored state has format {version}: upgrade streamlin to read it")


def encode(state: State) -> bytes:
    return b"".join(encode_pieces(state))


def encode_pieces(state: State) -> Iterator[bytes]:
    """The bytes of `encode`, made a little at a time so that other threads keep running."""
    checksum = 0
    for piece in _compressed(state):
        checksum = crc32c(piece, checksum)
        yield piece
    yield checksum.to_bytes(4, "little")


def decode(data: bytes, max_bytes: int = MAX_BYTES) -> State:
    """Returns the state in today's format, whichever release stored it."""
    if not data.startswith(MAGIC):
        raise CorruptStateError("this is not a streamlin model")
    view = memoryview(data)
    if len(data) < len(MAGIC) + 5 or crc32c(view[:-4]) != int.from_bytes(view[-4:], "little"):
        raise CorruptStateError("the stored state is damaged: its checksum does not match")
    if data[len(MAGIC)] > VERSION:
        raise NewerStateError(data[len(MAGIC)])
    frame, packed = zstd.ZstdDecompressor(), bytearray()
    try:
        packed += frame.decompress(view[len(MAGIC) + 1 : -4], _PIECE_BYTES)
        while not (frame.eof or frame.needs_input or len(packed) > max_bytes):
            packed += frame.decompress(b"", _PIECE_BYTES)
        if len(packed) > max_bytes:
            raise CorruptStateError(f"the stored state is larger than {max_bytes} bytes")
        state = msgpack.decode(packed, type=State)
    except (zstd.ZstdError, DecodeError, ValueError, TypeError, RecursionError) as error:
        raise CorruptStateError(f"the stored state is damaged: {error}") from None
    return brought_forward(state, data[len(MAGIC)])


def _compressed(state: State) -> Iterator[bytes]:
    yield MAGIC + bytes([VERSION])
    compressor = zstd.ZstdCompressor(level=1)
    for piece in _packed(state):
        if compressed := compressor.compress(piece):
            yield compressed
    yield compressor.flush()


def _packed(value: Any) -> Iterator[bytes | memoryview]:
    """MessagePack, without ever holding a second copy of a large value."""
    if isinstance(value, dict):
        yield _MAP32 + len(value).to_bytes(4)
        for key, item in value.items():
            yield msgpack.encode(key)
            yield from _packed(item)
    elif isinstance(value, bytes):
        yield _BIN32 + len(value).to_bytes(4)
        for start in range(0, len(value), _PIECE_BYTES):
            yield memoryview(value)[start : start + _PIECE_BYTES]
    elif isinstance(value, list):
        yield _ARRAY32 + len(value).to_bytes(4)
        yield from _packed_items(value)
    else:
        yield msgpack.encode(value)


def _packed_items(items: list[Any]) -> Iterator[bytes | memoryview]:
    in_bulk = 0
    if items and not isinstance(items[0], dict):
        in_bulk = len(items) - len(items) % _PIECE_ITEMS
    for start in range(0, in_bulk, _PIECE_ITEMS):
        # An array of this length has a header of three bytes.
        yield memoryview(msgpack.encode(items[start : start + _PIECE_ITEMS]))[3:]
    for item in items[in_bulk:]:
        yield from _packed(item)
