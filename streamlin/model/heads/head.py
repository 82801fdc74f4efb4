# mypyc: compiled
"""One model of the panel: it turns a row into a prediction."""

from collections.abc import Callable

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.learn.arrays import State
from streamlin.learn.learner import Learner, logit, sigmoid
from streamlin.learn.row import Row


def class_of(target: float) -> i64:
    """The index that a target stands for. Of two classes it is found without a slow conversion."""
    if target <= 1.0:
        return i64(target > 0.5)
    return i64(target)


class Head:
    """`predict` leaves its answer in the attributes; `learn` follows it, on the same example."""

    def __init__(self) -> None:
        self.choice: i64 = -1  # no class is known yet
        # Of the positive class if there are two, else of the chosen one.
        self.score = 0.0
        self.probability = 0.0
        self.probabilities = vec[float]()
        # With two classes: the log odds of `probability`.
        self.log_odds = 0.0
        self.number = 0.0  # the prediction, in regression
        # What the head wants kept beside a prediction, for `recall`.
        self.opinions = vec[float]()
        self.can_correct = False

    def reserve(self, slots: i64) -> None:
        for learner in self.learners():
            learner.reserve(slots)

    def keep_only(self, slots: vec[i64]) -> None:
        """Renumbers these slots, which ascend, from 0, and forgets all others."""
        for learner in self.learners():
            learner.keep_only(slots)

    def slot_bytes(self) -> i64:
        """The memory that each slot takes."""
        total: i64 = 0
        for learner in self.learners():
            total += learner.slot_bytes()
        return total

    def predict(self, row: Row) -> None:
        raise NotImplementedError

    def learn_target(self, row: Row, target: float, weight: float) -> bool:
        """Learns a target of any task. A head that predicts classes overrides `learn` instead."""
        return self.learn(row, class_of(target), weight)

    def learn_provisionally(self, row: Row, target: float, weight: float, unsettled: float) -> bool:
        """Learns one of so many `unsettled` labels. `row` may lack entries that were scored."""
        return self.learn_target(row, target, weight)

    def correct_provisional(
        self, row: Row, old: float, new: float, weight: float, unsettled: float
    ) -> None:
        self.correct_target(row, old, new, weight)

    def learn_part(self, part: Row, target: float, weight: float) -> None:
        """Teaches only these entries of the row. It needs two classes, and `can_correct`."""
        for learner in self.learners():
            learner.fit_part(part, self.score, 2.0 * target - 1.0, weight)

    def correct_target(self, row: Row, old: float, new: float, weight: float) -> None:
        self.correct(row, class_of(old), class_of(new), weight)

    def learn(self, row: Row, label: i64, weight: float) -> bool:
        """True if that was an update. `label` may be of a class that `predict` did not know."""
        raise NotImplementedError

    def correct(self, row: Row, old: i64, new: i64, weight: float) -> None:
        """Follows `predict`, on an example that it once learned as `old`, if it `can_correct`."""
        raise NotImplementedError

    def recall(self, opinions: vec[float]) -> None:
        """Precedes `learn` for a late label, with the `opinions` of the prediction back then."""

    def answer_as(self, other: Head) -> None:
        self.choice = other.choice
        self.score = other.score
        self.log_odds = other.log_odds
        self.probability = other.probability
        self.probabilities = other.probabilities

    def choose(self, cut: float) -> None:
        """Chooses between two classes: the positive one if the log odds are above `cut`."""
        # A model that has learned nothing gives even odds, and must not flag everything.
        self.choice = i64(self.log_odds > cut) & i64(self.log_odds != 0.0)

    def learners(self) -> list[Learner]:
        """One for two classes, else one for each class; none if the model is not ours."""
        return []

    def scoring_learner(self) -> Learner | None:
        """The learner that gave `score`."""
        learners = self.learners()
        return learners[self.choice if len(learners) > 1 else 0] if learners else None

    def save(self, slots: i64) -> State:
        return {"learners": [learner.save(slots) for learner in self.learners()]}

    def load(self, state: State) -> None:
        for learner, stored in zip(self.learners(), state["learners"], strict=False):
            learner.load(stored)


class Binary(Head):
    def __init__(self, learner: Learner, threshold: float) -> None:
        super().__init__()
        self.learner = learner
        self.cut = logit(threshold)
        self.probabilities = vec[float]([0.5, 0.5])
        self.can_correct = learner.can_correct()

    def reserve(self, slots: i64) -> None:
        self.learner.reserve(slots)

    def predict(self, row: Row) -> None:
        self.score = self.learner.score(row)
        self.answer(self.score)

    def answer(self, log_odds: float) -> None:
        self.log_odds = log_odds
        self.choose(self.cut)
        self.probability = sigmoid(log_odds)
        self.probabilities[0] = 1.0 - self.probability
        self.probabilities[1] = self.probability

    def learn(self, row: Row, label: i64, weight: float) -> bool:
        return self.learner.learn(row, self.score, label == 1, weight)

    def correct(self, row: Row, old: i64, new: i64, weight: float) -> None:
        self.learner.correct(row, new == 1, weight)

    def learners(self) -> list[Learner]:
        return [self.learner]


class OneVsRest(Head):
    """A learner for each class. The highest score wins, so saturated probabilities cannot tie."""

    def __init__(self, make_learner: Callable[[], Learner], classes: i64) -> None:
        super().__init__()
        self.make_learner = make_learner
        self.members: list[Learner] = []
        self.scores = vec[float]()
        self.slots: i64 = 0
        self.can_correct = make_learner().can_correct()
        for _ in range(classes):
            self._add_member()

    def reserve(self, slots: i64) -> None:
        self.slots = slots
        super().reserve(slots)

    def predict(self, row: Row) -> None:
        classes: i64 = len(self.members)
        if classes == 0:
            return
        best: i64 = 0
        for i in range(classes):
            self.scores[i] = self.members[i].score(row)
            if self.scores[i] > self.scores[best]:
                best = i
        self.choice = best
        self.score = self.scores[best]
        total = 0.0
        for i in range(classes):
            self.probabilities[i] = self.share(self.scores[i])
            total += self.probabilities[i]
        for i in range(classes):
            self.probabilities[i] = self.probabilities[i] / total if total else 1.0 / float(classes)
        self.probability = self.probabilities[best]

    def share(self, score: float) -> float:
        """A class's probability, before they are made to add up to 1."""
        return sigmoid(score)

    def learn(self, row: Row, label: i64, weight: float) -> bool:
        self._add_members_up_to(label, row)
        updated = False
        for i in range(len(self.members)):
            if self.members[i].learn(row, self.scores[i], i == label, weight):
                updated = True
        return updated

    def correct(self, row: Row, old: i64, new: i64, weight: float) -> None:
        is_known = new < len(self.members)
        self._add_members_up_to(max(old, new), row)
        self.members[old].correct(row, False, weight)
        if is_known:
            self.members[new].correct(row, True, weight)
        else:
            self.members[new].learn(row, self.scores[new], True, weight)

    def learners(self) -> list[Learner]:
        return self.members

    def _add_members_up_to(self, label: i64, row: Row) -> None:
        while len(self.members) <= label:
            member = self._add_member()
            self.scores[len(self.members) - 1] = member.score(row)

    def _add_member(self) -> Learner:
        member = self.make_learner()
        member.reserve(self.slots)
        self.members.append(member)
        self.scores = append(self.scores, 0.0)
        self.probabilities = append(self.probabilities, 0.0)
        return member
