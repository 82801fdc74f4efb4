# mypyc: compiled
"""What time alone does to the entries: provisional lessons, expiry and forgetting."""

import time
from typing import Final, final

from mypy_extensions import i64

from streamlin.engine.join.clock import Clock
from streamlin.engine.join.early_labels import unpacked_label
from streamlin.engine.join.lessons import NEGATIVE, Lessons
from streamlin.engine.join.outcomes import Outcomes
from streamlin.engine.join.terms import TIMEOUTS_REMEMBERED
from streamlin.engine.waiting.entry import ASSUMES, EXPIRED, LABELLED, TAUGHT, UNSCORED, Entry
from streamlin.engine.waiting.room import Room
from streamlin.engine.waiting.timeline import NEVER, Cursor, Timeline
from streamlin.errors import BadMessageError

# What is due beyond these stays due until a later step, so that memory and transactions stay
# bounded when millions of deadlines pass at once.
_VISITS_PER_STEP: Final = 50_000
_ORPHAN_BYTES_PER_STEP: Final = 1 << 21
_ORPHAN_OVERHEAD: Final = 200
_VISITS_BETWEEN_PAUSES: Final = 1024
_NO_EXAMPLE: Final = "no example with this id was waiting, and none came"


@final
class Deadlines:
    def __init__(self, room: Room, lessons: Lessons, outcomes: Outcomes, clock: Clock) -> None:
        self.room = room
        self.register = room.register
        self.lessons = lessons
        self.outcomes = outcomes
        self.clock = clock
        self._visits_left: i64 = 0
        self._orphan_bytes_left: i64 = 0
        # What `next_for_examples` found.
        self._timeline: Timeline | None = None
        self._cursor: Cursor | None = None
        self._due: i64 = NEVER

    def begin_step(self) -> None:
        self._visits_left, self._orphan_bytes_left = _VISITS_PER_STEP, _ORPHAN_BYTES_PER_STEP

    def next_for_examples(self, forgets: bool = True) -> i64:
        """Returns when time next does something to an example, or NEVER."""
        self._due = NEVER
        for timeline in self.register.timelines:
            if timeline.is_early:
                continue
            if timeline.assume_after:
                arrival = timeline.arrival_at(timeline.assuming)
                self._consider(timeline, timeline.assuming, arrival + timeline.assume_after)
            deadline = timeline.arrival_at(timeline.expiring) + timeline.timeout
            self._consider(timeline, timeline.expiring, self.clock.due_at(deadline))
            if forgets and timeline.can_forget():
                arrival = timeline.arrival_at(timeline.forgetting)
                memory = TIMEOUTS_REMEMBERED * timeline.timeout
                self._consider(timeline, timeline.forgetting, arrival + memory)
        return self._due

    def next_for_labels(self) -> i64:
        """Returns when the next early label has waited long enough, or NEVER."""
        due: i64 = NEVER
        for timeline in self.register.timelines:
            if timeline.is_early:
                due = min(due, timeline.arrival_at(timeline.expiring) + timeline.timeout)
        return due

    def pass_for_examples(self, now: i64, is_final: bool = False) -> None:
        """With `is_final`, examples go straight to their deadlines, and no id is forgotten."""
        while self._visits_left > 0 and self.next_for_examples(not is_final) <= now:
            timeline, cursor = self._timeline, self._cursor
            assert timeline is not None and cursor is not None
            if cursor is timeline.forgetting:
                self.register.forget_oldest(timeline)
            elif (entry := self.register.visit(timeline, cursor)) is not None:
                if cursor is timeline.expiring:
                    self._expire(entry)
                elif not is_final:
                    self._assume(entry)
            self._visits_left -= 1
            if self._visits_left % _VISITS_BETWEEN_PAUSES == 0:
                time.sleep(0)  # heartbeats must go on

    def pass_for_labels(self, now: i64) -> None:
        while self._orphan_bytes_left > 0 and (due := self.next_for_labels()) <= now:
            self._orphan_next(due, _NO_EXAMPLE)

    def orphan_while_flooded(self) -> None:
        """Labels without examples give way, so that they cannot push the examples out."""
        while self.room.is_flooded():
            self._orphan_next(self.next_for_labels(), "the join is full (labels.max_bytes)")

    def orphan(self, entry: Entry, detail: str) -> None:
        """Gives up an early label."""
        if self.room.sampler.may_have_left_out(entry.id):
            self.outcomes.skip("left_out_label")
        else:
            record = unpacked_label(entry, self.register.body(entry)).record
            self.outcomes.reject(record, "orphaned_label", detail)
        self.register.remove(entry)

    def conclude(self, entry: Entry) -> bool:
        """Scores and learns an example that ASSUMES, as a negative unless it has a label."""
        body, is_scored = self.register.body(entry), not entry.has(UNSCORED)
        try:
            if entry.has(TAUGHT):
                self.lessons.conclude(body, target_so_far(entry), is_scored)
            else:
                self.lessons.learn(body, None, target_so_far(entry), is_scored)
        except BadMessageError:
            return False
        return True

    def _consider(self, timeline: Timeline, cursor: Cursor, due: i64) -> None:
        if due < self._due:
            self._timeline, self._cursor, self._due = timeline, cursor, due

    def _assume(self, entry: Entry) -> None:
        if entry.has(TAUGHT | EXPIRED) or not (entry.has(ASSUMES) and self.lessons.can_correct):
            return
        if self.room.is_likely_to_keep(entry.id, self.clock.now):
            body, timeout = self.register.body(entry), entry.deadline - entry.arrival
            try:
                self.lessons.learn_provisionally(body, target_so_far(entry), self._due, timeout)
            except BadMessageError:
                return
            self.register.update(entry, TAUGHT, keeps_body=True)
            self.outcomes.counts.count("provisional")

    def _expire(self, entry: Entry) -> None:
        if entry.has(EXPIRED):
            return
        if entry.is_waiting():
            if not (entry.has(ASSUMES) and self.conclude(entry)):
                self.outcomes.counts.count("expired")
            elif not entry.has(LABELLED):
                self.outcomes.counts.count("negative")
        self.register.update(entry, EXPIRED, keeps_body=False)

    def _orphan_next(self, due: i64, detail: str) -> None:
        for timeline in self.register.timelines:
            if (
                timeline.is_early
                and timeline.arrival_at(timeline.expiring) + timeline.timeout == due
            ):
                if (entry := self.register.visit(timeline, timeline.expiring)) is not None:
                    self._orphan_bytes_left -= entry.size + _ORPHAN_OVERHEAD
                    self.orphan(entry, detail)
                self._orphan_bytes_left -= 1
                while timeline.can_forget():
                    self.register.forget_oldest(timeline)
                return


def target_so_far(entry: Entry) -> float:
    return entry.label if entry.has(LABELLED) else NEGATIVE
