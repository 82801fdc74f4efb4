# mypyc: compiled
"""What every optimizer offers, and the schedule of its learning rate."""

import math

from streamlin.learn.row import Row
from streamlin.learn.table import Table


class Schedule:
    """η(t) = rate / (offset + t)^power, where t counts examples from 0. Power 0 is constant."""

    def __init__(self, rate: float, power: float = 0.0, offset: float = 1.0) -> None:
        self.rate = rate
        self.power = power
        self.offset = offset

    def at(self, t: float) -> float:
        if self.power == 0.0:
            return self.rate
        return self.rate * math.pow(self.offset + t, -self.power)


class Optimizer:
    """A rule that moves weights against their gradients. Its state lives in the caller's table."""

    def __init__(self, schedule: Schedule, columns: list[str]) -> None:
        """`columns` follow `weight` in the table, and start at 0."""
        self.schedule = schedule
        self.columns = columns

    def step(self, table: Table, row: Row, slope: float, l2: float, t: float) -> None:
        """Moves the row's weights, whose gradients are gᵢ = slope·xᵢ + l2·wᵢ."""
        raise NotImplementedError

    def for_bias(self) -> Optimizer:
        """The same rule without any penalty."""
        return self
