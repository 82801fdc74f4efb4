"""A file's bytes as UTF-8, and as chunks of whole lines."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from streamlin.errors import quoted
from streamlin.offline.input.byte_stream import byte_pieces
from streamlin.offline.input.file_error import FileError

LONGEST_LINE = 2**26
# UTF-32's marks come first, as one of them begins with one of UTF-16's.
_MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: None,
}

#: The number of a chunk's first line, and its lines, each of which ends in a line feed.
Chunk = tuple[int, bytes]


def text_pieces(name: str, file: io.BufferedReader, encoding: str | None) -> Iterator[bytes]:
    """The text in UTF-8. A byte-order mark overrides `encoding`, and is left out."""
    opening = file.peek(4)
    for mark, marked in _MARKED_ENCODINGS.items():
        if opening.startswith(mark):
            encoding = marked
            file.read(0 if marked else len(mark))
            break
    pieces = byte_pieces(file)
    try:
        if encoding is None:
            yield from pieces
            return
        # Unlike a decoder, this refuses codecs that are not for text, such as base64.
        io.TextIOWrapper(io.BytesIO(), encoding)
        decode = codecs.getincrementaldecoder(encoding)().decode
        yield from (decode(piece).encode() for piece in pieces)
        yield decode(b"", True).encode()
    except LookupError:
        cause = f"{quoted(encoding)} is not a known text encoding; see --encoding"
        raise FileError(name, cause) from None
    except UnicodeError as error:
        raise FileError(name, f"{error}; see --encoding") from None
    except OSError as error:
        raise FileError(name, error.strerror or str(error)) from None


def whole_lines(name: str, pieces: Iterable[bytes]) -> Iterator[Chunk]:
    """Cuts the pieces at line ends, of whichever kind."""
    line, rest = 1, b""
    for piece in pieces:
        data = rest + piece
        # A carriage return at the very end may be half of a pair.
        end = data.rfind(b"\n") + 1
        end = max(end, data.rfind(b"\r", end, -1) + 1)
        (chunk, count), rest = _plain_lines(data[:end]), data[end:]
        yield line, chunk
        line += count
        check_line_length(name, line, rest)
    if rest:
        yield line, _plain_lines(rest + b"\n")[0]


def check_line_length(name: str, line: int, so_far: bytes) -> None:
    if len(so_far) > LONGEST_LINE:
        raise FileError(name, f"the line is over {LONGEST_LINE >> 20} MiB long", line)


def opening_lines(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Joins the first chunks, as a slow pipe may bring too little to judge a table by."""
    start = b""
    for _, chunk in chunks:
        start += chunk
        if len(start.strip().split(b"\n", 2)) > 2:
            break
    return chain([(1, start)], chunks)


def decoded(name: str, line: int, chunk: bytes) -> str:
    """The chunk as text, or an error that names the line which is not UTF-8."""
    try:
        return chunk.decode()
    except UnicodeDecodeError as error:
        raise not_utf8(name, line + chunk.count(b"\n", 0, error.start)) from None


def not_utf8(name: str, line: int) -> FileError:
    cause = "this is not UTF-8 text; give its encoding, as in --encoding cp1252"
    return FileError(name, cause, line)


def _plain_lines(data: bytes) -> tuple[bytes, int]:
    """Returns the lines with a line feed alone at each end, and how many they are.

    `splitlines` and `count` would do, but add a fifth to the time that `evaluate` takes on CSV.
    """
    codes = np.frombuffer(data, np.uint8)
    are_feeds = codes == ord("\n")
    count = int(np.count_nonzero(are_feeds))
    if b"\r" in data:
        plain = data.replace(b"\r", b"")
        if len(data) - len(plain) > np.count_nonzero(are_feeds[1:] & (codes[:-1] == ord("\r"))):
            lines = data.splitlines()
            plain, count = b"\n".join([*lines, b""]), len(lines)
        data = plain
    # Files that were joined with cat each bring their own byte-order mark.
    if codecs.BOM_UTF8[:1] in data:
        data = data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    return data, count
