"""LIBSVM's sparse text, through River. A feature is named by its index."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec
from river.stream import iter_libsvm

from streamlin.errors import quoted
from streamlin.offline.input.lines import filled_lines
from streamlin.offline.input.message_batch import BadRow, MessageBatch
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.labels import LabelSpelling
from streamlin.offline.input.text import whole_lines


def read(pieces: Iterator[bytes], request: Request) -> Iterator[MessageBatch]:
    settings = request.settings
    read_label = float if settings.task == "regression" else LabelSpelling(settings, "point").read
    first_key = 1
    for first, chunk in whole_lines(request.name, pieces):
        values, lines, bad_rows = [], [], []
        for row, line in zip(*filled_lines(chunk, first), strict=True):
            # River takes neither comments nor any space but a single one.
            words = row.decode(errors="replace").partition("#")[0].split()
            if not words:
                continue
            try:
                features, label = _features(words), read_label(words[0])
            except ValueError:
                detail = f"{quoted(' '.join(words))} is not a label and index:number pairs"
                bad_rows.append(BadRow(line, "bad_pairs", detail))
                continue
            message = {settings.features.path: features, settings.label: label}
            values.append(msgspec.json.encode(message))
            lines.append(line)
        yield MessageBatch(values, lines, first_key, bad_rows)
        first_key += len(lines)


def _features(words: list[str]) -> dict[Any, float]:
    if len(words) == 1:
        return {}
    row: Any = [" ".join(words)]
    [(features, _)] = iter_libsvm(row, target_type=str)
    if ":" in words[0] or any(map(math.isinf, features.values())):
        raise ValueError
    # A query id groups rows for ranking, and says nothing of the row itself.
    features.pop("qid", None)
    return features
