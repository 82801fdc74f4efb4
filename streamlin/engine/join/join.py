# mypyc: compiled
"""Matches examples with labels that come later, or earlier. An id names one example."""

from typing import Final, final

from mypy_extensions import i64

from streamlin.engine.join.clock import Clock
from streamlin.engine.join.counts import spoken_duration
from streamlin.engine.join.deadlines import Deadlines, target_so_far
from streamlin.engine.join.early_labels import EarlyLabel, unpacked_label
from streamlin.engine.join.lessons import Lessons
from streamlin.engine.join.outcomes import Outcomes
from streamlin.engine.join.terms import Terms
from streamlin.engine.waiting.entry import (
    ASSUMES,
    EARLY,
    EXPIRED,
    LABELLED,
    TAUGHT,
    UNSCORED,
    Entry,
)
from streamlin.engine.waiting.register import Register
from streamlin.engine.waiting.room import Room
from streamlin.errors import BadMessageError
from streamlin.learn.arrays import State

# No id in UTF-8 begins with this.
_ANONYMOUS: Final = b"\xff"


@final
class Join:
    """Under `negative`, both classes are learned equally long after they came, and are scored at
    the deadline. Taking positives as they came would make the model and its scores overrate them.
    """

    def __init__(self, terms: Terms, lessons: Lessons, outcomes: Outcomes) -> None:
        self.terms = terms
        self.lessons = lessons
        self.outcomes = outcomes
        self.register = Register()
        self.room = Room(self.register, terms.max_bytes)
        self.sampler = self.room.sampler
        self.clock = Clock(terms.timeout, terms.max_lag)
        self.deadlines = Deadlines(self.room, lessons, outcomes, self.clock)
        # Until this time some example waits to be taken for a negative.
        self.assumes_until: i64 = 0
        self._anonymous: i64 = 0

    def knows_any_id(self) -> bool:
        return self.register.ids > 0 or self.sampler.has_left_any_out()

    def holds_own_labels(self) -> bool:
        """Whether an example that brings its label must wait like those that do not."""
        return self.clock.now < self.assumes_until and self.terms.assumes_negative

    def anonymous_id(self) -> bytes:
        self._anonymous += 1
        return _ANONYMOUS + f"{self.clock.now} {self._anonymous}".encode()

    def advance(self, now: i64) -> None:
        self.clock.now = now = max(now, self.clock.now)
        if self.register.timelines:
            self.deadlines.pass_for_examples(now)
            if self.terms.follows_events:
                self.deadlines.pass_for_labels(now)

    def reach_event(self, time: i64) -> None:
        """Moves the clock for a message that has this time of its own."""
        clock, leaper = self.clock, self.clock.leaper
        reached = clock.weigh(time)
        clock.leaper = b""
        if leaper and time - clock.now > clock.longest_step:
            self._date_again(leaper, reached)
        self.advance(reached)

    def reach_label(self, time: i64) -> None:
        """Passes the deadlines that have waited for the labels to get this far."""
        clock = self.clock
        if self.terms.max_lag and min(time, clock.now) > clock.labels_reached:
            clock.labels_reached = min(time, clock.now)
            self.advance(clock.now)

    def new_example(self, id: bytes, partition: i64, is_scored: bool) -> Entry:
        terms, now = self.terms, self.clock.now
        flags: i64 = 0 if is_scored else UNSCORED
        if terms.assumes_negative:
            flags |= ASSUMES
        return Entry(id, flags, partition, now, now + terms.timeout)

    def add_example(self, entry: Entry, body: bytes, earlier: Entry | None) -> None:
        """Has an example wait. `earlier` is the entry that its id had until now."""
        early: EarlyLabel | None = None
        if earlier is not None:
            if earlier.has(EARLY):
                early = unpacked_label(earlier, self.register.body(earlier))
            elif earlier.is_waiting():
                self.outcomes.counts.count("replaced")
                if earlier.has(LABELLED):
                    self.deadlines.conclude(earlier)
            self.register.remove(earlier)
        if entry.has(LABELLED):
            self.outcomes.counts.count("held")
        elif entry.has(ASSUMES):
            self.assumes_until = max(self.assumes_until, entry.deadline)
        if self.sampler.keeps(entry.id):
            self._store(entry, body)
            if early is not None:
                self._apply_early_label(entry, early)
        else:
            self.outcomes.counts.count("left_out")
            if early is not None:
                self.outcomes.skip("left_out_label")
        self._tidy()

    def add_label(self, entry: Entry, label: object, target: float, time: i64) -> None:
        """Takes a label, given at `time`, for an example that has waited.

        It raises BadMessageError for one that must go to the dead letters.
        """
        is_late = entry.has(EXPIRED) or time >= entry.deadline
        delay = max(time, self.clock.now) - entry.arrival
        if entry.has(LABELLED) and entry.label == target:
            self.outcomes.skip("duplicate_label")
        elif is_late:
            raise BadMessageError(
                "orphaned_label",
                f"the label came {spoken_duration(delay)} after its example, which waited "
                f"{spoken_duration(entry.deadline - entry.arrival)} (labels.timeout)",
            )
        elif entry.has(LABELLED):
            self._correct(entry, label, target)
        else:
            self._join(entry, label, target)
            self.outcomes.counts.label_delay.observe(float(delay) / 1000.0)

    def add_early_label(
        self, id: bytes, early: EarlyLabel, target: float, earlier: Entry | None
    ) -> None:
        """Has a label wait. `earlier` is the early label that its id already has."""
        if earlier is not None:
            if earlier.label == target:
                return self.outcomes.skip("duplicate_label")
            self.deadlines.orphan(earlier, "a later label has the same id")
        if not self.sampler.keeps(id):
            return self.outcomes.skip("left_out_label")
        now, partition = self.clock.now, early.record.source.partition
        entry = Entry(id, EARLY, partition, now, now + self.terms.early_timeout)
        entry.label = target
        self._store(entry, early.packed())
        self._tidy()

    def erase(self, id: bytes) -> None:
        """Removes all that is kept under an id."""
        entry = self.register.find(id)
        self.outcomes.skip("erased" if entry is not None and entry.is_waiting() else "")
        if entry is not None:
            self.register.remove(entry)

    def save(self) -> State:
        return {
            "register": self.register.save(),
            "room": self.room.save(),
            "clock": self.clock.save(),
            "assumes_until": self.assumes_until,
            "anonymous": self._anonymous,
        }

    def load(self, state: State) -> None:
        self.register.load(state["register"])
        self.room.load(state["room"], self.clock.now)
        self.clock.load(state["clock"])
        self.assumes_until, self._anonymous = state["assumes_until"], state["anonymous"]

    def _store(self, entry: Entry, body: bytes) -> None:
        self.register.add(entry, body, self.terms.assume_after if entry.has(ASSUMES) else 0)
        if self.clock.leap and not self.clock.leaper:
            self.clock.leaper = entry.id

    def _tidy(self) -> None:
        self.deadlines.orphan_while_flooded()
        if left_out := self.room.tidy(self.clock.now, self.terms.timeout):
            self.outcomes.counts.count("left_out", left_out)
        self.advance(self.clock.now)  # a sweep may have sent the deadlines over a page again

    def _date_again(self, id: bytes, arrival: i64) -> None:
        entry = self.register.find(id)
        if entry is not None:
            body = self.register.body(entry)
            self.register.remove(entry)
            entry.deadline += arrival - entry.arrival
            entry.arrival = arrival
            self.register.add(entry, body, self.terms.assume_after if entry.has(ASSUMES) else 0)
            if entry.has(ASSUMES) and not entry.has(LABELLED):
                self.assumes_until = max(self.assumes_until, entry.deadline)

    def _takes_corrections(self, entry: Entry) -> bool:
        corrections = self.terms.corrections
        return entry.has(ASSUMES) if corrections is None else corrections

    def _join(self, entry: Entry, label: object, target: float) -> None:
        if not entry.has(ASSUMES):
            self.lessons.learn(self.register.body(entry), label, target, not entry.has(UNSCORED))
        elif entry.has(TAUGHT) and target != target_so_far(entry):
            body, old = self.register.body(entry), target_so_far(entry)
            self.lessons.correct(body, old, label, target, was_provisional=True)
        entry.label = target
        self.register.update(entry, LABELLED, entry.has(ASSUMES) or self._takes_corrections(entry))
        self.outcomes.counts.count("joined")

    def _correct(self, entry: Entry, label: object, target: float) -> None:
        lessons, old = self.lessons, entry.label
        is_taken = entry.size > 0 and self._takes_corrections(entry)
        if is_taken:
            if entry.has(TAUGHT) or not entry.has(ASSUMES):
                lessons.correct(self.register.body(entry), old, label, target, entry.has(TAUGHT))
            entry.label = target
            self.register.update(entry, 0, keeps_body=True)
        self.outcomes.counts.count_correction(lessons.name_of(old), lessons.name_of(target))
        if not is_taken:
            why = "labels.corrections is off"
            if self._takes_corrections(entry):
                why = "it was not kept for labels.corrections (labels.max_bytes)"
            raise BadMessageError("changed_label", f"the example had another label, and {why}")

    def _apply_early_label(self, entry: Entry, early: EarlyLabel) -> None:
        try:
            self.add_label(entry, early.label, self.lessons.target_of(early.label), entry.arrival)
        except BadMessageError as error:
            self.outcomes.reject(early.record, error.reason, str(error))
