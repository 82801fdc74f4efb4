# mypyc: compiled
"""Finds the features that come in bursts, such as a weekday or the id of a short campaign.

An example is learned provisionally as a negative, and its positive corrects that much later. For a
feature that is always about, the two kinds of step arrive together and balance. One that comes in
bursts gets all of a burst's negatives first and its positives afterwards, so it swings far both
ways, and the other weights run off to make up for it. Such a feature therefore takes no part in
either step. It is learned at the deadline, where both classes come at once.

Time is cut into *periods*, and a feature bursts when it far exceeds its usual share of a period.
"""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.learn.arrays import State
from streamlin.learn.row import Row
from streamlin.learn.table import Table

_PERIODS_A_TIMEOUT: Final = 60
# What is usual is a mean over about twelve periods.
_FADING: Final = 11.0 / 12.0
# A burst is this many times the usual count, and a few more, which chance would not give.
_SURGE: Final = 3.0
_FEW: Final = 20.0
# By so many periods after a burst, most of its positives have come.
_PERIODS_HELD: Final = 15.0
# A feature that bursts within its first few periods has learned from nothing but bursts.
_YOUTH: Final = 3.0

# A slot's columns.
_LAST_PERIOD: Final = 0
_COUNT: Final = 1  # in that period
_USUAL: Final = 2  # the faded counts of those before it
_HELD_UNTIL: Final = 3
_YOUTH_LEFT: Final = 4  # periods in which it may yet be seen
_STRIDE: Final = 5


@final
class Bursts:
    """It does nothing, and takes no memory, until `reach` announces a provisional lesson."""

    def __init__(self) -> None:
        self.table = Table(dict.fromkeys(["period", "count", "usual", "held", "youth"], 0.0))
        self.period = 0.0
        self.any_found = False
        self._began_at: i64 = 0
        # Lessons in this period and in the last, and the faded counts of all before this one.
        self._lessons = self._last_lessons = self._usual_lessons = 0.0
        self._part = Row()

    def reach(self, time: i64, timeout: i64) -> None:
        """Takes the time of the next provisional lesson, and how long its example waits."""
        if self.period and 0 <= time - self._began_at <= timeout // _PERIODS_A_TIMEOUT:
            return
        self.period, self._began_at = self.period + 1.0, time
        self._usual_lessons = (self._usual_lessons + self._lessons) * _FADING
        self._last_lessons, self._lessons = self._lessons, 0.0

    def count(self, row: Row, first_new: i64) -> vec[i64]:
        """Counts a provisional lesson. Returns the slots whose weights should begin anew."""
        self._lessons += 1.0
        cells, period, misled = self.table.cells, self.period, vec[i64]()
        can_judge = self._usual_lessons > 0.0
        surge = _SURGE * max(self._lessons, self._last_lessons) / max(self._usual_lessons, _FADING)
        for i in range(row.size):
            at = row.slots[i] * _STRIDE
            if row.slots[i] >= first_new:
                cells[at + _YOUTH_LEFT] = _YOUTH + 1.0
            if (gap := period - cells[at + _LAST_PERIOD]) > 0.0:
                cells[at + _USUAL] += cells[at + _COUNT]
                cells[at + _USUAL] *= math.pow(_FADING, gap)
                cells[at + _LAST_PERIOD], cells[at + _COUNT] = period, 0.0
                cells[at + _YOUTH_LEFT] = max(cells[at + _YOUTH_LEFT] - 1.0, 0.0)
            cells[at + _COUNT] += 1.0
            if can_judge and cells[at + _COUNT] > _FEW + surge * cells[at + _USUAL]:
                if cells[at + _YOUTH_LEFT]:
                    misled = append(misled, row.slots[i])
                cells[at + _HELD_UNTIL], cells[at + _YOUTH_LEFT] = period + _PERIODS_HELD, 0.0
                self.any_found = True
        return misled

    def unsettled(self) -> float:
        """Returns how many provisional lessons a time-out holds, as a measure of a blend's risk.

        Bursts make the models' opinions swing in time too, which is a risk at any rate.
        """
        lessons = float(_PERIODS_A_TIMEOUT) * max(self._lessons, self._last_lessons)
        return math.inf if self.any_found else lessons

    def steady_part(self, row: Row) -> Row:
        """Returns the entries that a provisional lesson or a correction may teach."""
        return self._select(row, False) if self.any_found else row

    def bursty_part(self, row: Row) -> Row:
        """Returns the other entries, which are taught at the deadline."""
        return self._select(row, True)

    def reserve(self, slots: i64) -> None:
        if self.period:
            self.table.reserve(slots)

    def keep_only(self, slots: vec[i64]) -> None:
        if self.period:
            self.table.keep_only(slots)

    def slot_bytes(self) -> i64:
        return 8 * _STRIDE if self.period else 0

    def save(self, slots: i64) -> State:
        return {
            "columns": self.table.save(slots),
            "period": [self.period, self._began_at],
            "lessons": [self._lessons, self._last_lessons, self._usual_lessons],
            "any_found": self.any_found,
        }

    def load(self, state: State) -> None:
        self.table.load(state["columns"])
        self.period, self._began_at = state["period"]
        self._lessons, self._last_lessons, self._usual_lessons = state["lessons"]
        self.any_found = state["any_found"]

    def _select(self, row: Row, bursty: bool) -> Row:
        cells, period, part = self.table.cells, self.period, self._part
        part.size = part.plain = 0
        for i in range(row.size):
            at = row.slots[i] * _STRIDE
            # A common feature that has stopped coming would get only its positives.
            has_ended = cells[at + _LAST_PERIOD] < period - 1.0 and cells[at + _COUNT] > _FEW
            if (has_ended or cells[at + _HELD_UNTIL] >= period) == bursty:
                part.add(row.slots[i], row.values[i])
                part.plain += i64(i < row.plain)
        return part
