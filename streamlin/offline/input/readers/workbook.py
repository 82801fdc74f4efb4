"""Excel's and OpenDocument's workbooks, through calamine.

A cell has a type, but a column has none: people put titles above tables, and text among numbers.
So a column that is not all numbers is read as the text that a CSV file would have.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from streamlin.errors import quoted
from streamlin.features.strings import spell
from streamlin.offline.input.file_error import FileError, reading
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.cells import cast_or, trimmed
from streamlin.offline.input.table.layout import SAMPLE_ROWS, SampleRow, find_layout, has_cell
from streamlin.offline.input.table.rows import Rows, Table, in_batches
from streamlin.offline.input.wrappers import Unwrapped

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


def read(inner: Unwrapped, request: Request) -> Table:
    with reading(request.name, "Excel"):
        try:
            workbook = CalamineWorkbook.from_filelike(inner.seekable())
        except PasswordError:
            raise FileError(request.name, "the workbook has a password; save it without") from None
        try:
            sheet = _choose_sheet(workbook, request)
        except CalamineError as error:
            if "Cell limit" not in str(error):
                raise
            cause = "a sheet may span 100 million cells; clear any stray cell far from the table"
            raise FileError(request.name, cause) from None
    layout = find_layout(_sample(sheet), request)
    mark = "," if request.options.decimal == "comma" else "."

    def batches() -> Iterator[Rows]:
        data = (row for row in _filled_rows(sheet) if row[0] > layout.skipped)
        for batch in in_batches(data, len(layout.names)):
            lines, rows = zip(*batch, strict=True)
            columns = [_column(values, mark) for values in zip(*rows, strict=True)]
            yield Rows(columns, np.array(lines), [])

    return Table(layout.names, batches(), layout.header_line)


def _choose_sheet(workbook: CalamineWorkbook, request: Request) -> CalamineSheet:
    """The sheet that was asked for, or else the first that names the label or has any cells."""
    wanted, label = request.options.sheet, request.settings.label
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names = [sheet.name for sheet in sheets if sheet.name.casefold() == wanted.casefold()]
    listed = quoted(", ".join(sheet.name for sheet in sheets), 200)
    if not names:
        raise FileError(request.name, f"the workbook's sheets are {listed}; name one with --sheet")
    chosen = None
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if any(has_cell(row, label) for row in _sample(sheet)):
            chosen = sheet
            break
        if chosen is None and sheet.height:
            chosen = sheet
    if chosen is None:
        raise FileError(request.name, "it is empty")
    if len(names) > 1:
        request.remark(f"reading sheet {quoted(chosen.name)} of {listed}; see --sheet")
    return chosen


def _filled_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """Each row that has anything in it, with the number that the sheet shows for it."""
    if sheet.height:
        rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        for number, values in enumerate(rows, 1):
            if any(not isinstance(value, str) or value.strip() for value in values):
                yield number, values


def _sample(sheet: CalamineSheet) -> list[SampleRow]:
    rows = islice(_filled_rows(sheet), SAMPLE_ROWS)
    return [SampleRow(line - 1, line, [_spelled(each, ".") for each in row]) for line, row in rows]


def _column(values: tuple[Any, ...], mark: str) -> pa.Array:
    filled = [value for value in values if value != ""]
    if filled and all(type(value) in (int, float) for value in filled):
        numbers = pa.array([None if value == "" else value for value in values], pa.float64())
        return cast_or(numbers, pa.int64(), numbers)
    if any(isinstance(value, datetime) for value in filled):
        # calamine takes a time at midnight for a date.
        values = tuple(datetime.combine(v, time()) if type(v) is date else v for v in values)
    return trimmed(pa.array([_spelled(value, mark) for value in values]))


def _spelled(value: Any, mark: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, (date, time)):
        return value.isoformat()
    text = spell(value.total_seconds() if isinstance(value, timedelta) else value)
    # A further zero keeps 1.234 from passing for over a thousand.
    return (text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text).replace(".", mark)
