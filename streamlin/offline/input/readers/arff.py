"""Weka's ARFF, dense or sparse, whose rows River reads."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from river.stream import iter_arff

from streamlin.errors import quoted
from streamlin.offline.input.file_error import FileError
from streamlin.offline.input.message_batch import BadRow, MessageBatch
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.header import Roles, assign_roles
from streamlin.offline.input.table.rows import Rows, Table, in_batches
from streamlin.offline.input.text import decoded, whole_lines

_WORD = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,{}]+"""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_WORD})\s*(?:(?P<number>numeric|real|integer)|string"
    rf"|date\s*(?P<pattern>{_WORD})?|\{{\s*(?P<first>{_WORD}))",
    re.IGNORECASE,
)
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H"}
_JAVA_DATE |= {"mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z", "'": ""}

_UNKNOWN = re.compile(r"[{,]\s*(\d+)\s+\?")
#: In a sparse file with more attributes than this, what a row leaves out is not filled in.
MOST_FILLED_IN = 1000
_USUAL_SPARSE_WIDTH = 100

_Line = tuple[int, str]


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_number: bool
    omitted: float | str | None  # what a sparse row means by leaving it out
    date_pattern: str | None

    def column(self, values: list[Any]) -> pa.Array:
        if self.date_pattern:
            values = [_as_iso(value, self.date_pattern) for value in values]
        return pa.array(values, pa.float64() if self.is_number else pa.string())


def read(pieces: Iterator[bytes], request: Request) -> Table | Iterator[MessageBatch]:
    lines: Iterator[_Line] = (
        (first + offset, row)
        for first, chunk in whole_lines(request.name, pieces)
        for offset, text in enumerate(decoded(request.name, first, chunk).split("\n"))
        if (row := text.strip()) and not row.startswith("%")
    )
    attributes = _read_header(request.name, lines)
    first = list(islice(lines, 1))
    lines = chain(first, lines)
    batches = (_as_rows(batch, attributes) for batch in in_batches(lines, len(attributes)))
    table = Table([attribute.name for attribute in attributes], batches, is_typed=True)
    if len(attributes) > MOST_FILLED_IN and first and first[0][1].startswith("{"):
        return _as_sparse_messages(lines, attributes, assign_roles(table, request), request)
    return table


def _read_header(name: str, lines: Iterator[_Line]) -> list[_Attribute]:
    """River's own reading of a header fails on common spellings of names, classes and dates."""
    attributes: list[_Attribute] = []
    for line, text in lines:
        if text.lower().startswith("@data") and attributes:
            return attributes
        if found := _ATTRIBUTE.match(text):
            word, first, pattern = (_unquoted(found[part]) for part in ("name", "first", "pattern"))
            is_number = bool(found["number"])
            pattern = re.sub("|".join(_JAVA_DATE), lambda part: _JAVA_DATE[part[0]], pattern)
            attributes.append(
                _Attribute(word, is_number, 0.0 if is_number else first or None, pattern)
            )
        elif not text.lower().startswith("@relation"):
            cause = f"{quoted(text)} is not a numeric, nominal, string or date attribute of ARFF"
            raise FileError(name, cause, line)
    raise FileError(name, "the ARFF header is not followed by @data")


def _as_rows(batch: list[_Line], attributes: list[_Attribute]) -> Rows:
    records, lines, bad_rows = _parse(batch, attributes)
    columns = [
        attribute.column([record.get(position, attribute.omitted) for record in records])
        for position, attribute in enumerate(attributes)
    ]
    return Rows(columns, np.array(lines, np.int64), bad_rows)


def _as_sparse_messages(
    rows: Iterator[_Line], attributes: list[_Attribute], roles: Roles, request: Request
) -> Iterator[MessageBatch]:
    """A message has only the features that its row names, as one from LIBSVM does."""
    settings, first_key = request.settings, 1
    names = {position: name for name, position in roles.features.items()}
    parts = {
        getattr(settings, part): position
        for part in ("id", "weight", "time", "label")
        if (position := getattr(roles, part)) is not None
    }
    for batch in in_batches(rows, _USUAL_SPARSE_WIDTH):
        records, lines, bad_rows = _parse(batch, attributes)
        messages = [
            {name: record.get(at, attributes[at].omitted) for name, at in parts.items()}
            | {settings.features.path: {names[at]: record[at] for at in record if at in names}}
            for record in records
        ]
        yield MessageBatch(list(map(msgspec.json.encode, messages)), lines, first_key, bad_rows)
        first_key += len(lines)


def _parse(
    batch: list[_Line], attributes: list[_Attribute]
) -> tuple[list[dict[int, Any]], list[int], list[BadRow]]:
    """Each good row's values by position, with None for a `?`; their lines; and the bad rows."""
    types = ("numeric" if attribute.is_number else "string" for attribute in attributes)
    header = [*(f"@attribute {position} {kind}" for position, kind in enumerate(types)), "@data"]
    records, lines = [], []
    bad_rows: list[BadRow] = []
    done = 0
    while done < len(batch):
        is_sparse = batch[done][1].startswith("{")
        text: Any = chain(header, (_with_commas(row) for _, row in batch[done:]))
        # River stops at a row that it cannot read, so it is started again after that row.
        try:
            for record, _ in iter_arff(text, sparse=is_sparse):
                line, row = batch[done]
                named: Any = _UNKNOWN.findall(row) if is_sparse else range(len(attributes))
                values: dict[Any, Any] = record
                records.append(
                    dict.fromkeys(map(int, named)) | {int(at): values[at] for at in values}
                )
                lines.append(line)
                done += 1
        except ValueError:
            line, row = batch[done]
            if row.startswith("{") == is_sparse:
                detail = (
                    f"{quoted(row)} does not fit the {len(attributes)} attributes of the header"
                )
                bad_rows.append(BadRow(line, "bad_row", detail))
                done += 1
    return records, lines, bad_rows


def _with_commas(row: str) -> str:
    """Weka also takes tabs or spaces between values, and a comma after the last."""
    return row.rstrip(",") if "," in row or row[0] == "{" else ",".join(re.findall(_WORD, row))


def _unquoted(word: str | None) -> str:
    if word and word[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", word[1:-1])
    return word or ""


def _as_iso(text: str | None, pattern: str) -> str | None:
    """A date that does not follow its pattern stays as it is written."""
    with suppress(ValueError, re.error):
        moment = datetime.strptime(text or "", pattern)
        return (moment if "%H" in pattern else moment.date()).isoformat()
    return text
