# mypyc: compiled
"""A learner's numbers for each slot, kept side by side so that one cache line serves a feature."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.learn.arrays import State, pack_floats, unpack_floats
from streamlin.learn.row import Row

# With more cells than this, a row's weights are seldom in the processor's cache.
_CELLS_IN_CACHE: Final = 1 << 18


@final
class Table:
    """Column c of slot s is `cells[s * stride + c]`. Growth moves `cells`: keep no alias of it."""

    def __init__(self, initial: dict[str, float]) -> None:
        self.names = list(initial)
        self.initial = vec[float](initial.values())
        self.stride: i64 = len(initial)
        self.cells = vec[float]()
        self.touched = 0.0  # only so that the compiler keeps the loads of `touch`

    def reserve(self, slots: i64) -> None:
        while len(self.cells) < slots * self.stride:
            for value in self.initial:
                self.cells = append(self.cells, value)

    def touch(self, row: Row) -> None:
        """Loads the row's cells into the cache, as `Index.touch` does. They may span two lines."""
        if len(self.cells) > _CELLS_IN_CACHE:
            cells, stride, slots, touched = self.cells, self.stride, row.slots, 0.0
            for i in range(row.plain):
                at = slots[i] * stride
                touched += cells[at] * cells[at + stride - 1]
            self.touched = touched

    def clear(self, slots: vec[i64]) -> None:
        """Gives these slots their initial values again."""
        for slot in slots:
            for offset in range(self.stride):
                self.cells[slot * self.stride + offset] = self.initial[offset]

    def keep_only(self, slots: vec[i64]) -> None:
        """Renumbers these slots, which ascend, from 0, and frees all others."""
        if len(slots):
            self.reserve(slots[-1] + 1)
        cells, stride = self.cells, self.stride
        for slot in range(len(slots)):
            for offset in range(stride):
                cells[slot * stride + offset] = cells[slots[slot] * stride + offset]
        self.cells = cells[: len(slots) * stride]

    def column(self, name: str, slots: i64) -> vec[float]:
        self.reserve(slots)
        offset: i64 = self.names.index(name)
        cells = self.cells
        column = vec[float]([0.0] * slots)
        for slot in range(slots):
            column[slot] = cells[slot * self.stride + offset]
        return column

    def save(self, slots: i64) -> State:
        return {name: pack_floats(self.column(name, slots)) for name in self.names}

    def load(self, state: State) -> None:
        """Takes the columns that it has by name, so weights outlive a change of optimizer."""
        for offset in range(self.stride):
            if self.names[offset] in state:
                column = unpack_floats(state[self.names[offset]])
                self.reserve(len(column))
                for slot in range(len(column)):
                    self.cells[slot * self.stride + offset] = column[slot]
