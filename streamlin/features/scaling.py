# mypyc: compiled
"""Online scaling: running statistics of the values that each field has had in learned examples.

All fields' statistics lie in one array, `cells`, a cache line for each, which begins at `at`.

A field's ANCHOR is its first value, and its UNIT the distance from there to the first different
one. They move and stretch with the field's units but not with time, so bins are laid out from
them. The mean is kept as an OFFSET from the anchor, which keeps its precision however large the
values are. LOW and HIGH are the range of the values since COUNT was last a power of two.

A field that has varied and has had _MEMORY values is *settled*. Its statistics move so slowly that
a sample of its values keeps them up to date.
"""

import math
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.features.hashing import mix
from streamlin.learn.arrays import pack_floats, unpack_floats, zero_floats

COUNT: Final = 0
ANCHOR: Final = 1
OFFSET: Final = 2
VARIANCE: Final = 3
UNIT: Final = 4
LOW: Final = 5
HIGH: Final = 6
_STORED: Final = 7
_PER_DEVIATION: Final = 7  # 1 / √VARIANCE for a settled field, and otherwise 0
_STRIDE: Final = 8
# An array that has pages of its own begins 40 bytes into one, so this cell begins a cache line.
_FIRST: Final = 3

CLIP: Final = 4.0
# The statistics follow about this many values, so that they can still move in an old stream.
_MEMORY: Final = 100_000.0
_SAMPLED_ONE_IN: Final = 8.0
# A value counts as no further from the mean than this many deviations.
_FURTHEST: Final = 30.0
# Statistics are stale if one deviation is this many times the whole range of the newer values.
_STALE: Final = 10.0
_FIRST_REVIEW: Final = 16.0
# Dividing by a smaller unit could overflow.
_LEAST_UNIT: Final = 1e-150


def place_of(field: i64) -> i64:
    """Where a field's statistics begin in `cells`."""
    return _FIRST + _STRIDE * field


def field_at(at: i64) -> i64:
    return (at - _FIRST) // _STRIDE


def with_room(cells: vec[float], fields: i64) -> vec[float]:
    while len(cells) < place_of(fields):
        cells = append(cells, 0.0)
    return cells


# mypyc: inline
def touch(cells: vec[float], at: i64) -> float:
    """Loads both ends of a field's statistics, which span two lines in an array on the heap."""
    return cells[at] * cells[at + _STRIDE - 1]


def observe(
    cells: vec[float], places: vec[i64], values: vec[float], count: i64, example: i64
) -> None:
    """Takes in the first `count` of an example's values, each for the field at its place."""
    # By a hash, so that no period in the stream can bias the sample.
    is_sampled = mix(example & 0xFFFFFFFF, 1) >> 29 == 0
    for i in range(count):
        at = places[i]
        seen = cells[at + COUNT] + 1.0
        cells[at + COUNT] = seen
        is_settled = cells[at + _PER_DEVIATION] > 0.0
        if is_sampled or not is_settled:
            value, variance, offset = values[i], cells[at + VARIANCE], cells[at + OFFSET]
            step = value - cells[at + ANCHOR] - offset
            if not step * step < _FURTHEST * _FURTHEST * variance:
                step = _unusual_step(cells, at, value)
                if cells[at + UNIT] == 0.0:
                    continue
            rate = _SAMPLED_ONE_IN / _MEMORY if is_settled else 1.0 / min(seen, _MEMORY)
            cells[at + OFFSET] = offset + rate * step
            cells[at + VARIANCE] = (1.0 - rate) * (variance + rate * step * step)
            cells[at + LOW] = min(cells[at + LOW], value)
            cells[at + HIGH] = max(cells[at + HIGH], value)
            if seen >= _MEMORY:
                _settle(cells, at)
        if _is_power_of_two(seen):
            _review(cells, at, values[i])


def scale_all(
    cells: vec[float],
    places: vec[i64],
    values: vec[float],
    count: i64,
    examples: float,
    is_narrow: bool,
    scaled: vec[float],
) -> tuple[bool, bool]:
    """Returns whether any is centred, and whether any such has been missing from an example."""
    any_centred = any_gaps = False
    for i in range(count):
        at = places[i]
        centred = is_centred(cells, at, examples, is_narrow)
        if centred:
            any_centred = True
            any_gaps |= cells[at + COUNT] < examples
        if centred and (factor := cells[at + _PER_DEVIATION]) > 0.0:
            z_score = (values[i] - cells[at + ANCHOR] - cells[at + OFFSET]) * factor
            scaled[i] = max(-CLIP, min(z_score, CLIP))
        else:
            scaled[i] = scale(cells, at, values[i], centred)
    return any_centred, any_gaps


# mypyc: inline
def is_centred(cells: vec[float], at: i64, examples: float, is_narrow: bool) -> bool:
    """True for a column of a table; false for a sparse feature, where absent means zero."""
    count = cells[at + COUNT]
    if count >= examples:
        return True
    return (is_narrow or 10.0 * count >= 9.0 * examples) and cells[at + VARIANCE] > 0.0


def centre(cells: vec[float], at: i64, centred: bool) -> float:
    return cells[at + ANCHOR] + cells[at + OFFSET] if centred else 0.0


def spread(cells: vec[float], at: i64, centred: bool) -> float:
    """The root mean square distance from `centre`."""
    mean = 0.0 if centred else cells[at + ANCHOR] + cells[at + OFFSET]
    return math.sqrt(cells[at + VARIANCE] + mean * mean)


# mypyc: inline
def scale(cells: vec[float], at: i64, value: float, centred: bool) -> float:
    """Returns (value − centre) / spread, clipped; only its sign until the field has varied."""
    count, variance = cells[at + COUNT], cells[at + VARIANCE]
    anchor, offset = cells[at + ANCHOR], cells[at + OFFSET]
    distance = value - anchor - offset if centred else value
    if variance <= 0.0:
        central = distance == 0.0 or (centred and count == 0.0)
        return 0.0 if central else math.copysign(1.0, distance)
    mean = 0.0 if centred else anchor + offset
    scaled = distance / math.sqrt(variance + mean * mean)
    # A handful of values can understate the spread by any factor, so the clip starts at √count.
    limit = min(count, CLIP * CLIP)
    return scaled if scaled * scaled <= limit else math.copysign(math.sqrt(limit), scaled)


def only(cells: vec[float], fields: vec[i64]) -> vec[float]:
    kept = zero_floats(place_of(len(fields)))
    for n in range(len(fields)):
        for column in range(_STRIDE):
            kept[place_of(n) + column] = cells[place_of(fields[n]) + column]
    return kept


def save(cells: vec[float], fields: i64) -> bytes:
    """Packs seven doubles for each field, from COUNT to HIGH."""
    numbers = zero_floats(_STORED * fields)
    for field in range(fields):
        for column in range(_STORED):
            numbers[_STORED * field + column] = cells[place_of(field) + column]
    return pack_floats(numbers)


def load(packed: bytes) -> vec[float]:
    numbers = unpack_floats(packed)
    fields: i64 = len(numbers) // _STORED
    cells = zero_floats(place_of(fields))
    for field in range(fields):
        for column in range(_STORED):
            cells[place_of(field) + column] = numbers[_STORED * field + column]
        _settle(cells, place_of(field))
    return cells


def _is_power_of_two(count: float) -> bool:
    """Only then is the first product exact (Rump, 2009). It is quicker than making an integer."""
    return count * 4503599627370497.0 - count * 4503599627370496.0 == count


def _settle(cells: vec[float], at: i64) -> None:
    is_settled = cells[at + COUNT] >= _MEMORY and cells[at + VARIANCE] > 0.0
    cells[at + _PER_DEVIATION] = 1.0 / math.sqrt(cells[at + VARIANCE]) if is_settled else 0.0


def _unusual_step(cells: vec[float], at: i64, value: float) -> float:
    """For a field that has yet to vary, and for a value that is far out."""
    if cells[at + COUNT] == 1.0:
        cells[at + ANCHOR] = value
    step, variance = value - cells[at + ANCHOR] - cells[at + OFFSET], cells[at + VARIANCE]
    if cells[at + UNIT] == 0.0:
        if abs(step) < _LEAST_UNIT:
            cells[at + LOW] = cells[at + HIGH] = value
        else:
            cells[at + UNIT] = abs(step)
    elif step * step > _FURTHEST * _FURTHEST * variance > 0.0:
        return math.copysign(_FURTHEST * math.sqrt(variance), step)
    return step


def _review(cells: vec[float], at: i64, value: float) -> None:
    """Starts afresh if an absurd value came too early for there to be a spread to cap it."""
    extent = cells[at + HIGH] - cells[at + LOW]
    stale = _LEAST_UNIT < extent < math.sqrt(cells[at + VARIANCE]) / _STALE
    if stale and cells[at + COUNT] >= _FIRST_REVIEW:
        cells[at + ANCHOR] = value
        cells[at + OFFSET] = cells[at + LOW] - value + extent / 2.0
        cells[at + UNIT] = extent / 4.0
        cells[at + VARIANCE] = cells[at + UNIT] * cells[at + UNIT]
        _settle(cells, at)
    cells[at + LOW] = cells[at + HIGH] = value
