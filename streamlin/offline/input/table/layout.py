"""Finds the header among the first rows of a CSV file or a sheet."""

import re
from collections import Counter
from dataclasses import dataclass

from streamlin.offline.input.file_error import FileError
from streamlin.offline.input.request import Request

SAMPLE_ROWS = 200
_LAST_HEADER_LINE = 100


@dataclass(frozen=True)
class Layout:
    names: list[str]  # empty for a column without one
    skipped: int  # lines above the data, the header among them
    header_line: int | None


@dataclass(frozen=True)
class SampleRow:
    """A row that has anything in it, on the lines from `start` up to `end`, counted from 0."""

    start: int
    end: int
    cells: list[str]


def find_layout(rows: list[SampleRow], request: Request) -> Layout:
    if not rows:
        raise FileError(request.name, "there are no rows")
    options, width = request.options, usual_width(rows)
    given = options.columns.split(",") if options.columns is not None else []
    # Names that were given may also be in the file, where they are no row of data.
    if not options.no_header and all(has_cell(rows[0], n.strip()) for n in given[:SAMPLE_ROWS]):
        first = _find_header(rows, width, request.settings.label)
        names, skipped, header_line = first.cells, first.end, first.start + 1
    else:
        first = next(row for row in rows if len(row.cells) == width)
        names = given or [f"c{position + 1}" for position in range(width)]
        skipped, header_line = first.start, None
    data = [row for row in rows if row.start >= skipped]
    names = _fit_to_rows(request.name, [cell.strip() for cell in names], data, header_line)
    if titles := rows.index(first):
        request.remark(f"skipped {titles} line(s) of text above the table")
    return Layout(names, skipped, header_line)


def usual_width(rows: list[SampleRow]) -> int:
    # Weighing by width lets a few rows of data outvote as many lines of title.
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: counts[width] * min(width - 1, 3), default=1)


def has_cell(row: SampleRow, name: str) -> bool:
    return name.casefold() in (cell.strip().casefold() for cell in row.cells)


def _find_header(rows: list[SampleRow], width: int, label: str) -> SampleRow:
    """The first row that is as wide and full as a header is, unless another names the label."""

    def is_full(row: SampleRow) -> bool:
        distinct = {cell.strip() for cell in row.cells} - {""}
        return len(row.cells) >= width - 1 and 2 * len(distinct) > width

    first = next((row for row in rows if is_full(row)), rows[0])
    naming = [row for row in rows if has_cell(row, label) and len(row.cells) >= width - 1]
    # A value that recurs, or stands beside numbers, is data that happens to spell the name.
    if not naming or len(naming) > 1 or any(map(is_numeral, naming[0].cells)):
        return naming[0] if naming and naming[0].start < first.start else first
    return naming[0] if naming[0].start < _LAST_HEADER_LINE else first


def is_numeral(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.,]*\d", cell.strip()) is not None


def _fit_to_rows(name: str, names: list[str], rows: list[SampleRow], line: int | None) -> list[str]:
    """A delimiter may end the header and not the rows, or the other way round."""
    if not rows:
        return names
    width = usual_width(rows)
    usual = [row for row in rows if len(row.cells) == width]
    if any(names[width:]) or any(cell.strip() for row in usual for cell in row.cells[len(names) :]):
        if any(len(row.cells) == len(names) for row in rows):
            return names
        source = "--columns has" if line is None else "the header has"
        raise FileError(
            name,
            f"{source} {len(names)} names, but the rows have {width} cells; "
            "see --columns and --delimiter",
            line,
        )
    return (names + [""] * width)[:width]
