# mypyc: compiled
"""Features, a task and any number of models over them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamlin.features.encoder import Encoder
from streamlin.features.tape import Tape
from streamlin.learn.arrays import State
from streamlin.model.bursts import Bursts
from streamlin.model.heads.head import Head
from streamlin.model.task import Task

# Which of the heads learn an example.
ALL_HEADS: Final = 0
CORRECTABLE_HEADS: Final = 1
OTHER_HEADS: Final = 2


@final
class Model:
    """Call `predict`, read the heads, then `learn` or `correct` if the label is known."""

    def __init__(
        self, encoder: Encoder, task: Task, heads: dict[str, Head], types: list[str]
    ) -> None:
        self.encoder = encoder
        self.task = task
        self.names = list(heads)
        self.heads = vec[Head](heads.values())
        self.types = types
        self.updated = vec[bool]([False] * len(heads))  # by the last `learn`
        self.bursts = Bursts()
        self._reserved: i64 = 0
        self._weighed_classes: i64 = 0
        self._weigh_slots()

    def predict(self, tape: Tape) -> None:
        """Raises BadMessageError for a bad example. It never changes what `save` returns."""
        encoder = self.encoder
        encoder.encode(tape)
        slots: i64 = len(encoder.vocabulary.keys)
        if slots > self._reserved:
            self._reserved = slots + 64
            for head in self.heads:
                head.reserve(self._reserved)
            self.bursts.reserve(self._reserved)
        for head in self.heads:
            head.predict(encoder.row)
        if self.task.revises:
            self.task.revise(self.heads, encoder.row)

    def learn(self, target: float, weight: float, which: i64 = ALL_HEADS) -> None:
        """Learns the example that was predicted last.

        CORRECTABLE_HEADS is for a provisional label, and follows `expect_provisional`. OTHER_HEADS
        is for the same example at its deadline.
        """
        if which == OTHER_HEADS:
            self._conclude(target, weight)
        else:
            if which == CORRECTABLE_HEADS:
                self._learn_provisionally(target, weight)
            else:
                for i in range(len(self.heads)):
                    self.updated[i] = self.heads[i].learn_target(self.encoder.row, target, weight)
            if (kept := self.encoder.learn()) is not None:
                self._keep_only(kept)
        self._fit_budget()

    def expect_provisional(self, time: i64, timeout: i64) -> None:
        """Takes the time of a provisional lesson, and how long its example waits in all."""
        is_first = self.bursts.period == 0.0
        self.bursts.reach(time, timeout)
        if is_first:
            self._reserved = 0
            self._weigh_slots()

    def correct(self, old: float, new: float, weight: float, was_provisional: bool = False) -> None:
        """Has the heads that can take back what they learned of the example predicted last."""
        if weight == 0.0 or old == new:
            return
        row, bursts = self.encoder.row, self.bursts
        for head in self.heads:
            if head.can_correct and was_provisional:
                part = bursts.steady_part(row)
                head.correct_provisional(part, old, new, weight, bursts.unsettled())
            elif head.can_correct:
                head.correct_target(row, old, new, weight)
        self.encoder.keep_names()
        self._fit_budget()

    def save(self) -> State:
        vocabulary = self.encoder.vocabulary
        bursts = {"bursts": self.bursts.save(vocabulary.size)} if self.bursts.period else {}
        return bursts | {
            "features": self.encoder.save(),
            "classes": self.task.save(),
            "models": {
                self.names[i]: {"type": self.types[i], "head": self.heads[i].save(vocabulary.size)}
                for i in range(len(self.heads))
            },
            "room": [vocabulary.budget, vocabulary.weight_bytes],
        }

    def kept_from(self, state: State) -> list[str]:
        """The models that keep their stored state: those whose name and type are unchanged."""
        stored = state["models"]
        return [
            name
            for name, kind in zip(self.names, self.types, strict=True)
            if name in stored and stored[name]["type"] == kind
        ]

    def load(self, state: State) -> None:
        """Loads all but the task, which loads earlier, and sheds what the settings now exclude."""
        encoder, vocabulary = self.encoder, self.encoder.vocabulary
        encoder.load(state["features"])
        for name in self.kept_from(state):
            self.heads[self.names.index(name)].load(state["models"][name]["head"])
        if "bursts" in state:
            self.bursts.load(state["bursts"])
        self._weigh_slots()
        if (kept := encoder.recycler.without_ignored(encoder.rules)) is not None:
            self._keep_only(kept)
        # Format 1 had no budget. Such a model opens whole, and shrinks as its names go stale.
        budget, weight_bytes = state.get("room", (vocabulary.budget, vocabulary.weight_bytes))
        if vocabulary.budget < budget or vocabulary.weight_bytes > weight_bytes:
            self._shrink_if_spent()

    def _learn_provisionally(self, target: float, weight: float) -> None:
        misled = self.bursts.count(self.encoder.row, self.encoder.vocabulary.size)
        row, unsettled = self.bursts.steady_part(self.encoder.row), self.bursts.unsettled()
        for i in range(len(self.heads)):
            head = self.heads[i]
            self.updated[i] = head.can_correct and head.learn_provisionally(
                row, target, weight, unsettled
            )
            if len(misled) and head.can_correct:
                for learner in head.learners():
                    learner.forget(misled)

    def _conclude(self, target: float, weight: float) -> None:
        row = self.encoder.row
        for i in range(len(self.heads)):
            head = self.heads[i]
            self.updated[i] = not head.can_correct and head.learn_target(row, target, weight)
        if self.bursts.any_found and (part := self.bursts.bursty_part(row)).size:
            for head in self.heads:
                if head.can_correct:
                    head.learn_part(part, target, weight)
        self.encoder.keep_names()

    def _fit_budget(self) -> None:
        """A new class makes every slot larger."""
        if len(self.task.names) != self._weighed_classes:
            self._weigh_slots()
            self._shrink_if_spent()

    def _weigh_slots(self) -> None:
        self._weighed_classes = len(self.task.names)
        total = self.bursts.slot_bytes()
        for head in self.heads:
            total += head.slot_bytes()
        self.encoder.vocabulary.weight_bytes = total

    def _shrink_if_spent(self) -> None:
        encoder = self.encoder
        if encoder.recycles and encoder.vocabulary.is_spent():
            self._keep_only(encoder.recycler.shrink(encoder.numbers.examples))

    def _keep_only(self, slots: vec[i64]) -> None:
        for head in self.heads:
            head.reserve(self.encoder.vocabulary.size)
            head.keep_only(slots)
        self.bursts.keep_only(slots)
        self.encoder.keep_only(slots)
        self._reserved = 0
