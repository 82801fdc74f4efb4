"""JSON Lines dumped from a topic, each with a schema registry's five bytes before it.

Those bytes are a zero and the schema's id, which may hold the code of a line end.
"""

import re
from collections.abc import Iterator
from itertools import chain

from streamlin.offline.input.message_batch import MessageBatch
from streamlin.offline.input.request import Request
from streamlin.offline.input.text import check_line_length

_LINE = re.compile(rb"((?:\0.{4}|(?!\0))[^\n]*+)\n", re.DOTALL)


def read(pieces: Iterator[bytes], request: Request) -> Iterator[MessageBatch]:
    line, rest = 1, b""
    for piece in chain(pieces, [b"\n"]):
        data, position = rest + piece, 0
        values, lines = [], []
        while found := _LINE.match(data, position):
            if value := found[1].rstrip():
                values.append(value)
                lines.append(line)
            line, position = line + 1, found.end()
        rest = data[position:]
        yield MessageBatch(values, lines)
        check_line_length(request.name, line, rest)
