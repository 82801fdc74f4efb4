# mypyc: compiled
"""Indicators made from a number, which let a linear model bend. None depends on its units."""

import math
from typing import Final

from librt.vecs import append
from mypy_extensions import i64

from streamlin.features.fields import Bins, Field
from streamlin.features.index import ABSENT
from streamlin.features.scaling import CLIP
from streamlin.features.vocabulary import BIN, Vocabulary, kind_of
from streamlin.learn.row import Row

_KNOTS_PER_DEVIATION: Final = 2.0
# Bands widen by about 9% each, from a first of about a hundredth of the field's unit. These are
# not round numbers, so that whole values do not sit on edges that rounding could tip them over.
_BANDS_PER_E_FOLD: Final = 11.5
_BAND_REACH: Final = 8.3
# A band sees few examples, so it gets a small value, which is a cautious prior.
_BAND_VALUE: Final = 0.4

# A bin's code. Snapshots store codes, so never renumber these.
_LAST_KNOT: Final = 16  # knots count from 0, at −CLIP
_PRESENT: Final = 17
_AT_ANCHOR: Final = 18
_FIRST_BAND: Final = 20  # then in pairs: above the anchor, below it
_REMEMBERED_CODES: Final = 512  # bands beyond these are over a hundred million units away


def add_presence(row: Row, vocabulary: Vocabulary, field: Field) -> None:
    """Without this, a missing number and an average one would look alike once centred."""
    row.add(_slot(vocabulary, field, _PRESENT), 1.0)


def add_knots(row: Row, vocabulary: Vocabulary, field: Field, z_score: float) -> None:
    """Shares 1 between the two nearest knots, for a smooth curve."""
    position = (z_score + CLIP) * _KNOTS_PER_DEVIATION
    knot: i64 = int(position)
    if knot == _LAST_KNOT:
        knot -= 1
    share = position - float(knot)
    row.add(_slot(vocabulary, field, knot), 1.0 - share)
    row.add(_slot(vocabulary, field, knot + 1), share)


def add_band(row: Row, vocabulary: Vocabulary, field: Field, value: float) -> None:
    """Bands resolve what a z-score cannot: exact values, sharp edges and long tails."""
    distance = value - field.anchor
    code: i64 = _AT_ANCHOR
    if distance != 0.0:
        reach = 1.0 + _BAND_REACH * abs(distance) / field.unit
        band: i64 = int(_BANDS_PER_E_FOLD * math.log(reach))
        code = _FIRST_BAND + 2 * band + i64(distance < 0.0)
    row.add(_slot(vocabulary, field, code), _BAND_VALUE)


def _slot(vocabulary: Vocabulary, field: Field, code: i64) -> i64:
    bins = field.bins
    if bins is not None and code < len(bins.slots) and (slot := bins.slots[code]) != ABSENT:
        return slot
    return _look_up(vocabulary, field, code)


def _look_up(vocabulary: Vocabulary, field: Field, code: i64) -> i64:
    slot = vocabulary.derived(BIN, field.slot, code)
    # A provisional slot may be forgotten, and a hashed one replaced if that makes room.
    if (
        slot < vocabulary.size
        and kind_of(vocabulary.keys[slot]) == BIN
        and code < _REMEMBERED_CODES
    ):
        bins = field.bins = field.bins or Bins()
        while len(bins.slots) <= code:
            bins.slots = append(bins.slots, ABSENT)
        bins.slots[code] = slot
    return slot


def describe_bin(field: Field, code: int) -> str:
    if code <= _LAST_KNOT:
        return f"near {code / _KNOTS_PER_DEVIATION - CLIP:+.1f} sd"
    if code == _PRESENT:
        return "present"
    if code == _AT_ANCHOR:
        return f"at {field.anchor:g}"
    band, below = divmod(code - _FIRST_BAND, 2)
    step = (-field.unit if below else field.unit) / _BAND_REACH
    edges = [field.anchor + step * math.expm1(n / _BANDS_PER_E_FOLD) for n in (band, band + 1)]
    # The band's number keeps names distinct where the edges print alike.
    return f"in {min(edges):g}..{max(edges):g} (band {'-' if below else '+'}{band})"
