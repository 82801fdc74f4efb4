"""A batch of a table's rows, once their values are settled: as JSON, or straight for the engine."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamlin.engine.records import Record, Source
from streamlin.features import tape
from streamlin.messages.columns import ABSENT, Columns, Header
from streamlin.messages.numerals import EXACT
from streamlin.messages.paths import WHOLE_MESSAGE
from streamlin.offline.input.lines import records_of
from streamlin.offline.input.message_batch import BadRow, MessageBatch
from streamlin.offline.input.table.cells import present, stored
from streamlin.offline.input.table.header import DEFAULTS
from streamlin.settings import LearningSettings

# The first messages of a stream are searched for common mistakes, so they must be real ones.
SAMPLED_ROWS = 200
# The most bytes of JSON that one byte of text, or one cell beside its text, can take.
_ESCAPED_BYTES = 6
_CELL_BYTES = 32
_encode = msgspec.json.Encoder().encode


@dataclass
class Cells:
    """The columns of some rows. `parts` has the `id`, `weight`, `time` and `label`, if any."""

    features: list[pa.Array]
    parts: dict[str, list[Any]]

    def take(self, rows: list[int]) -> Cells:
        indices = pa.array(rows, pa.int64())
        parts = {part: [values[row] for row in rows] for part, values in self.parts.items()}
        return Cells([column.take(indices) for column in self.features], parts)


class TableBatch(MessageBatch):
    """`header` is None for a table that has only ids and labels. `first_row` counts from 0."""

    def __init__(
        self,
        header: Header | None,
        cells: Cells,
        lines: list[int],
        first_row: int,
        bad_rows: list[BadRow],
        settings: LearningSettings,
    ) -> None:
        self.lines: list[int] = lines
        self.bad_rows = bad_rows
        self.first_key = None if "id" in cells.parts else first_row + 1
        self._header = header
        self._cells = cells
        self._sampled = max(SAMPLED_ROWS - first_row, 0)
        self._settings = settings

    @cached_property
    def values(self) -> list[bytes]:  # type: ignore[override]
        return self._as_json(self._cells, len(self.lines))

    def quick_records(self) -> list[Record]:
        """A labelled row of ordinary values has no JSON: the engine reads it from the columns."""
        header, settings = self._header, self._settings
        if (
            header is None
            or not 0 < len(header.names) <= settings.limits.features
            or settings.features.path == WHOLE_MESSAGE
            or "label" not in self._cells.parts
            or not self.lines
            or self._has_features_as_json
        ):
            return self.records()
        source, lines = Source("file", 0), self.lines
        source.columns, is_odd = self._as_columns(header)
        quick = records_of(source, lines, None, [b"{}"] * len(lines))
        is_odd[: self._sampled] = True
        if None in (labels := self._cells.parts["label"]):
            is_odd |= [label is None for label in labels]
        if rows := np.flatnonzero(is_odd).tolist():
            values = self._as_json(self._cells.take(rows), len(rows))
            for row, value in zip(rows, values, strict=True):
                key = self.first_key and self.first_key + row
                [quick[row]] = MessageBatch([value], [lines[row]], key).records()
        return quick

    @cached_property
    def _has_features_as_json(self) -> bool:
        """Whether the column that is named as the features are holds them, as in a topic's dump."""
        header, path = self._header, self._settings.features.path
        if header is None or path not in header.names:
            return False
        column = self._cells.features[header.names.index(path)]
        return column.type == pa.string() and bool(pc.all(pc.starts_with(column, "{")).as_py())

    def _as_json(self, cells: Cells, count: int) -> list[bytes]:
        settings = self._settings
        path = settings.features.path
        taken = path, settings.id, settings.label, settings.weight, settings.time
        members: dict[str, list[Any]] = {}
        for part in ("id", "weight", "time", "features", "label"):
            if part == "features":
                members |= self._feature_members(cells.features, count)
            elif part in cells.parts:
                # Under the usual name too, so that a daemon reads it with or without the same flag.
                usual = None if path == WHOLE_MESSAGE else getattr(DEFAULTS, part)
                if usual and usual not in taken:
                    members[usual] = cells.parts[part]
                members[getattr(settings, part)] = cells.parts[part]
        return list(map(_encode, _objects(members, count)))

    def _feature_members(self, columns: list[pa.Array], count: int) -> dict[str, list[Any]]:
        path = self._settings.features.path
        if self._header is None:
            return {}
        values = [column.to_pylist() for column in columns]
        features = dict(zip(self._header.names, values, strict=True))
        if path == WHOLE_MESSAGE:
            return features
        return {path: features[path] if self._has_features_as_json else _objects(features, count)}

    def _as_columns(self, header: Header) -> tuple[Columns, np.ndarray]:
        """Also says which rows only JSON does justice to, for a long number or for their size."""
        features, parts, count = self._cells.features, self._cells.parts, len(self.lines)
        kinds = np.empty((len(features), count), np.uint8)
        cells = np.empty((len(features), count))
        texts: list[Any] = [header.text]
        size = len(header.text)
        text_bytes = np.full(count, size)
        is_odd = np.zeros(count, bool)
        for kind, cell, column in zip(kinds, cells, features, strict=True):
            if column.type == pa.string():
                text, bounds = stored(column)
                places = np.add(bounds, size, dtype=np.int64)
                cell.view(np.int64)[:] = places[:-1] << 32 | places[1:]
                kind[:] = tape.STRING
                texts.append(text)
                size += len(text)
                text_bytes += np.diff(places)
            else:
                cell[:] = column.to_numpy(zero_copy_only=False)
                if column.type == pa.bool_():
                    kind[:] = np.where(cell == 1, int(tape.TRUE), int(tape.FALSE))
                elif column.type == pa.float64():
                    kind[:] = tape.FLOAT
                else:
                    kind[:] = tape.INTEGER
                    is_odd |= np.abs(cell) >= EXACT
            if column.null_count:
                kind[~present(column)] = ABSENT
        room = self._settings.limits.message_bytes // 2 - _CELL_BYTES * len(features)
        is_odd |= text_bytes > room // _ESCAPED_BYTES
        columns = Columns(header, self.lines, kinds.T.tobytes(), cells.T.tobytes(), b"".join(texts))
        columns.labels, columns.ids = parts.get("label"), parts.get("id")
        columns.weights, columns.times = parts.get("weight"), parts.get("time")
        columns.first_number = self.first_key or 0
        return columns, is_odd


def _objects(members: dict[str, list[Any]], count: int) -> list[dict[str, Any]]:
    rows = zip(*members.values(), strict=True) if members else repeat((), count)
    return list(map(dict, map(zip, repeat(list(members)), rows)))
