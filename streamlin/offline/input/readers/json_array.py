"""A JSON array, or objects that are spread over several lines each, as one message an object.

The standard library finds where each object ends, so the file is never in memory whole, and
Python's bare NaN is no obstacle.
"""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain

from streamlin.offline.input.file_error import FileError
from streamlin.offline.input.message_batch import MessageBatch
from streamlin.offline.input.request import Request
from streamlin.offline.input.text import LONGEST_LINE, not_utf8

_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]\ufeff]++|(?://|```)[^\n]*+\n|```\s*\Z)*+")
_COMMENT = re.compile(r"//.*")
_LINE_BREAK = re.compile(r"[\r\n]\s*")
# The values are not used, so numbers are not converted.
_decode_one = json.JSONDecoder(parse_float=len, parse_int=len).raw_decode


def read(pieces: Iterator[bytes], request: Request) -> Iterator[MessageBatch]:
    decode = codecs.getincrementaldecoder("utf-8")().decode
    splitter = _Splitter(request.name)
    for piece in chain(pieces, [None]):
        try:
            text = decode(piece or b"", piece is None)
        except UnicodeDecodeError as error:
            line = splitter.line + splitter.rest.count("\n")
            raise not_utf8(request.name, line + error.object.count(b"\n", 0, error.start)) from None
        yield splitter.split(text)
        splitter.check(at_end=piece is None)


class _Splitter:
    """Keeps the text after the last whole object as `rest`, which begins on `line`."""

    def __init__(self, name: str) -> None:
        self.rest = ""
        self.line = 1
        self._name = name
        self._open_arrays = 0
        self._problem = "", 1

    def split(self, more: str) -> MessageBatch:
        text, position = self.rest + more, 0
        values, lines = [], []
        while gap := _BETWEEN_OBJECTS.match(text, position):
            brackets, position = _COMMENT.sub("", gap[0]), gap.end()
            self._open_arrays += brackets.count("[") - brackets.count("]")
            self.line += brackets.count("\n")
            if position == len(text):
                break
            if text[position] not in "{/`":
                cause = "this is JSON, but not an array of objects, one for each example"
                raise FileError(self._name, cause, self.line)
            try:
                _, end = _decode_one(text, position)
            except json.JSONDecodeError as error:
                # The next piece may complete the object, so this is no failure yet.
                self._problem = error.msg, self.line + text.count("\n", position, error.pos)
                break
            except RecursionError:
                raise FileError(self._name, "the JSON is nested too deeply", self.line) from None
            values.append(_LINE_BREAK.sub("", text[position:end]).encode())
            lines.append(self.line)
            self.line += text.count("\n", position, end)
            position = end
        self.rest = text[position:]
        return MessageBatch(values, lines)

    def check(self, at_end: bool) -> None:
        """Raises if no further text can complete the JSON."""
        if self.rest and (at_end or len(self.rest) > LONGEST_LINE):
            problem, line = self._problem
            limit = "" if at_end else f", or an object is over {LONGEST_LINE >> 20} MiB long"
            raise FileError(self._name, f"the JSON is damaged or cut short{limit}: {problem}", line)
        if at_end and self._open_arrays > 0:
            raise FileError(self._name, "the JSON is cut short: the array never ends", self.line)
