# mypyc: compiled
"""A table's known fields are read in the vocabulary's order, however a message has them.

So an example gives the same bits whether it comes as a dict or as `Columns`.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.features.fields import Field

# A stream with no more fields than this is a table.
NARROW_TABLE: Final = 128
# Up to this many, so is an example that has a quarter of them.
WIDEST_TABLE: Final = 1024


def is_table(present: i64, fields: i64) -> bool:
    return fields <= NARROW_TABLE or fields <= min(4 * present, WIDEST_TABLE)


@final
class Columns:
    """An example with its names looked up: `fields[i]` has `values[places[i]]`, unless None."""

    def __init__(self, fields: list[Field], places: list[int]) -> None:
        self.fields = vec[Field](fields)
        self.places = vec[i64](places)
        self.values: tuple[object, ...] = ()

    def count_present(self, enough: i64) -> i64:
        present: i64 = 0
        for place in self.places:
            present += i64(self.values[place] is not None)
            if present == enough:
                break
        return present


@final
class HeldValues:
    """The scalars of a dict's known fields, until all are in and their order can be chosen."""

    def __init__(self) -> None:
        self.values: list[object] = []  # by field
        self.order = vec[i64]()  # the fields, as they came
        self.count: i64 = 0
        self.fields: i64 = 0

    def start(self, fields: i64) -> None:
        for n in range(self.count):
            self.values[self.order[n]] = None
        self.count = 0
        self.fields = 0
        if fields <= WIDEST_TABLE:
            self.fields = fields
            while len(self.values) < fields:
                self.values.append(None)
                self.order = append(self.order, 0)

    def hold(self, field: i64, value: object) -> bool:
        """False for a new field, and for a second value, as when both `a.b` and `a` have a `b`."""
        if not 0 <= field < self.fields or self.values[field] is not None:
            return False
        self.values[field] = value
        self.order[self.count] = field
        self.count += 1
        return True

    def arrange(self) -> None:
        if is_table(self.count, self.fields):
            order = self.order
            n: i64 = 0
            for field in range(self.fields):
                if self.values[field] is not None:
                    order[n] = field
                    n += 1
