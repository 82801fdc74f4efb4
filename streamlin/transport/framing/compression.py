"""Kafka's codecs and checksum. No batch inflates beyond a limit."""

import gzip
import io
import zlib
from collections.abc import Iterator
from compression import zstd
from typing import Final

import cramjam
import lz4.frame
from crc32c import crc32c

_GZIP: Final = 1
_SNAPPY: Final = 2
_LZ4: Final = 3
_ZSTD: Final = 4
_PIECE: Final = 2**20
_XERIAL: Final = b"\x82SNAPPY\x00"
_XERIAL_HEADER: Final = 16
_DAMAGE: Final = (
    EOFError,
    OSError,
    RuntimeError,
    zlib.error,
    zstd.ZstdError,
    cramjam.DecompressionError,
)


class BadBatchError(Exception):
    """A record batch that cannot be read."""


def checksum(data: bytes | bytearray, start: int, end: int) -> int:
    return crc32c(memoryview(data)[start:end])


class Inflater:
    def __init__(self, limit: int) -> None:
        self._limit = limit

    def inflate(self, codec: int, data: bytes) -> bytes:
        pieces, size = [], 0
        try:
            for piece in self._pieces(codec, data):
                size += len(piece)
                self._check(size)
                pieces.append(piece)
        except _DAMAGE as error:
            raise BadBatchError(f"it does not decompress: {error}") from None
        return b"".join(pieces)

    def _check(self, size: int) -> None:
        if size > self._limit:
            raise BadBatchError(f"it decompresses to over {self._limit} bytes (limits.batch_bytes)")

    def _pieces(self, codec: int, data: bytes) -> Iterator[bytes]:
        if codec == _SNAPPY:
            for block in _snappy_blocks(data):
                self._check(cramjam.snappy.decompress_raw_len(block))
                yield bytes(cramjam.snappy.decompress_raw(block))
        elif codec == _LZ4:
            frame = lz4.frame.LZ4FrameDecompressor()
            yield frame.decompress(data, _PIECE)
            while not frame.eof and (piece := frame.decompress(b"", _PIECE)):
                yield piece
        elif codec in (_GZIP, _ZSTD):
            file = (gzip if codec == _GZIP else zstd).open(io.BytesIO(data))
            yield from iter(lambda: file.read(_PIECE), b"")
        else:
            raise BadBatchError(f"its codec, {codec}, is unknown")


def _snappy_blocks(data: bytes) -> Iterator[bytes]:
    """Java clients write blocks in the xerial framing; librdkafka writes one bare block."""
    if not data.startswith(_XERIAL):
        yield data
        return
    at = _XERIAL_HEADER
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at : at + 4])
        yield data[at + 4 : end]
        at = end
