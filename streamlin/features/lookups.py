# mypyc: compiled
"""Many look-ups in an `Index` at once.

A processor overlaps only the cache misses that lie within a few hundred instructions. So each
step has a short loop of its own, which on a large vocabulary is several times faster.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from streamlin.features.codes import INEXACT
from streamlin.features.index import Index

_USUAL_ROOM: Final = 128


@final
class Lookups:
    """After `make_room`, set the first `count` of `codes` and any `owners` but 0; then `find`."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.codes = vec[u64]()
        self.owners = vec[u64]()
        self.entries = vec[i64]()
        self.touched: u64 = 0  # only so that the compiler keeps the loads

    def make_room(self, count: i64) -> None:
        """It may clear all three. The room that a huge example took is given back."""
        if not count <= len(self.codes) <= 4 * count + 8 * _USUAL_ROOM:
            room = 2 * count + _USUAL_ROOM
            self.codes, self.owners = vec[u64]([0] * room), vec[u64]([0] * room)
            self.entries = vec[i64]([0] * room)

    def find(self, count: i64) -> bool:
        """Each of `entries` becomes the first with that code and owner, or ABSENT.

        True if any code is inexact, so that texts have yet to be compared.
        """
        index, cells = self.index, self.index.cells
        codes, owners, entries = self.codes, self.owners, self.entries
        marks: u64 = 0
        for n in range(count):
            code = codes[n]
            marks |= code
            entries[n] = index.home(code, owners[n])
        touched: u64 = 0
        for n in range(count):
            touched ^= cells[entries[n]]
        self.touched = touched
        for n in range(count):
            entries[n] = index.find_from(entries[n], codes[n], owners[n], 0)
        return marks >= INEXACT
