# mypyc: compiled
"""The categories of one example. Their slots are found together, so that cache misses overlap."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr, u64

from streamlin.features.codes import INEXACT
from streamlin.features.fields import Field
from streamlin.features.index import ABSENT
from streamlin.features.lookups import Lookups
from streamlin.features.vocabulary import CATEGORY, FITS_IN_CACHE, Vocabulary, owner_of
from streamlin.learn.row import Row


@final
@mypyc_attr(acyclic=True)
class Category:
    def __init__(self, field: Field) -> None:
        self.field = field
        self.text = ""
        self.code: u64 = 0
        self.place: i64 = 0  # in the row


@final
class Categories:
    """The first `count` of `pending` await their slots; they are reused for the next example."""

    def __init__(self, vocabulary: Vocabulary, row: Row) -> None:
        self.vocabulary = vocabulary
        self.row = row
        self.pending = vec[Category]()
        self.count: i64 = 0
        self.lookups = Lookups(vocabulary.slot_index)
        self.touched: i64 = 0  # only so that the compiler keeps the loads

    def add(self, field: Field, text: str, code: u64) -> None:
        vocabulary = self.vocabulary
        slot: i64 = ABSENT
        if vocabulary.size <= FITS_IN_CACHE:
            slot = vocabulary.find_token(field, CATEGORY, text, code)
        if slot == ABSENT:
            if self.count == len(self.pending):
                self.pending = append(self.pending, Category(field))
            category = self.pending[self.count]
            category.field, category.text, category.code = field, text, code
            category.place = self.row.size
            self.count += 1
        self.row.add(slot, 1.0)

    def finish(self) -> None:
        vocabulary, pending, count = self.vocabulary, self.pending, self.count
        self.lookups.make_room(count)
        codes, owners, found = self.lookups.codes, self.lookups.owners, self.lookups.entries
        for n in range(count):
            category = pending[n]
            codes[n], owners[n] = category.code, owner_of(category.field.index, CATEGORY)
        any_inexact = self.lookups.find(count)
        if any_inexact:
            for n in range(count):
                if found[n] != ABSENT:
                    self.touched += len(vocabulary.tokens[found[n]])
        slots = self.row.slots
        for n in range(count):
            category, slot = pending[n], found[n]
            if slot == ABSENT or (
                category.code >= INEXACT and vocabulary.tokens[slot] != category.text
            ):
                slot = vocabulary.token(category.field, CATEGORY, category.text, category.code)
            slots[category.place] = slot
