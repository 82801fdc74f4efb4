# mypyc: compiled
"""The adaptive model's heads."""

import math
from functools import partial
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from streamlin.features.derived.views import fill_bag, fill_cells
from streamlin.features.encoder import Encoder
from streamlin.learn.adaptive.learner import Adaptive
from streamlin.learn.adaptive.stages import Stages
from streamlin.learn.arrays import State
from streamlin.learn.learner import Learner
from streamlin.learn.row import Row
from streamlin.model.heads.head import Binary, Head, OneVsRest, class_of

# For each slot, the second stage may keep a count of words and a mark for the landmarks.
_SHARED_SLOT_BYTES: Final = 16


class AdaptiveHead(Head):
    """Adds the blends and the second stage to an `inner` head, which has the classes' learners."""

    def __init__(self, inner: Head, stages: Stages, encoder: Encoder) -> None:
        super().__init__()
        self.inner = inner
        self.stages = stages
        self.encoder = encoder
        self.can_correct = True
        self.answer_as(inner)

    def predict(self, row: Row) -> None:
        refiner = self.stages.refiner
        if not refiner.rest.is_resting:
            fill_bag(refiner.bag, self.encoder)
            if self.encoder.landmarks:
                fill_cells(refiner.cells, self.encoder)
        self.stages.begin()
        self.inner.predict(row)
        self.answer_as(self.inner)
        self.opinions = self.stages.gather()

    def recall(self, opinions: vec[float]) -> None:
        self.stages.recall(opinions)

    def learn(self, row: Row, label: i64, weight: float) -> bool:
        return self._learn(row, label, weight, 0.0)

    def learn_provisionally(self, row: Row, target: float, weight: float, unsettled: float) -> bool:
        return self._learn(row, class_of(target), weight, unsettled)

    def correct(self, row: Row, old: i64, new: i64, weight: float) -> None:
        self.correct_provisional(row, float(old), float(new), weight, 0.0)

    def correct_provisional(
        self, row: Row, old: float, new: float, weight: float, unsettled: float
    ) -> None:
        self.inner.correct_target(row, old, new, weight)
        self.stages.correct(class_of(old), class_of(new), weight, unsettled)

    def learners(self) -> list[Learner]:
        return self.inner.learners()

    def reserve(self, slots: i64) -> None:
        self.inner.reserve(slots)

    def keep_only(self, slots: vec[i64]) -> None:
        self.inner.keep_only(slots)
        self.stages.refiner.keep_only(slots)

    def slot_bytes(self) -> i64:
        return self.inner.slot_bytes() + _SHARED_SLOT_BYTES

    def save(self, slots: i64) -> State:
        return self.inner.save(slots) | {"refiner": self.stages.refiner.save()}

    def load(self, state: State) -> None:
        self.inner.load(state)
        if "refiner" in state:  # format 1 has none, so it scores as it did until it learns one
            self.stages.refiner.load(state["refiner"], self.stages.parts)

    def _learn(self, row: Row, label: i64, weight: float, unsettled: float) -> bool:
        self.stages.blend.count(weight)
        updated = self.inner.learn(row, label, weight)
        if updated:
            self.stages.learn(self.inner.probabilities, label, weight, unsettled)
        return updated


@final
class AdaptiveBinary(AdaptiveHead):
    def __init__(self, threshold: float, encoder: Encoder) -> None:
        stages = Stages(True, encoder.landmarks)
        learner = Adaptive(stages.blend, stages.refiner)
        stages.add(learner)
        super().__init__(Binary(learner, threshold), stages, encoder)


@final
class AdaptiveSoftmax(AdaptiveHead):
    def __init__(self, classes: i64, encoder: Encoder) -> None:
        stages = Stages(False, encoder.landmarks)
        super().__init__(_Softmax(stages, classes), stages, encoder)


@final
class _Softmax(OneVsRest):
    """Members learn one class against the rest; the blends serve all classes, through a softmax.

    Shared blends keep the classes' scores comparable, and a new class inherits them.
    """

    def __init__(self, stages: Stages, classes: i64) -> None:
        self.stages = stages
        super().__init__(partial(Adaptive, stages.blend, stages.refiner), classes)

    def share(self, score: float) -> float:
        return math.exp(score - self.score)

    def _add_member(self) -> Learner:
        member = super()._add_member()
        self.stages.add(cast(Adaptive, member))
        return member
