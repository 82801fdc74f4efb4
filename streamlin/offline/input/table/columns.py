"""Gives each column one type, from the first values that it has, and converts its cells."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamlin.errors import quoted
from streamlin.offline.input.file_error import FileError
from streamlin.offline.input.message_batch import BadRow
from streamlin.offline.input.request import Request
from streamlin.offline.input.table import dates, kinds, numerals
from streamlin.offline.input.table.cells import (
    as_text,
    bytes_beyond,
    matching,
    present,
    without,
)
from streamlin.offline.input.table.kinds import MISSING, MISSING_NUMBER, PROBES, Kind
from streamlin.offline.input.table.numerals import MARKS, Mark

# A column of numbers may have this share of other values, or one; their rows are refused.
_STRAY_SHARE = 0.1
# So many strays in one block, beyond that share, mean that the column has changed.
_MANY_STRAYS = 20
_WHOLE = b"0123456789-"
_TURNED_NUMERIC = (
    "began as text, and from about here holds numbers, which are passed on as text. "
    "If it is numeric, give --numeric"
)


@dataclass
class Context:
    """What the columns of a table share."""

    request: Request
    semicolons: bool
    is_typed: bool
    marks_seen: set[Mark] = field(default_factory=set)

    @property
    def presumed_mark(self) -> Mark | None:
        """Unless the mark is given, 1.234 in a table with semicolons could be over a thousand."""
        return self.request.options.decimal or (None if self.semicolons else "point")


class Column:
    """For each block: `study`, then, once all columns have had their say, `convert`."""

    def __init__(self, name: str, context: Context, kind: Kind | None = None) -> None:
        self.name = name
        self._context = context
        self._kind = kind
        self._declared = kind is not None
        self._mark = context.request.options.decimal
        self._unit: str | None = None
        self._date_pattern: str | None = None
        self._may_turn_numeric = False
        self._cells: pa.Array = None
        self._lines = np.empty(0, np.int64)
        self._plain_numbers: pa.Array | None = None

    def study(self, cells: pa.Array, lines: np.ndarray) -> None:
        self._lines = lines
        if self._kind == "text":
            cells = as_text(cells)
        if cells.type != pa.string():
            self._cells = cells
            return
        if self._kind is None:
            self._kind = self._find_kind(cells)
        elif self._may_turn_numeric and kinds.looks_numeric(cells, 1 - _STRAY_SHARE):
            self._may_turn_numeric = False
            self._warn(0, _TURNED_NUMERIC)
        if self._kind != "number":
            self._cells = without(cells, MISSING)
            return
        if (plain := self._plain(cells)) is None:
            cells = without(cells, MISSING_NUMBER)
            plain = self._plain(cells)
        self._plain_numbers = plain
        if plain is None and self._unit is None:
            self._unit = numerals.shared_unit(cells.drop_null())
        self._cells = numerals.tidy(cells, self._unit or "") if plain is None else cells
        if plain is None or plain.type == pa.float64():
            self._find_mark(self._cells, 1)

    def convert(self, bad_rows: list[BadRow]) -> pa.Array:
        """Numbers, booleans or text, with a null where a value is missing."""
        cells, numbers = self._cells, self._plain_numbers
        if cells.type != pa.string():
            return self._finite(cells, bad_rows)
        if self._kind == "number":
            # 1.234 is not what it seems if the other columns have decimal commas.
            in_doubt = self._mark is None and "comma" in self._context.marks_seen
            if numbers is None or (in_doubt and numbers.type == pa.float64()):
                numbers = self._numbers(bad_rows)
            return self._finite(numbers, bad_rows)
        if self._kind == "boolean":
            return _as_booleans(cells)
        return dates.as_iso(cells, self._date_pattern) if self._date_pattern else cells

    @property
    def holds_plain_floats(self) -> bool:
        """Whether its last text was numbers with decimal points, and nothing else."""
        numbers = self._plain_numbers
        return self._mark == "point" and numbers is not None and numbers.type == pa.float64()

    def _plain(self, cells: pa.Array) -> pa.Array | None:
        return numerals.parse_plain(cells, self._mark or self._context.presumed_mark)

    def _find_kind(self, cells: pa.Array) -> Kind | None:
        filled = without(cells, MISSING_NUMBER).drop_null()
        if not len(filled):
            return None
        if kinds.are_booleans(filled).false_count == 0:
            return "boolean"
        if self._find_dates(filled) or self._context.is_typed:
            return "text"
        if kinds.holds_codes(filled):
            return "text"
        # A few cells usually show the mark, which opens the fast way for all the rest.
        self._find_mark(filled[:PROBES], min(len(filled), PROBES))
        if self._plain(filled) is not None:
            return "number"
        if kinds.looks_numeric(filled, 0.25):
            return self._weigh_numbers(without(cells, MISSING_NUMBER))
        # Text with digits in it is codes, among which plain numbers are no surprise.
        self._may_turn_numeric = not matching(filled[:PROBES], r".*\d.*").any()
        if twins := kinds.near_twins(cells):
            cause = f"has both {quoted(twins[0])} and {quoted(twins[1])}, which count as different"
            self._warn(pc.index(cells, twins[1]).as_py(), cause)
        return "text"

    def _find_dates(self, filled: pa.Array) -> bool:
        patterns = dates.fitting_patterns(filled)
        if len(patterns) == 1:
            self._date_pattern = patterns[0]
        elif patterns:
            self._warn(
                0,
                f"has dates such as {quoted(filled[0].as_py())}, whose month could be either "
                "number, so they are passed on as text. Write them as in 2024-01-31",
            )
        return bool(patterns)

    def _weigh_numbers(self, cells: pa.Array) -> Kind:
        if matching(cells, numerals.PADDED_CODE).any():
            return "text"
        numbers = kinds.are_numbers(cells)
        strays = np.flatnonzero(present(cells) & ~numbers)
        if len(strays) <= _STRAY_SHARE * numbers.sum() or len(strays) == 1 < numbers.sum() - 1:
            return "number"
        if len(strays) <= numbers.sum():
            value = quoted(cells[strays[0]].as_py())
            self._warn(
                int(strays[0]),
                f"mixes numbers with values such as {value}, so it is passed on as text. "
                "To refuse those rows instead, give --numeric",
            )
        return "text"

    def _find_mark(self, cells: pa.Array, at_least: int) -> None:
        """Takes the mark under which more cells are numbers, if `at_least` that many are."""
        if self._mark is None and bytes_beyond(cells, _WHOLE):
            counts = {mark: numerals.are_numbers(cells, mark).sum() for mark in MARKS}
            if counts["point"] != counts["comma"] and max(counts.values()) >= at_least:
                self._mark = max(MARKS, key=counts.__getitem__)
                self._context.marks_seen.add(self._mark)

    def _numbers(self, bad_rows: list[BadRow]) -> pa.Array:
        mark = self._mark or self._borrow_mark()
        numbers = numerals.are_numbers(self._cells, mark, codes_too=self._declared)
        strays = np.flatnonzero(present(self._cells) & ~numbers)
        advice = "" if self._declared else "; if it holds codes or words, give --categorical"
        if mark == "comma" or (len(strays) and "," in self._cells[strays[0]].as_py()):
            advice += "; see also --decimal"
        details = [
            f"column {quoted(self.name)} holds numbers, but this is {quoted(value)}{advice}"
            for value in self._cells.take(strays).to_pylist()
        ]
        if not self._declared and len(strays) > max(_MANY_STRAYS, _STRAY_SHARE * numbers.sum()):
            cause = f"{details[0]} ({len(strays) - 1:,} more such values follow)"
            raise FileError(self._context.request.name, cause, int(self._lines[strays[0]]))
        lines = self._lines[strays].tolist()
        bad_rows += (
            BadRow(line, "not_a_number", detail)
            for line, detail in zip(lines, details, strict=True)
        )
        return numerals.parse(pc.if_else(numbers, self._cells, None), mark)

    def _finite(self, values: pa.Array, bad_rows: list[BadRow]) -> pa.Array:
        """NaN is a missing value, and an infinity gets its row refused."""
        if values.type != pa.float64() or not pc.is_finite(values).false_count:
            return values
        detail = f"column {quoted(self.name)} holds numbers, but this one is infinite"
        lines = self._lines[pc.indices_nonzero(pc.is_inf(values)).to_numpy()].tolist()
        bad_rows += (BadRow(line, "not_a_number", detail) for line in lines)
        return pc.if_else(pc.is_finite(values), values, None)

    def _borrow_mark(self) -> Mark:
        """For a column whose own values allow either mark."""
        context = self._context
        if len(context.marks_seen) == 1:
            return next(iter(context.marks_seen))
        signs = "[.,]" if context.semicolons or context.marks_seen else ","
        numbers = numerals.are_numbers(self._cells, "point")
        for position in np.flatnonzero(matching(self._cells, f".*{signs}.*") & numbers)[:1]:
            raise FileError(
                context.request.name,
                f"{quoted(self._cells[position].as_py())} in column {quoted(self.name)} could "
                "have a decimal mark or a thousands mark; give --decimal point or --decimal comma",
                int(self._lines[position]),
            )
        return "point"

    def _warn(self, position: int, cause: str) -> None:
        line = int(self._lines[position])
        self._context.request.remark(f"column {quoted(self.name)} {cause}", line)


def _as_booleans(cells: pa.Array) -> pa.Array:
    """Among other words they stay text, spelled as the category that a boolean becomes."""
    are_booleans = kinds.are_booleans(cells)
    if are_booleans.false_count == cells.null_count:
        return cells.cast(pa.bool_())
    return pc.if_else(are_booleans, pc.ascii_lower(cells), cells)
