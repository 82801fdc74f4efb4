# mypyc: compiled
"""Products of features: interactions and polynomials."""

from typing import final

from mypy_extensions import i64

from streamlin.features.builder import RowBuilder
from streamlin.features.numbers import LARGEST, refuse_number
from streamlin.features.vocabulary import CROSS
from streamlin.learn.row import Row


@final
class Crosses:
    """Each cross multiplies one feature from each of its fields; `*` is every other field."""

    def __init__(self, crosses: list[list[str]]) -> None:
        self.patterns = sorted({pattern for cross in crosses for pattern in cross})
        # For each factor, the bit that a field must have and the bits that it must not.
        self.terms: list[list[tuple[int, int]]] = []
        for cross in crosses:
            bits = [1 << self.patterns.index(pattern) for pattern in cross]
            named = sum({bits[i] for i in range(len(cross)) if cross[i] != "*"})
            self.terms.append(
                [(bits[i], named if cross[i] == "*" else 0) for i in range(len(cross))]
            )

    def add_to(self, builder: RowBuilder, masks: Row) -> None:
        for term in self.terms:
            choices: list[list[int]] = []
            products = 1
            for wanted, unwanted in term:
                places = _places(masks, wanted, unwanted)
                choices.append(places)
                products *= len(places)
            # Up to 4! orders give one product; beyond that, refuse before doing the work.
            builder.check_size(min(products // 24, builder.limit + 1))
            if products:
                _multiply(builder, choices, [], 1.0)


def _places(masks: Row, wanted: i64, unwanted: i64) -> list[int]:
    return [
        i for i in range(masks.size) if masks.slots[i] & wanted and not masks.slots[i] & unwanted
    ]


def _multiply(
    builder: RowBuilder, choices: list[list[int]], slots: list[int], value: float
) -> None:
    if not abs(value) <= LARGEST:
        refuse_number("a cross", value)
    row = builder.row
    if len(slots) < len(choices):
        for place in choices[len(slots)]:
            slots.append(row.slots[place])
            _multiply(builder, choices, slots, value * row.values[place])
            slots.pop()
        return
    # Sorted, so that a·b and b·a are one feature.
    product: i64 = -1
    for slot in sorted(slots):
        product = slot if product < 0 else builder.vocabulary.derived(CROSS, product, slot)
    builder.add_once(product, value)
