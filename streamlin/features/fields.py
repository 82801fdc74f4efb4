# mypyc: compiled
"""A field of the examples, and the settings that apply to it by name."""

import re
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr, u8

from streamlin.features.index import ABSENT
from streamlin.features.scaling import Moments

# How a field's values are read.
AUTO: Final = 0
NUMERIC: Final = 1
CATEGORICAL: Final = 2
TEXT: Final = 3
IGNORED: Final = 4


@final
@mypyc_attr(acyclic=True)
class Bins:
    """The slots of a field's bins by their codes, as far as they have been looked up."""

    def __init__(self) -> None:
        self.slots = vec[i64]()


@final
@mypyc_attr(acyclic=True)
class Field(Moments):
    """The statistics live in the field itself, which saves a cache miss on sparse data."""

    def __init__(self, name: object) -> None:
        super().__init__()
        self.slot: i64 = ABSENT  # of its number
        self.reading: u8 = AUTO
        self.hashed = False
        self.takes_numbers = True  # as they are, and not as categories
        self.cross_mask: i64 = 0
        self.index: i64 = ABSENT  # stays so if the vocabulary had no room for it
        self.name = name
        self.bins: Bins | None = None


@final
class FieldRules:
    def __init__(self, patterns: dict[str, list[str]], crossed: list[str]) -> None:
        """`patterns` has the field lists of the settings; `crossed[i]` sets bit i of a mask."""
        self.readings = [
            (reading, name_matcher(patterns[key]))
            for key, reading in (
                ("ignore", IGNORED),
                ("numeric", NUMERIC),
                ("text", TEXT),
                ("categorical", CATEGORICAL),
            )
            if patterns.get(key)
        ]
        self.hashed = name_matcher(patterns["hashed"]) if patterns.get("hashed") else None
        self.crossed = [name_matcher([pattern]) for pattern in crossed]

    def new_field(self, name: object) -> Field:
        field = Field(name)
        for reading, matcher in self.readings:
            if matcher.fullmatch(str(name)):
                field.reading = reading
                break
        field.hashed = self.hashed is not None and self.hashed.fullmatch(str(name)) is not None
        field.takes_numbers = field.reading == NUMERIC or (
            field.reading == AUTO and not field.hashed
        )
        for bit, matcher in enumerate(self.crossed):
            if matcher.fullmatch(str(name)):
                field.cross_mask |= 1 << bit
        return field


def name_matcher(patterns: list[str]) -> re.Pattern[str]:
    """A pattern also covers all that is nested under the fields that it names."""
    either = "|".join([re.escape(pattern).replace(r"\*", ".*") for pattern in patterns])
    return re.compile(rf"(?:{either})(?:\..*)?", re.DOTALL)
