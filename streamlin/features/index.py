# mypyc: compiled
"""The hash table behind the vocabulary.

With many names, a `dict` look-up is a chain of four cache misses, one after another. Here a short
name is in the table itself, and `Lookups` overlaps the misses of a whole example.
"""

import secrets
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

ABSENT: Final = -1
ALL_BITS: Final[u64] = 0xFFFFFFFFFFFFFFFF  # only compiled code wraps by itself
_ENTRY_BITS: Final[u64] = 0xFFFFFFFF
_GOLDEN: Final[u64] = 0x9E3779B97F4A7C15
# A table up to this size is kept emptier, as a second probe costs more than its memory does.
_SMALL: Final = 1 << 14


@final
class Index:
    """Finds an entry by its code and its owner. Several entries may have the same two."""

    def __init__(self) -> None:
        # Secret, so that nobody can send names that all collide. No stored state depends on it.
        self.multiplier: u64 = secrets.randbits(64) | 1
        self.entries: i64 = 0
        # Pairs, probed linearly: the code, then owner << 32 | entry + 1, or 0 for a free place.
        # They begin at 1, where none lies across two cache lines.
        self.cells = vec[u64]([0] * 65)
        self.mask: i64 = 63

    def find(self, code: u64, owner: u64, skip: i64) -> i64:
        """The entry that follows `skip` others with this code and owner."""
        return self.find_from(self.home(code, owner), code, owner, skip)

    def find_from(self, place: i64, code: u64, owner: u64, skip: i64) -> i64:
        while rest := self.cells[place + 1]:
            if self.cells[place] == code and rest >> 32 == owner:
                if skip == 0:
                    return i64(rest & _ENTRY_BITS) - 1
                skip -= 1
            place = (place + 2) & self.mask
        return ABSENT

    def add(self, code: u64, owner: u64, entry: i64) -> None:
        self.entries += 1
        places = self.mask >> 1
        if 2 * self.entries > places or 8 * self.entries > places < _SMALL:
            old = self.cells
            self.mask = 2 * self.mask + 1
            self.cells = vec[u64]([0] * (self.mask + 2))
            for place in range(1, len(old), 2):
                if old[place + 1]:
                    self._put(old[place], old[place + 1])
        self._put(code, owner << 32 | u64(entry + 1))

    def remove(self, code: u64, owner: u64, entry: i64) -> None:
        self.entries -= 1
        place = self.home(code, owner)
        while self.cells[place + 1] != owner << 32 | u64(entry + 1):
            place = (place + 2) & self.mask
        self.cells[place + 1] = 0
        # What follows may have probed past the hole, so it is placed again.
        place = (place + 2) & self.mask
        while rest := self.cells[place + 1]:
            self.cells[place + 1] = 0
            self._put(self.cells[place], rest)
            place = (place + 2) & self.mask

    def _put(self, code: u64, rest: u64) -> None:
        place = self.home(code, rest >> 32)
        while self.cells[place + 1]:
            place = (place + 2) & self.mask
        self.cells[place] = code
        self.cells[place + 1] = rest

    def home(self, code: u64, owner: u64) -> i64:
        """The place at which the search for them begins."""
        mixed = (code * self.multiplier + owner) & ALL_BITS
        mixed = (mixed ^ mixed >> 32) * _GOLDEN & ALL_BITS
        return i64(mixed >> 32) & self.mask | 1
