# mypyc: compiled
"""What the classes of one adaptive model share, and the order in which its two stages learn."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamlin.learn.adaptive.blend import INPUTS, NO_CHANCE, Blend
from streamlin.learn.adaptive.learner import Adaptive
from streamlin.learn.adaptive.refiner import Refinement, Refiner
from streamlin.learn.arrays import zero_floats

# One example counts for no more than this in judging the second stage.
_LEAST_CHANCE: Final = 1e-4
# A class whose error is smaller teaches its landmarks nothing.
_NEGLIGIBLE: Final = 1e-3
# With more positives than about this in one time-out, the blends forget more slowly.
_MOST_UNSETTLED: Final = 500.0


@final
class Stages:
    """Call `begin`, score each class's learner, `gather`, and then perhaps teach the learners."""

    def __init__(self, binary: bool, landmarks: i64) -> None:
        self.binary = binary
        self.blend = Blend(binary, [0.4, 0.4, 0.2, 0.0], [0.4] * INPUTS)
        self.refiner = Refiner(binary, landmarks)
        self.learners: list[Adaptive] = []
        self.parts: list[Refinement] = []
        # Each class's four opinions in turn, of each stage.
        self._first = vec[float]()
        self._second = vec[float]()
        self._both = vec[float]()

    def add(self, learner: Adaptive) -> None:
        """Takes the learner of the next class."""
        if self.binary:
            self._first, self._second = learner.opinions, learner.refinement.opinions
            self._both = zero_floats(2 * INPUTS + 1)
        else:
            learner.refinement.label = len(self.learners)
        self.learners.append(learner)
        self.parts.append(learner.refinement)

    def begin(self) -> None:
        self.blend.forget_earlier()
        self.refiner.blend.forget_earlier()
        if not self.refiner.rest.is_resting:
            self.refiner.begin()

    def gather(self) -> vec[float]:
        """Returns the opinions to keep beside a prediction, in a layout that waiting examples hold.

        They are the first stage's, or else both stages' and then a 0: an odd length tells which.
        """
        if not self.binary and len(self._first) != INPUTS * len(self.learners):
            size: i64 = INPUTS * len(self.learners)
            self._first, self._second = zero_floats(size), zero_floats(size)
            self._both = zero_floats(2 * size + 1)
        if not self.binary:
            for n in range(len(self.learners)):
                _copy(self.learners[n].opinions, self._first, INPUTS * n)
                _copy(self.parts[n].opinions, self._second, INPUTS * n)
        if not self.refiner.is_engaged:
            return self._first
        _copy(self._first, self._both, 0)
        _copy(self._second, self._both, len(self._first))
        return self._both

    def recall(self, opinions: vec[float]) -> None:
        """Takes what `gather` gave when the example was predicted, for a label that is late."""
        if len(opinions) % 2:
            size = len(opinions) // 2
            self.blend.earlier, self.refiner.blend.earlier = opinions[:size], opinions[size:-1]
        else:
            self.blend.earlier = opinions

    def learn(self, probabilities: vec[float], label: i64, weight: float, unsettled: float) -> None:
        """Follows the learners. `probabilities` are the whole model's, for each class.

        For a provisional label, `unsettled` is how many such are open to correction, and else 0.
        """
        refiner, weight, pace = self.refiner, self.blend.relative(weight), self._pace(unsettled)
        chance = self.blend.learn(self._first, label, weight, pace)
        if refiner.is_engaged:
            for n in range(len(self.parts)):
                part = self.parts[n]
                probability = probabilities[part.label]
                error = float(part.label == label) - probability
                if abs(error) > _NEGLIGIBLE:
                    part.learn(error, probability * (1.0 - probability), weight)
        if not refiner.rest.is_resting:
            refiner.learn(self.parts, label, weight)
        if chance != NO_CHANCE:
            self._judge(label, chance, weight, pace)
        refiner.settle()

    def correct(self, old: i64, new: i64, weight: float, unsettled: float) -> None:
        refiner, weight, pace = self.refiner, self.blend.relative(weight), self._pace(unsettled)
        if self._is_comparable():
            lead = refiner.blend.lead(self._second, old, new) - self.blend.lead(
                self._first, old, new
            )
            refiner.rest.earn(weight * lead)
            refiner.blend.correct(self._second, old, new, weight, pace)
        self.blend.correct(self._first, old, new, weight, pace)
        if refiner.is_engaged:
            for part in self.parts:
                if part.label == old or part.label == new:
                    part.learn(1.0 if part.label == new else -1.0, 0.0, weight)
        if not refiner.rest.is_resting:
            refiner.correct(self.parts, old, new, weight)
        refiner.settle()

    def _pace(self, unsettled: float) -> float:
        """Returns how fast the blends may forget, from 0 to 1.

        One that is nimble chases the provisional labels while their corrections are on the way, and
        swings. Its steps go as the root of this, so they shrink as those corrections grow many.
        """
        positives = unsettled * max(self.learners[0].usual_error, 1e-12)
        share = _MOST_UNSETTLED / max(positives, _MOST_UNSETTLED)
        return share * share

    def _judge(self, label: i64, first_chance: float, weight: float, pace: float) -> None:
        """Teaches the second blend, and counts the log loss that it saved."""
        refiner = self.refiner
        if self._is_comparable():
            chance = refiner.blend.learn(self._second, label, weight, pace)
            ratio = max(chance, _LEAST_CHANCE) / max(first_chance, _LEAST_CHANCE)
            refiner.rest.earn(weight * math.log(ratio))
        elif refiner.is_engaged:
            return  # its trial waits for the labels of examples that it had a part in
        refiner.rest.pass_time(weight * (1.0 - first_chance))

    def _is_comparable(self) -> bool:
        """Whether the second stage has a part now, and had one when the example was predicted."""
        refiner = self.refiner
        return refiner.is_engaged and len(refiner.blend.earlier) == len(self.blend.earlier)


def _copy(source: vec[float], target: vec[float], start: i64) -> None:
    for i in range(len(source)):
        target[start + i] = source[i]
