# mypyc: compiled
"""Finds an example's fields quickly, by guessing first. A wrong guess costs only time."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.features.codes import INEXACT, code_of
from streamlin.features.fields import Field
from streamlin.features.index import ABSENT
from streamlin.features.lookups import Lookups
from streamlin.features.vocabulary import FITS_IN_CACHE, Vocabulary


@final
class FieldGuesses:
    """In a table, each position has the field that it had last time. In a wide stream it has
    not, so `prepare` looks all names up in short loops, where their cache misses overlap."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.guesses = vec[i64]()
        self.lookups = Lookups(vocabulary.field_index)
        self.is_wide = False
        self.touched: i64 = 0  # only so that the compiler keeps the loads

    def prepare(self, x: dict[object, object]) -> None:
        count: i64 = len(x)
        self.is_wide = self.vocabulary.kept_fields > FITS_IN_CACHE
        if not self.is_wide:
            while len(self.guesses) < count:
                self.guesses = append(self.guesses, ABSENT)
            return
        self.lookups.make_room(count)
        codes = self.lookups.codes
        place: i64 = 0
        for name in x:
            codes[place] = code_of(name)
            place += 1  # noqa: SIM113
        any_inexact = self.lookups.find(count)
        self.guesses = self.lookups.entries  # a vocabulary that is wide stays so
        self._touch_fields(count)
        if any_inexact:
            self.touched = self.vocabulary.touch_names(self.guesses, count)

    def field(self, position: i64, name: object) -> Field:
        guess = self.guesses[position]
        is_sure = self.is_wide and guess != ABSENT and self.lookups.codes[position] < INEXACT
        if is_sure or self.vocabulary.is_named(guess, name):
            return self.vocabulary.fields[guess]
        field = self.vocabulary.field(name)
        self.guesses[position] = field.index
        return field

    def _touch_fields(self, count: i64) -> None:
        """Their first cache line, then their others. ABSENT reads the last, which does no harm."""
        fields, guesses = self.vocabulary.fields, self.guesses
        touched: i64 = 0
        for position in range(count):
            touched += fields[guesses[position]].count
        for position in range(count):
            touched += fields[guesses[position]].slot
        self.touched = touched
