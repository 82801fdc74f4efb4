# mypyc: compiled
"""The numbers of one example: scaled into the row, and kept raw for their fields' statistics."""

from typing import Final, NoReturn, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamlin.errors import BadMessageError, quoted
from streamlin.features.columns import NARROW_TABLE
from streamlin.features.fields import Field
from streamlin.features.index import ABSENT
from streamlin.features.vocabulary import Vocabulary
from streamlin.learn.row import Row

# Squares and sums of squares of anything smaller stay finite.
LARGEST: Final = 1e100
EXACT: Final = 1 << 53  # a smaller integer converts without any chance of overflow


@final
@mypyc_attr(acyclic=True)
class Number:
    def __init__(self, field: Field) -> None:
        self.field = field
        self.raw = 0.0
        self.place: i64 = 0  # in the row


@final
class Numbers:
    """The first `count` of `entries` are this example's; they are reused for the next."""

    def __init__(self, vocabulary: Vocabulary, row: Row, scale: bool) -> None:
        self.vocabulary = vocabulary
        self.row = row
        self.scale = scale
        self.examples: i64 = 0  # that were observed
        self.entries = vec[Number]()
        self.count: i64 = 0
        # Whether any is centred, and whether any such has been missing from an example.
        self.any_centred = False
        self.any_gaps = False

    def start(self) -> None:
        self.count = 0
        self.any_centred = self.any_gaps = False

    def add(self, field: Field, value: float) -> None:
        if not abs(value) <= LARGEST:
            refuse_number(field.name, value)
        if field.slot == ABSENT:
            field = self.vocabulary.number_field(field)
        count = self.count
        if count == len(self.entries):
            self.entries = append(self.entries, Number(field))
        number = self.entries[count]
        number.field, number.raw, number.place = field, value, self.row.size
        self.count = count + 1
        centred = self.is_centred(field)
        if centred:
            self.any_centred = True
            if field.count < self.examples:
                self.any_gaps = True
        self.row.add(field.slot, field.scale(value, centred) if self.scale else value)

    def observe(self) -> None:
        """Takes them into the statistics."""
        self.examples += 1
        entries = self.entries
        for n in range(self.count):
            number = entries[n]
            number.field.observe(number.raw)

    def is_centred(self, field: Field) -> bool:
        """True for a column of a table; false for a sparse feature, where absent means zero."""
        if field.count >= self.examples:
            return True
        common = 10 * field.count >= 9 * self.examples
        return (common or self.vocabulary.kept_fields <= NARROW_TABLE) and field.variance > 0.0

    def units(self, field: Field) -> tuple[float, float]:
        """The centre and spread with which a row holds (value − centre) / spread, up to a clip."""
        if not self.scale:
            return 0.0, 1.0
        centred = self.is_centred(field)
        return field.centre(centred), field.spread(centred) or 1.0


def refuse_number(name: object, value: object) -> NoReturn:
    raise BadMessageError(
        "bad_feature", f"feature {quoted(name)} is {quoted(value)}, not a number within ±1e100"
    )
