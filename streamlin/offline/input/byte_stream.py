"""A file or standard input as bytes, in pieces that come as soon as a pipe has them."""

import io
import os
import select
import stat
import sys
import time
from collections.abc import Iterator
from functools import partial

from streamlin.offline.input.file_error import FileError

STANDARD_INPUT = "-"
CHUNK_BYTES = 2**21
# A slow pipe hands over what it has after this many seconds.
_PATIENCE = 0.5


class ByteStream:
    """Where a file's bytes come from. `position` counts towards `size`, None for a pipe."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.name = "standard input" if path == STANDARD_INPUT else path
        self.size = os.path.getsize(path) if os.path.isfile(path) else None
        self._file: io.BufferedReader | None = None

    @property
    def position(self) -> int:
        if self._file is None or self._file.closed or self.size is None:
            return self.size or 0
        return self._file.tell()

    def open(self) -> io.BufferedReader:
        is_standard = self.path == STANDARD_INPUT
        try:
            target = sys.stdin.fileno() if is_standard else self.path
            self._file = open(target, "rb", closefd=not is_standard)  # noqa: SIM115
        except OSError as error:
            raise FileError(self.name, error.strerror or str(error)) from None
        return self._file


def byte_pieces(file: io.BufferedReader) -> Iterator[bytes]:
    """While a pipe is quiet the pieces are empty, so that the reader can see to other things."""
    return _as_it_comes(file) if _is_live(file) else iter(partial(file.read, CHUNK_BYTES), b"")


def _is_live(file: io.BufferedReader) -> bool:
    return isinstance(file.raw, io.FileIO) and not stat.S_ISREG(os.fstat(file.fileno()).st_mode)


def _as_it_comes(pipe: io.BufferedReader) -> Iterator[bytes]:
    # This empties the buffer, which select cannot see.
    gathered = bytearray(pipe.read1(CHUNK_BYTES))
    deadline = time.monotonic() + _PATIENCE
    while True:
        patience = deadline - time.monotonic()
        if len(gathered) >= CHUNK_BYTES or patience <= 0:
            yield bytes(gathered)
            gathered.clear()
            deadline = time.monotonic() + _PATIENCE
        elif select.select([pipe], [], [], patience)[0]:
            piece = pipe.read1(CHUNK_BYTES - len(gathered))
            if not piece:
                yield bytes(gathered)
                return
            gathered += piece
