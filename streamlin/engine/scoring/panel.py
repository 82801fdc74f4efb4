# mypyc: compiled
"""The models side by side: all predict and learn, one serves, and each is scored."""

from typing import Final, final

from librt.strings import BytesWriter, write_f64_le
from mypy_extensions import i64

from streamlin.engine.scoring.class_judge import ClassJudge
from streamlin.engine.scoring.judge import Judge
from streamlin.engine.scoring.number_judge import NumberJudge
from streamlin.engine.scoring.opinions import Opinions
from streamlin.engine.scoring.scoreboard import Scoreboard
from streamlin.engine.scoring.serving import Selector
from streamlin.engine.scoring.tallies import Tallies
from streamlin.learn.arrays import State
from streamlin.model.classes import Classes
from streamlin.model.model import ALL_HEADS, CORRECTABLE_HEADS, OTHER_HEADS, Model
from streamlin.model.number import Number

# An example counts for at most this many times the heaviest of those before it, whose weight
# fades over about 100,000 examples.
_HEAVIEST_STEP: Final = 10.0
_HEAVIEST_DECAY: Final = 1.0 - 1e-5


@final
class Panel:
    def __init__(self, model: Model, pinned: str | None, threshold: float) -> None:
        self.model = model
        self.selector = Selector(model.names, pinned)
        self.scoreboard = Scoreboard(model.names, model.task, Tallies())
        self.judge = _judge_of(model, self.selector, threshold)
        self.version: i64 = 0
        self.heaviest = 1.0
        # If set, each scored prediction appends doubles: the target, then see `Judge.trace`.
        self.trace: BytesWriter | None = None

    def set_tallies(self, tallies: Tallies) -> None:
        self.scoreboard = Scoreboard(self.model.names, self.model.task, tallies)

    def serving_name(self) -> str:
        return self.model.names[self.selector.serving]

    def count_prediction(self) -> None:
        """Follows the model's `predict`, once for each prediction that is served."""
        self.scoreboard.predictions += 1
        self.scoreboard.check += self.model.heads[self.selector.serving].score
        if self.model.task.revises:
            self.model.task.note_prediction(self.model.heads)

    def score_and_learn(self, target: float, weight: float, scored: bool) -> None:
        """Takes every step, for an example that came with its label and was predicted last."""
        self.judge.take(target)
        if scored:
            self.score(target)
        self.rank(target, weight)
        self.learn(target, weight, ALL_HEADS)

    # The steps for a label that comes later. What was said at the time is scored, not what the
    # models say now.

    def write_forecast(self, out: BytesWriter) -> None:
        self.judge.write(out)
        self.judge.opinions.write(out, self.version)

    def recall(self, stored: bytes, start: i64, target: float) -> bool:
        """Reads a forecast, which runs to the end of `stored`, for the steps that follow.

        False if it cannot be scored, since a rollback has replaced the classes that it speaks of.
        """
        return self.judge.read(stored, start, target)

    def score(self, target: float) -> None:
        """Counts the forecast in the tallies."""
        self.judge.score(self.scoreboard, target)
        if (trace := self.trace) is not None:
            write_f64_le(trace, target)
            self.judge.trace(trace)

    def rank(self, target: float, weight: float) -> None:
        """Counts the forecast for the choice of the model that serves, and for the interval."""
        if weight > 0.0:
            self.judge.rank(target)

    def rank_again(self, old: float, new: float, weight: float) -> None:
        """Takes back what `rank` counted for the `old` label, and counts the `new` one."""
        if weight > 0.0:
            self.judge.rank_again(old, new)

    def remind_models(self, stored: bytes) -> None:
        """Comes between the model's `predict` and `learn` or `correct`."""
        self.judge.opinions.remind_models(stored, self.version)

    def learn(self, target: float, weight: float, which: i64 = ALL_HEADS) -> None:
        """Learns the example that was predicted last. See `Model.learn` for `which`."""
        model, scoreboard, is_first = self.model, self.scoreboard, which != OTHER_HEADS
        scoreboard.labels += i64(is_first)
        if weight == 0.0:
            return
        weight = self._tamed(weight)
        self.heaviest = max(weight, _HEAVIEST_DECAY * self.heaviest)
        model.learn(target, weight, which)
        for i in range(len(model.updated)):
            scoreboard.models[i].updates += i64(model.updated[i])
        if is_first:
            self.version += 1
            self.judge.count(target)
        if which == CORRECTABLE_HEADS:
            self._hold_back_untaught()

    def correct(self, old: float, new: float, weight: float, was_provisional: bool) -> None:
        """Changes the label with which the example predicted last was once learned."""
        if weight > 0.0:
            self.model.correct(old, new, self._tamed(weight), was_provisional)
            self.judge.count_again(old, new)

    @property
    def class_counts(self) -> list[int]:
        return self.judge.class_counts()

    def classes_seen(self) -> int:
        return len([count for count in self.class_counts if count])

    def save(self) -> State:
        own = {"version": self.version, "heaviest": self.heaviest}
        return own | self.judge.save() | {"selector": self.selector.save()}

    def load(self, state: State, kept: list[str]) -> None:
        self.version = state["version"]
        self.heaviest = state.get("heaviest", 1.0)  # format 1 has none
        self.judge.load(state)
        self.selector.load(state["selector"], kept)

    def _tamed(self, weight: float) -> float:
        """One wild weight would undo all that was learned. Heavy ones that recur get through."""
        return min(weight, _HEAVIEST_STEP * self.heaviest)

    def _hold_back_untaught(self) -> None:
        """Models that cannot be corrected learn nothing until the first deadline."""
        taught: i64 = -1
        for i in range(len(self.model.heads)):
            if taught < 0 and self.model.heads[i].can_correct:
                taught = i
        for i in range(len(self.model.heads)):
            if taught >= 0 and i != taught and self.scoreboard.models[i].updates == 0:
                self.selector.hold_back(i, taught)


def _judge_of(model: Model, selector: Selector, threshold: float) -> Judge:
    task, opinions = model.task, Opinions(model)
    if isinstance(task, Number):
        return NumberJudge(task, opinions, selector)
    assert isinstance(task, Classes)
    return ClassJudge(task, opinions, selector, threshold)
