"""JSON Lines, each of which is a message as it stands."""

from collections.abc import Iterator

from streamlin.offline.input.lines import filled_lines
from streamlin.offline.input.message_batch import MessageBatch
from streamlin.offline.input.request import Request
from streamlin.offline.input.text import whole_lines


def read(pieces: Iterator[bytes], request: Request) -> Iterator[MessageBatch]:
    for line, chunk in whole_lines(request.name, pieces):
        yield MessageBatch(*filled_lines(chunk, line))
