"""Settles the values of a table's rows, a column at a time, by what each column is for."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamlin.features import rules
from streamlin.messages.columns import Header
from streamlin.offline.input.message_batch import BadRow, MessageBatch
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.batch import Cells, TableBatch
from streamlin.offline.input.table.cells import among, as_text, spellings, without
from streamlin.offline.input.table.columns import Column, Context
from streamlin.offline.input.table.header import assign_roles
from streamlin.offline.input.table.kinds import Kind
from streamlin.offline.input.table.labels import LabelSpelling
from streamlin.offline.input.table.rows import Rows, Table

_EMPTY = spellings("")
_TOTALS = spellings("total", "totals", "total:", "grand total", "sum")


def table_batches(table: Table, request: Request) -> Iterator[MessageBatch]:
    writer = _MessageWriter(table, request)
    unnamed = [position for position, name in enumerate(table.names) if not name]
    for rows in table.batches:
        for position in [each for each in unnamed if _has_values(rows.columns[each])]:
            unnamed.remove(position)
            cause = f"column {position + 1} has no name, so it is left out"
            request.remark(cause, table.header_line)
        if not table.is_typed:
            _refuse_totals(rows)
        yield writer.write(rows) if len(rows.lines) else MessageBatch([], [], None, rows.bad_rows)


def _has_values(cells: pa.Array) -> bool:
    return bool(pc.not_equal(as_text(cells), "").true_count)


def _refuse_totals(rows: Rows) -> None:
    """A spreadsheet's last row may sum the others, and says so in its first cell."""
    first = next((cells for cells in rows.columns if len(cells) > 2 and cells[-1].as_py()), None)
    if first is None or first.type != pa.string() or not among(first[-1:], _TOTALS).true_count:
        return
    # A word that also stands higher up is a category.
    if among(first, _TOTALS).true_count == 1:
        detail = "this row holds the totals of the others, so it is no example"
        rows.bad_rows.append(BadRow(int(rows.lines[-1]), "totals", detail))
        rows.keep(rows.lines < rows.lines[-1])


class _MessageWriter:
    def __init__(self, table: Table, request: Request) -> None:
        self._roles = roles = assign_roles(table, request)
        self._settings = settings = request.settings
        context = Context(request, table.has_semicolons, table.is_typed)
        self._spelling = LabelSpelling(settings, context.presumed_mark)
        self._rows_written = 0
        self._float_columns = table.float_columns
        rule_of = rules.FieldRules(settings.features.field_lists(), []).of_name
        self._features = {
            position: Column(name, context, _declared_kind(rule))
            for name, position in roles.features.items()
            if (rule := rule_of(name)) & rules.READING != rules.IGNORED
        }
        names = [column.name for column in self._features.values()]
        self._header = Header(names) if roles.features else None
        self._columns = self._features.copy()
        if roles.weight is not None:
            self._columns[roles.weight] = Column(str(settings.weight), context, "number")
        if roles.label is not None and settings.task == "regression":
            self._columns[roles.label] = Column(settings.label, context, "number")
        if roles.time is not None:
            self._columns[roles.time] = Column(str(settings.time), context)

    def write(self, rows: Rows) -> MessageBatch:
        for position, column in self._columns.items():
            column.study(rows.columns[position], rows.lines)
        refused: list[BadRow] = []
        for position, column in self._columns.items():
            rows.columns[position] = column.convert(refused)
        self._float_columns.clear()
        self._float_columns.update(at for at, c in self._columns.items() if c.holds_plain_floats)
        if refused:
            first_of_each_row = {row.line: row for row in reversed(refused)}
            rows.bad_rows += first_of_each_row.values()
            rows.keep(~np.isin(rows.lines, list(first_of_each_row)))
        cells = Cells([rows.columns[position] for position in self._features], self._parts(rows))
        first, self._rows_written = self._rows_written, self._rows_written + len(rows.lines)
        lines = rows.lines.tolist()
        return TableBatch(self._header, cells, lines, first, rows.bad_rows, self._settings)

    def _parts(self, rows: Rows) -> dict[str, list[Any]]:
        roles, columns = self._roles, rows.columns
        parts = {}
        if roles.id is not None:
            parts["id"] = _as_ids(columns[roles.id]).to_numpy(zero_copy_only=False).tolist()
        for part in ("weight", "time", "label"):
            if (position := getattr(roles, part)) in self._columns:
                parts[part] = columns[position].to_pylist()
        if roles.label is not None and "label" not in parts:
            parts["label"] = self._classes(columns[roles.label])
        return parts

    def _classes(self, cells: pa.Array) -> list[Any]:
        """Each distinct label is looked at once."""
        encoded = pc.dictionary_encode(cells, null_encoding="encode")
        distinct = as_text(encoded.dictionary).fill_null("").to_pylist()
        labels = np.array(list(map(self._spelling.read, distinct)), object)
        values: list[Any] = labels[encoded.indices.to_numpy()].tolist()
        return values


def _declared_kind(rule: int) -> Kind | None:
    if rule & rules.READING == rules.NUMERIC:
        return "number"
    return None if rules.takes_numbers(rule) else "text"


def _as_ids(cells: pa.Array) -> pa.Array:
    """7.0 is the id 7, as it is in JSON: data frames write whole numbers so once one is missing."""
    cells = as_text(cells)
    if pc.ends_with(cells, ".0").true_count:
        cells = pc.replace_substring_regex(cells, r"^(\d+)\.0$", r"\1")
    return without(cells, _EMPTY)
