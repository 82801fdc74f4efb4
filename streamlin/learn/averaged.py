# mypyc: compiled
"""Predicts with the mean of every w that another learner has held:

    w̄ = (w₁ + … + w_T) / T

A weight changes only when its slot is in the row, so each slot keeps its sum up to its last
change and the time of that change. An example then costs time in its row, not in the model.

Freund and Schapire (1999), "Large margin classification using the perceptron algorithm".
"""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from streamlin.learn.arrays import State
from streamlin.learn.learner import Learner, finite_score
from streamlin.learn.row import Row


@final
class Averaged(Learner):
    def __init__(self, inner: Learner, start: i64 = 0) -> None:
        """The first `start` examples are left out of the mean."""
        super().__init__({"weight_sum": 0.0, "summed_until": 0.0})
        self.inner = inner
        self.start = start
        self.skipped: i64 = 0
        self.terms = 0.0
        self.bias_sum = 0.0

    def reserve(self, slots: i64) -> None:
        self.table.reserve(slots)
        self.inner.reserve(slots)

    def keep_only(self, slots: vec[i64]) -> None:
        self.table.keep_only(slots)
        self.inner.keep_only(slots)

    def slot_bytes(self) -> i64:
        return 8 * self.table.stride + self.inner.slot_bytes()

    def score(self, row: Row) -> float:
        terms = self.terms
        if terms == 0.0:
            return self.inner.score(row)
        sums = self.table.cells
        cells, stride = self.inner.table.cells, self.inner.table.stride
        slots, values = row.slots, row.values
        total = self.bias_sum
        for i in range(row.plain):
            slot = slots[i]
            since = terms - sums[2 * slot + 1]
            total += (sums[2 * slot] + since * cells[slot * stride]) * values[i]
        return finite_score(total / terms)

    def fit(self, row: Row, score: float, y: float, weight: float) -> bool:
        inner = self.inner
        if self.skipped < self.start and self.terms == 0.0:
            self.skipped += 1
            return inner.fit(row, score, y, weight)
        self._sum_until_now(row)
        updated = inner.fit(row, inner.score(row), y, weight)
        self.terms += 1.0
        self.bias_sum += inner.bias
        return updated

    def can_correct(self) -> bool:
        return self.inner.can_correct()

    def refit(self, row: Row, old: float, new: float, weight: float) -> None:
        self._sum_until_now(row)
        self.inner.refit(row, old, new, weight)

    def fit_part(self, part: Row, score: float, y: float, weight: float) -> None:
        self._sum_until_now(part)
        self.inner.fit_part(part, score, y, weight)

    def forget(self, slots: vec[i64]) -> None:
        self.table.clear(slots)
        self.inner.forget(slots)

    def mean(self, score: float) -> float:
        return self.inner.mean(score)

    def _sum_until_now(self, row: Row) -> None:
        sums = self.table.cells
        cells, stride = self.inner.table.cells, self.inner.table.stride
        for i in range(row.plain):
            slot = row.slots[i]
            sums[2 * slot] += (self.terms - sums[2 * slot + 1]) * cells[slot * stride]
            sums[2 * slot + 1] = self.terms

    def start_at(self, slot: i64, weight: float) -> None:
        self.inner.start_at(slot, weight)

    def weight(self, slot: i64) -> float:
        latest = self.inner.weight(slot)
        if self.terms == 0.0:
            return latest
        sums = self.table.cells
        return (sums[2 * slot] + (self.terms - sums[2 * slot + 1]) * latest) / self.terms

    def intercept(self) -> float:
        return self.bias_sum / self.terms if self.terms > 0.0 else self.inner.bias

    def save(self, slots: i64) -> State:
        state = self.inner.save(slots)
        state["average"] = {
            "columns": self.table.save(slots),
            "skipped": self.skipped,
            "terms": self.terms,
            "bias_sum": self.bias_sum,
        }
        return state

    def load(self, state: State) -> None:
        self.inner.load(state)
        self.table.reserve(len(self.inner.table.cells) // self.inner.table.stride)
        if "average" in state:
            average = state["average"]
            self.table.load(average["columns"])
            self.skipped = average["skipped"]
            self.terms = average["terms"]
            self.bias_sum = average["bias_sum"]
