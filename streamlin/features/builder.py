# mypyc: compiled
"""Collects the features of one example into a row."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.errors import BadMessageError
from streamlin.features.categories import Categories
from streamlin.features.numbers import Numbers
from streamlin.features.vocabulary import Vocabulary
from streamlin.learn.row import Row


@final
class RowBuilder:
    def __init__(self, vocabulary: Vocabulary, limit: i64, scale: bool) -> None:
        self.vocabulary = vocabulary
        self.limit = limit
        self.row = row = Row()
        self.numbers = Numbers(vocabulary, row, scale)
        self.categories = Categories(vocabulary, row)
        self.stamps = vec[i64]()
        self.stamp: i64 = 0

    def start(self) -> None:
        self.vocabulary.forget()
        self.row.size = 0
        self.numbers.start()
        self.categories.count = 0
        self.stamp += 1

    def finish(self) -> None:
        self.check_size(self.row.size)
        if self.categories.count:
            self.categories.finish()

    def add_once(self, slot: i64, value: float) -> None:
        """Adds a feature unless this method has added it to this example already."""
        while len(self.stamps) <= slot:
            self.stamps = append(self.stamps, 0)
        if self.stamps[slot] != self.stamp:
            self.stamps[slot] = self.stamp
            self.row.add(slot, value)
            self.check_size(self.row.size)

    def check_size(self, features: i64) -> None:
        if features > self.limit:
            raise BadMessageError(
                "too_many_features", f"the example has over {self.limit} features (limits.features)"
            )
