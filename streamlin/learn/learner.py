# mypyc: compiled
"""What every linear learner offers."""

import math
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from streamlin.learn.arrays import State
from streamlin.learn.row import Row
from streamlin.learn.table import Table

# Weights and gradients saturate here, so that even their squares can be summed for ever.
LARGEST: Final = 1e120
LARGEST_SCORE: Final = 1e250


class Learner:
    """A linear model w·x + b over slots, which learns one row at a time."""

    def __init__(self, columns: dict[str, float]) -> None:
        """`columns` gives each per-slot number its initial value; the first is `weight`."""
        self.table = Table(columns)
        self.bias = 0.0

    def reserve(self, slots: i64) -> None:
        """Called before any row mentions a slot below `slots`."""
        self.table.reserve(slots)

    def keep_only(self, slots: vec[i64]) -> None:
        """Renumbers these slots, which ascend, from 0, and forgets all others."""
        self.table.keep_only(slots)

    def slot_bytes(self) -> i64:
        """The memory that each slot takes."""
        return 8 * self.table.stride

    def score(self, row: Row) -> float:
        """w·x + b. It leaves what `save` returns unchanged."""
        cells, stride = self.table.cells, self.table.stride
        slots, values = row.slots, row.values
        total = 0.0
        for i in range(row.plain):
            total += cells[slots[i] * stride] * values[i]
        return finite_score(total + self.bias)

    def learn(self, row: Row, score: float, positive: bool, weight: float) -> bool:
        """Learns the class of the row that was scored last; true if that was an update."""
        return self.fit(row, score, 1.0 if positive else -1.0, weight)

    def fit(self, row: Row, score: float, y: float, weight: float) -> bool:
        """As `learn`, for a target that is a number. A class is the number 1 or −1."""
        raise NotImplementedError

    def can_correct(self) -> bool:
        """True if its gradients for the two labels differ by a multiple of x, whatever w is."""
        return False

    def correct(self, row: Row, positive: bool, weight: float) -> None:
        """For the row that was scored last, which it once learned with the other label."""
        y = 1.0 if positive else -1.0
        self.refit(row, -y, y, weight)

    def refit(self, row: Row, old: float, new: float, weight: float) -> None:
        """As `correct`, for a target that is a number."""
        raise NotImplementedError

    def fit_part(self, part: Row, score: float, y: float, weight: float) -> None:
        """As `fit`, but moves only the weights of these entries. It needs `can_correct`."""
        raise NotImplementedError

    def forget(self, slots: vec[i64]) -> None:
        """Makes it as if no row had mentioned these slots."""
        self.table.clear(slots)

    def mean(self, score: float) -> float:
        """The number that a regressor predicts for this score."""
        return score

    def shift(self, row: Row, step: float) -> None:
        """w ← w + step·x."""
        cells, stride = self.table.cells, self.table.stride
        slots, values = row.slots, row.values
        for i in range(row.plain):
            at = slots[i] * stride
            cells[at] = clamp(cells[at] + step * values[i], LARGEST)

    def start_at(self, slot: i64, weight: float) -> None:
        """Sets the weight of a slot that no learned row has mentioned."""
        self.table.cells[slot * self.table.stride] = weight

    def weight(self, slot: i64) -> float:
        """One entry of w."""
        return self.table.cells[slot * self.table.stride]

    def weights(self, slots: i64) -> vec[float]:
        """All of w."""
        self.reserve(slots)
        weights = vec[float]([0.0] * slots)
        for slot in range(slots):
            weights[slot] = self.weight(slot)
        return weights

    def intercept(self) -> float:
        """b."""
        return self.bias

    def other_parts(self) -> dict[str, float]:
        """What the last score held beside w·x + b, by name."""
        return {}

    def save(self, slots: i64) -> State:
        return {"columns": self.table.save(slots), "bias": self.bias}

    def load(self, state: State) -> None:
        """Takes what applies from a learner of this type, whatever its parameters were."""
        self.table.load(state["columns"])
        self.bias = state["bias"]


def clamp(value: float, limit: float) -> float:
    if value > limit:
        return limit
    if value < -limit:
        return -limit
    return value


def finite_score(score: float) -> float:
    """A sum that overflowed both ways says nothing, so it scores 0."""
    return 0.0 if math.isnan(score) else clamp(score, LARGEST_SCORE)


def sigmoid(score: float) -> float:
    """Exactly 0 and 1 beyond ±30, as in River."""
    if score < -30.0:
        return 0.0
    if score > 30.0:
        return 1.0
    return 1.0 / (1.0 + math.exp(-score))


def logit(probability: float) -> float:
    """The log odds. Those of a certainty are ±30, where `sigmoid` saturates."""
    if probability <= 0.0 or probability >= 1.0:
        return math.copysign(30.0, probability - 0.5)
    return math.log(probability / (1.0 - probability))
