"""Tells from a column's text whether it holds numbers, booleans, codes or nothing."""

import unicodedata
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamlin.offline.input.table import numerals
from streamlin.offline.input.table.cells import all_match, among, matching, spellings, without

Kind = Literal["number", "boolean", "text"]

MISSING_WORDS = ("", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", r"\N")
MISSING = spellings(*MISSING_WORDS)
# Among words these could be categories.
MISSING_NUMBER = spellings(*MISSING_WORDS, "None", "-", "--", ".", "missing")
# A column that is text in so many evenly spread cells is not searched for numbers.
PROBES = 64
_BOOLEANS = spellings("true", "false")
_SHORTEST_HEX_ID = 6
# 192.168.100.200 would pass for a number with thousands marks.
_ADDRESS = r"[12]?\d?\d(?:\.[12]?\d?\d){3}"


def are_booleans(cells: pa.Array) -> pa.Array:
    return among(cells, _BOOLEANS)


def are_numbers(cells: pa.Array) -> np.ndarray:
    """Says of each cell whether it is a number, under the decimal mark that fits the most."""
    tidied = numerals.tidy(cells, numerals.shared_unit(cells.drop_null()))
    return max((numerals.are_numbers(tidied, mark) for mark in numerals.MARKS), key=np.sum)


def looks_numeric(cells: pa.Array, share: float) -> bool:
    """Says whether at least this share of a few evenly spread cells are numbers."""
    probes = without(cells[:: 1 + len(cells) // PROBES], MISSING).drop_null()
    if not matching(probes, r".*\p{Nd}.*").any():
        return False
    return bool(are_numbers(probes).sum() >= share * len(probes))


def holds_codes(filled: pa.Array) -> bool:
    """Finds network addresses and hex ids, of which 12345678 and 1234e567 pass for numbers."""
    width = len(filled[0].as_py())
    return all_match(filled[:PROBES], _ADDRESS) or (
        _SHORTEST_HEX_ID <= width <= 128
        and all(all_match(part, f"[0-9a-fA-F]{{{width}}}") for part in (filled[:PROBES], filled))
        and not all_match(filled, r"\d+")
    )


def near_twins(cells: pa.Array) -> tuple[str, str] | None:
    """Finds, in a column of few categories, two that differ only in case or by a full stop."""
    distinct = pc.unique(cells)
    seen: dict[str, str] = {}
    for value in distinct.to_pylist() if len(distinct) <= PROBES else ():
        twin = seen.setdefault(unicodedata.normalize("NFKC", value).casefold().strip("."), value)
        if twin != value:
            return twin, value
    return None
