# mypyc: compiled
"""An example in, a sparse row out."""

from typing import final

from streamlin.features.bins import add_band, add_knots, add_presence
from streamlin.features.crosses import Crosses
from streamlin.features.fourier import Fourier
from streamlin.features.reader import Reader
from streamlin.learn.arrays import State


@final
class Encoder:
    def __init__(
        self, reader: Reader, crosses: Crosses, fourier: Fourier | None, bins: bool
    ) -> None:
        self.reader = reader
        self.builder = reader.builder
        self.vocabulary = reader.vocabulary
        self.row = reader.builder.row
        self.numbers = reader.builder.numbers
        self.crosses = crosses
        self.fourier = fourier
        self.bins = bins

    def encode(self, x: object) -> None:
        """Fills `row`, or raises BadMessageError. Nothing lasts unless `learn` follows."""
        self.builder.start()
        self.reader.read(x)
        if self.reader.crossed:
            self.crosses.add_to(self.builder, self.reader.cross_masks)
        if self.fourier is not None:
            self.fourier.add_to(self.builder)
        if self.numbers.any_gaps and self.numbers.scale:
            self._add_presences()
        self.row.plain = self.row.size
        if self.numbers.any_centred and self.bins:
            self._add_bins()

    def learn(self) -> None:
        """Keeps the names of the last example, and takes its numbers into the statistics."""
        self.vocabulary.keep()
        if self.numbers.scale or self.bins:
            self.numbers.observe()

    def save(self) -> State:
        return {"examples": self.numbers.examples, "vocabulary": self.vocabulary.save()}

    def load(self, state: State) -> None:
        self.numbers.examples = state["examples"]
        self.vocabulary.load(state["vocabulary"])

    def _add_presences(self) -> None:
        numbers = self.numbers
        for n in range(numbers.count):
            field = numbers.entries[n].field
            if field.count < numbers.examples and numbers.is_centred(field):
                add_presence(self.row, self.vocabulary, field)

    def _add_bins(self) -> None:
        row, vocabulary, numbers = self.row, self.vocabulary, self.numbers
        for n in range(numbers.count):
            number = numbers.entries[n]
            field, value = number.field, number.raw
            if field.variance > 0.0 and numbers.is_centred(field):
                z_score = row.values[number.place] if numbers.scale else field.scale(value, True)
                add_knots(row, vocabulary, field, z_score)
                add_band(row, vocabulary, field, value)
