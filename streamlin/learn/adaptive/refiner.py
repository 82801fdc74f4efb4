# mypyc: compiled
"""The adaptive model's second stage. It blends four opinions of each class:

- the first stage's *score*;
- the *vote* of the nearest landmarks, each for its own class;
- the *local* weights of those landmarks, which learn what the rest gets wrong near them;
- *naive Bayes*, for words and sparse numbers.

Each is linear in the row or in the landmarks' shares, and so the result is too.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.learn.adaptive.bayes import Counts, evidence, weight_of
from streamlin.learn.adaptive.blend import INPUTS, Blend
from streamlin.learn.adaptive.landmarks.points import NONE, Landmarks
from streamlin.learn.adaptive.member import EVIDENCE, moderation, narrowed, step_size
from streamlin.learn.adaptive.rest import Rest
from streamlin.learn.arrays import State, zero_floats
from streamlin.learn.row import Row
from streamlin.learn.table import Table

SCORE: Final = 0
VOTE: Final = 1
LOCAL: Final = 2
BAYES: Final = 3

_VOTE: Final = 2.0
_LOCAL_PRIOR: Final = 1.0
# To save time, the landmarks learn from only a share of a class's examples once they know it well.
# The share is no simple fraction, which could fall in step with a stream's own rhythm.
_EARLY_LESSONS: Final = 1000
_LATER_PACE: Final = 0.382


@final
class Refiner:
    """What all classes share. Fill `cells` and `bag` for an example, then `begin`."""

    def __init__(self, binary: bool, landmarks: i64) -> None:
        self.binary = binary
        self.blend = Blend(binary, [0.95, 0.1, 0.2, 0.2], [0.02, 0.05, 0.05, 0.4])
        self.landmarks = Landmarks(landmarks)
        self.words = Counts()
        self.rest = Rest()
        self.cells = Row()  # as `Landmarks.find` takes them
        self.bag = Row()  # the entries that naive Bayes counts
        # Whether it has a part in the answer, and then each opinion's share.
        self.is_engaged = False
        self.shares = vec[float]([1.0, 0.0, 0.0, 0.0])
        # Landmarks know no weights, so they learn only as many examples as the weights add up to.
        self._credit = 0.0
        self._lessons = vec[i64]()  # that they have had of each class

    def begin(self) -> None:
        self.landmarks.find(self.cells)

    def learn(self, parts: list[Refinement], label: i64, weight: float) -> None:
        """Moves the landmarks and counts the words. `weight` is relative to the usual one."""
        self._learn_landmarks(parts, label, weight)
        if self.bag.size:
            self.words.add(self.bag, weight)
            self._count_words(parts, label, weight)

    def correct(self, parts: list[Refinement], old: i64, new: i64, weight: float) -> None:
        self._learn_landmarks(parts, new, weight)
        self._count_words(parts, old, -weight)
        self._count_words(parts, new, weight)

    def settle(self) -> None:
        """Brings `is_engaged` and `shares` up to date, after anything has changed."""
        has_learned = len(self.landmarks.labels) > 0 or self.words.total > 0.0
        was_engaged, self.is_engaged = self.is_engaged, has_learned and not self.rest.is_resting
        if not (was_engaged or self.is_engaged):
            return
        trust = self.rest.trust() if self.is_engaged else 0.0
        for i in range(INPUTS):
            self.shares[i] = trust * self.blend.shares[i]
        self.shares[SCORE] += 1.0 - trust

    def keep_only(self, slots: vec[i64]) -> None:
        self.landmarks.keep_only(slots)
        self.words.keep_only(slots)

    def save(self) -> State:
        return {
            "blend": self.blend.save(),
            "landmarks": self.landmarks.save(),
            "words": self.words.save(),
            "rest": self.rest.save(),
            "credit": self._credit,
            "lessons": list(self._lessons),
        }

    def load(self, state: State, parts: list[Refinement]) -> None:
        self.blend.load(state["blend"])
        self.landmarks.load(state["landmarks"])
        self.words.load(state["words"])
        self.rest.load(state["rest"])
        self._credit, self._lessons = state["credit"], vec[i64](state["lessons"])
        for part in parts:
            part.local.reserve(len(self.landmarks.labels))
        self.settle()

    def _learn_landmarks(self, parts: list[Refinement], label: i64, weight: float) -> None:
        if self.cells.size == 0:
            return
        while len(self._lessons) <= label:
            self._lessons = append(self._lessons, 0)
        pace = 1.0 if self._lessons[label] < _EARLY_LESSONS else _LATER_PACE
        self._credit += pace * min(weight, 1.0)
        if self._credit < 0.5:
            return
        self._credit -= 1.0
        self._lessons[label] += 1
        new = self.landmarks.learn(self.cells, label, len(parts))
        if new != NONE:
            for part in parts:
                part.begin_landmark(new)

    def _count_words(self, parts: list[Refinement], label: i64, weight: float) -> None:
        if not self.binary:
            parts[label].words.add(self.bag, weight)
        elif label == 1:
            parts[0].words.add(self.bag, weight)


@final
class Refinement:
    """One class's part of the second stage. Of two classes, only the positive one has any."""

    def __init__(self, refiner: Refiner) -> None:
        self.refiner = refiner
        self.label: i64 = 1
        self.local = Table({"mean": 0.0, "variance": _LOCAL_PRIOR})  # by landmark
        self.local.reserve(len(refiner.landmarks.labels))
        self.words = Counts()
        self.opinions = zero_floats(INPUTS)  # of the row that was scored last

    def refine(self, row: Row, score: float) -> float:
        """Takes the first stage's score, and returns the whole model's."""
        refiner, opinions = self.refiner, self.opinions
        nearest, shares = refiner.landmarks.nearest, refiner.shares
        vote = local = bayes = 0.0
        for i in range(nearest.size):
            vote += self._vote_of(nearest.slots[i]) * nearest.values[i]
            local += self.local.cells[2 * nearest.slots[i]] * nearest.values[i]
        if refiner.words.total > 0.0:
            bayes = evidence(self.words, refiner.words, row)
        opinions[SCORE], opinions[VOTE] = score, vote
        opinions[LOCAL], opinions[BAYES] = local, bayes
        landmarks = shares[VOTE] * vote + shares[LOCAL] * local
        return shares[SCORE] * score + landmarks + shares[BAYES] * bayes

    def learn(self, error: float, curvature: float, weight: float) -> None:
        """Teaches the nearest landmarks' weights the whole model's error, y − p."""
        nearest, cells, variance = self.refiner.landmarks.nearest, self.local.cells, 0.0
        for i in range(nearest.size):
            variance += cells[2 * nearest.slots[i] + 1] * nearest.values[i] * nearest.values[i]
        step = step_size(variance, error, weight)
        curvature *= EVIDENCE * weight * moderation(variance)
        for i in range(nearest.size):
            at, share = 2 * nearest.slots[i], nearest.values[i]
            cells[at] += cells[at + 1] * share * step
            cells[at + 1] = narrowed(cells[at + 1], share * share * curvature, _LOCAL_PRIOR, 0.0)

    def begin_landmark(self, landmark: i64) -> None:
        self.local.reserve(landmark + 1)
        self.local.cells[2 * landmark], self.local.cells[2 * landmark + 1] = 0.0, _LOCAL_PRIOR

    def weight(self, slot: i64, first_weight: float) -> float:
        """Returns the whole model's weight for a slot, given the first stage's."""
        refiner = self.refiner
        weight = refiner.shares[SCORE] * first_weight
        if refiner.is_engaged and refiner.words.total > 0.0:
            weight += refiner.shares[BAYES] * weight_of(self.words, refiner.words, slot)
        return weight

    def landmark_weight(self, landmark: i64) -> float:
        """Returns what a landmark adds to the score, when its share is 1."""
        shares = self.refiner.shares
        local = self.local.cells[2 * landmark]
        return shares[VOTE] * self._vote_of(landmark) + shares[LOCAL] * local

    def save(self) -> State:
        local = self.local.save(len(self.refiner.landmarks.labels))
        return {"local": local, "words": self.words.save()}

    def load(self, state: State) -> None:
        self.local.load(state["local"])
        self.words.load(state["words"])

    def _vote_of(self, landmark: i64) -> float:
        is_own = self.refiner.landmarks.labels[landmark] == self.label
        if self.refiner.binary:
            return _VOTE if is_own else -_VOTE
        return 2.0 * _VOTE if is_own else 0.0
