# mypyc: compiled
"""The numbers of one example: scaled into the row, and kept raw for their fields' statistics."""

from typing import Final, NoReturn, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from streamlin.errors import BadMessageError, quoted
from streamlin.features import scaling
from streamlin.features.codes import to_text
from streamlin.features.index import FITS_IN_CACHE, find_in
from streamlin.features.scaling import place_of
from streamlin.features.tape import Tape
from streamlin.features.vocabulary import Vocabulary, field_in, slot_in
from streamlin.learn.arrays import zero_floats, zero_integers
from streamlin.learn.row import Row

# Squares and sums of squares of anything smaller stay finite.
LARGEST: Final = 1e100
# A stream with no more fields than this is a table.
NARROW_TABLE: Final = 128
# The mark of a FLOAT or an INTEGER has none of these bits unless its rule is NOT_PLAIN.
_NOT_A_PLAIN_NUMBER: Final = 0x0E06
_NO_EDITION: Final[i64] = -1


@final
class Numbers:
    """They are the first `count` entries of the row."""

    def __init__(self, vocabulary: Vocabulary, row: Row, scale: bool) -> None:
        self.vocabulary = vocabulary
        self.row = row
        self.scale = scale
        self.examples: i64 = 0  # that were learned
        self.count: i64 = 0
        self.raw = vec[float]()
        self.places = vec[i64]()  # of their statistics
        self._plain: i64 = 0
        self._added = vec[i64]()  # the tape's entries of those that follow the plain ones
        self.others = vec[i64]()  # the tape's entries that are no plain numbers
        # Whether any is centred, and whether any such has been missing from an example.
        self.any_centred = False
        self.any_gaps = False
        self._tape = Tape()
        self._tape_edition = self._vocabulary_edition = _NO_EDITION
        self.touched = 0.0  # only so that the compiler keeps the loads

    def take_plain(self, tape: Tape) -> i64:
        """Begins an example with its plain numbers. Returns how many `others` there are."""
        size, vocabulary = tape.size, self.vocabulary
        if self._has_slots_of(tape) and self._take_values(tape):
            return 0
        self._tape_edition = _NO_EDITION
        if size > len(self.raw):
            self._make_room(size)
        if vocabulary.kept_fields > FITS_IN_CACHE:
            vocabulary.index.touch(tape.codes, size)
        codes, marks, numbers = tape.codes, tape.marks, tape.numbers
        slots, raw, places = self.row.slots, self.raw, self.places
        cells, mask = vocabulary.index.cells, vocabulary.index.mask
        count: i64 = 0
        all_known = True
        for n in range(size):
            if marks[n] & _NOT_A_PLAIN_NUMBER:
                self.others[n - count] = n
                continue
            entry, value = find_in(cells, mask, codes[n]), numbers[n]
            if slot_in(entry) < 0 or not abs(value) <= LARGEST:
                entry, all_known = self._unusual_entry(tape, n, value), False
                cells, mask = vocabulary.index.cells, vocabulary.index.mask
            slots[count], places[count] = slot_in(entry), place_of(field_in(entry))
            raw[count] = value
            count += 1
        self.count = self._plain = count
        if count == size and tape.has_key_objects and all_known:
            self._tape, self._tape_edition = tape, tape.edition
            self._vocabulary_edition = vocabulary.edition
        return size - count

    def add(self, tape: Tape, n: i64, value: float) -> None:
        """Takes a number that one of the `others` has turned out to hold."""
        entry, count = self._unusual_entry(tape, n, value), self.count
        self.row.slots[count], self.places[count] = slot_in(entry), place_of(field_in(entry))
        self.raw[count], self._added[count - self._plain] = value, n
        self.count = count + 1

    def finish(self) -> None:
        """Gives the row their values."""
        count, values, raw, places = self.count, self.row.values, self.raw, self.places
        self.row.size = count
        if not self.scale:
            for i in range(count):
                values[i] = raw[i]
            self.any_centred = count > 0
            return
        cells, examples = self.vocabulary.statistics, float(self.examples)
        is_narrow = self.vocabulary.kept_fields <= NARROW_TABLE
        if self.vocabulary.kept_fields > FITS_IN_CACHE:
            touched = 0.0
            for i in range(count):
                touched += scaling.touch(cells, places[i])
            self.touched = touched
        self.any_centred, self.any_gaps = scaling.scale_all(
            cells, places, raw, count, examples, is_narrow, values
        )

    def observe(self) -> None:
        """Takes them into the statistics."""
        scaling.observe(
            self.vocabulary.statistics, self.places, self.raw, self.count, self.examples
        )

    def is_centred(self, at: i64) -> bool:
        is_narrow = self.vocabulary.kept_fields <= NARROW_TABLE
        return scaling.is_centred(self.vocabulary.statistics, at, float(self.examples), is_narrow)

    def origins(self, tape: Tape) -> vec[i64]:
        """Returns the entry of the tape that each came from."""
        origins = vec[i64](capacity=self.count)
        for n in range(tape.size):
            if tape.marks[n] & _NOT_A_PLAIN_NUMBER == 0:
                origins = append(origins, n)
        return extend(origins, self._added[: self.count - self._plain])

    def units(self, field: i64) -> tuple[float, float]:
        """The centre and spread with which a row holds (value − centre) / spread, up to a clip."""
        if not self.scale:
            return 0.0, 1.0
        cells, at = self.vocabulary.statistics, place_of(field)
        centred = self.is_centred(at)
        return scaling.centre(cells, at, centred), scaling.spread(cells, at, centred) or 1.0

    def _has_slots_of(self, tape: Tape) -> bool:
        """Whether the last example had the very same names, and was all plain numbers."""
        if tape.edition != self._tape_edition or tape is not self._tape:
            return False
        return self.vocabulary.edition == self._vocabulary_edition

    def _take_values(self, tape: Tape) -> bool:
        """False if one is to be refused."""
        raw, numbers = self.raw, tape.numbers
        for n in range(self.count):
            raw[n] = value = numbers[n]
            if not abs(value) <= LARGEST:
                return False
        return True

    def _unusual_entry(self, tape: Tape, n: i64, value: float) -> i64:
        if not abs(value) <= LARGEST:
            refuse_number(to_text(tape.spell(n)[0]), value)
        entry = self.vocabulary.index.find(tape.codes[n])
        return self.vocabulary.add_number(tape, n) if slot_in(entry) < 0 else entry

    def _make_room(self, size: i64) -> None:
        self.raw = extend(self.raw, zero_floats(size))
        self.places = extend(self.places, zero_integers(size))
        self._added = extend(self._added, zero_integers(size))
        self.others = extend(self.others, zero_integers(size))
        self.row.reserve(len(self.raw))


def refuse_number(name: object, value: object) -> NoReturn:
    raise BadMessageError(
        "bad_feature", f"feature {quoted(name)} is {quoted(value)}, not a number within ±1e100"
    )
