"""The data sets that come with River, as JSON Lines, so that there is always something to try."""

import io
from collections.abc import Iterator

import msgspec

from streamlin.offline.input.byte_stream import ByteStream
from streamlin.offline.input.file_error import FileError
from streamlin.offline.input.text import Chunk

PREFIX = "river:"
# Those that need no download.
NAMES = ("Bananas", "ImageSegments", "Phishing", "Shuttle", "ChickWeights", "TrumpApproval")


class BundledStream(ByteStream):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.size = 1
        self._lines = b""

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(next(self.chunks())[1]))

    def chunks(self) -> Iterator[Chunk]:
        self._lines = self._lines or self._load()
        yield 1, self._lines

    def _load(self) -> bytes:
        from river import datasets

        wanted = self.path.removeprefix(PREFIX).casefold()
        for name in NAMES:
            if name.casefold() == wanted:
                return msgspec.json.Encoder().encode_lines(
                    {"id": str(number), "x": x, "y": y}
                    for number, (x, y) in enumerate(getattr(datasets, name)(), 1)
                )
        raise FileError(self.name, f"the data sets of this kind are {', '.join(NAMES)}")
