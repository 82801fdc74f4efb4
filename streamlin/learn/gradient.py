# mypyc: compiled
"""Online gradient descent on any loss ℓ, by any optimizer. For the features in the row:

    d = clip(ℓ′(w·x + b, y) · example weight)        gᵢ = d·xᵢ + l2·wᵢ

L1 then pulls each of those weights towards 0 by all the penalty that it has yet to pay, and
never across: Tsuruoka, Tsujii and Ananiadou (2009), "Stochastic gradient descent training for
L1-regularized log-linear models with cumulative penalty".
"""

from typing import final

from mypy_extensions import i64

from streamlin.learn.arrays import State
from streamlin.learn.learner import LARGEST, Learner, clamp
from streamlin.learn.losses import Loss
from streamlin.learn.optimizers.optimizer import Optimizer
from streamlin.learn.row import Row
from streamlin.learn.table import Table


@final
class GradientLearner(Learner):
    def __init__(
        self,
        loss: Loss,
        optimizer: Optimizer,
        bias_optimizer: Optimizer,
        *,
        l1: float = 0.0,
        l2: float = 0.0,
        clip: float = 1e12,
        bias: float = 0.0,
    ) -> None:
        columns = ["weight", *optimizer.columns]
        if l1 > 0.0:
            columns.append("l1_paid")
        super().__init__(dict.fromkeys(columns, 0.0))
        self.loss = loss
        self.optimizer = optimizer
        self.l1 = l1
        self.l2 = l2
        self.clip = min(clip, LARGEST)
        self.steps = 0.0
        self.l1_owed = 0.0
        # The bias is the unpenalised weight of a feature that is always 1.
        self.bias = bias
        self.bias_optimizer = bias_optimizer
        self.bias_table = Table(dict.fromkeys(["weight", *bias_optimizer.columns], 0.0))
        self.bias_table.reserve(1)
        self.bias_row = Row()
        self.bias_row.add(0, 1.0)
        self.bias_row.plain = 1

    def fit(self, row: Row, score: float, y: float, weight: float) -> bool:
        slope = clamp(self.loss.slope(score, y) * weight, self.clip)
        self._step(row, slope, self.l2)
        self.steps += 1.0
        if self.l1 > 0.0:
            self.l1_owed += self.l1 * self.optimizer.schedule.at(self.steps)
            self._pay_l1(row)
        return slope != 0.0

    def can_correct(self) -> bool:
        return self.loss.label_gap() != 0.0

    def refit(self, row: Row, old: float, new: float, weight: float) -> None:
        self._step(row, clamp(self.loss.label_gap() * (old - new) * weight, self.clip), 0.0)

    def fit_part(self, part: Row, score: float, y: float, weight: float) -> None:
        slope = clamp(self.loss.slope(score, y) * weight, self.clip)
        self.optimizer.step(self.table, part, slope, self.l2, self.steps)
        if self.l1 > 0.0:
            self._pay_l1(part)

    def mean(self, score: float) -> float:
        return self.loss.mean(score)

    def _step(self, row: Row, slope: float, l2: float) -> None:
        self.bias_table.cells[0] = self.bias
        self.bias_optimizer.step(self.bias_table, self.bias_row, slope, 0.0, self.steps)
        self.bias = self.bias_table.cells[0]
        self.optimizer.step(self.table, row, slope, l2, self.steps)

    def _pay_l1(self, row: Row) -> None:
        cells, stride, owed = self.table.cells, self.table.stride, self.l1_owed
        for i in range(row.plain):
            at = row.slots[i] * stride
            weight, paid = cells[at], cells[at + stride - 1]
            if weight > 0.0:
                cells[at] = max(0.0, weight - (owed + paid))
            elif weight < 0.0:
                cells[at] = min(0.0, weight + (owed - paid))
            cells[at + stride - 1] = paid + (cells[at] - weight)

    def save(self, slots: i64) -> State:
        state = super().save(slots)
        state["bias_columns"] = self.bias_table.save(1)
        state["steps"] = self.steps
        state["l1_owed"] = self.l1_owed if self.l1 > 0.0 else 0.0
        return state

    def load(self, state: State) -> None:
        super().load(state)
        self.bias_table.load(state["bias_columns"])
        self.steps = state["steps"]
        self.l1_owed = state["l1_owed"]
