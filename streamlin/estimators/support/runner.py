# mypyc: compiled
"""The whole of `predict_one` and `learn_one`, so that each is a single call into compiled code."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from streamlin.errors import BadMessageError, quoted
from streamlin.estimators.support.labels import Labels
from streamlin.learn.arrays import State
from streamlin.messages.assemble import build_walker
from streamlin.messages.walker import Walker
from streamlin.model.heads.head import Head
from streamlin.model.model import Model
from streamlin.settings import LimitSettings

HEAVIEST: Final = 1e12
_NOT_SCORED: Final = -1


@final
class Runner:
    def __init__(self, model: Model, head: Head, labels: Labels, limits: LimitSettings) -> None:
        self.model = model
        self.head = head
        self.labels = labels
        self.walker: Walker = build_walker(model.encoder.rules, limits)
        self.class_weights: dict[object, Any] = {}
        # Each may move the weights of the example's features, once it is known to be sound.
        self.before_learning: list[Callable[[Model], None]] = []
        # How many slots there were, provisional ones too, while the heads hold their prediction
        # for the tape. So `learn_one` after `predict_one` need not score again.
        self._scored_with: i64 = _NOT_SCORED

    def read(self, x: Any) -> None:
        if not isinstance(x, dict) and hasattr(x, "items"):
            x = dict(x.items())
        encoder, tape = self.model.encoder, self.walker.tape
        is_scored = self._scored_with == len(encoder.vocabulary.keys) and encoder.tape is tape
        self._scored_with = _NOT_SCORED
        if not (self.walker.walk(x) and is_scored):
            self.model.predict(tape)
        self._scored_with = len(encoder.vocabulary.keys)

    def predict(self, x: object) -> object:
        self.read(x)
        return self.labels.prediction(self.head)

    def probabilities(self, x: object) -> dict[object, float]:
        self.read(x)
        chances = self.head.probabilities
        by_label: dict[object, float] = {}
        for index in range(len(chances)):
            by_label[self.labels.label(index)] = chances[index]
        return by_label

    def learn(self, x: object, y: object, w: Any) -> None:
        weight = w if type(w) is float else _to_weight(w)
        if self.class_weights:
            weight *= float(self.class_weights.get(self._label_of(y), 1.0))
        if not 0.0 <= weight <= HEAVIEST:
            raise BadMessageError("bad_weight", f"weight {quoted(weight)} is not from 0 to 1e12")
        target = self.labels.target(y)
        self.read(x)
        # River's models count such an example, and apply their penalties. Scaling must not.
        if weight == 0.0 and (self.model.encoder.numbers.scale or self.model.encoder.bins):
            return
        self.labels.admit(y, target)
        self._scored_with = _NOT_SCORED
        for prepare in self.before_learning:
            prepare(self.model)
            self.head.predict(self.model.encoder.row)
        self.model.learn(target, weight)

    def save(self) -> State:
        return {"model": self.model.save(), "labels": self.labels.save()}

    def _label_of(self, y: object) -> object:
        index: i64 = self.labels.index(y)
        return self.labels.label(index) if self.labels.task.binary else y


def _to_weight(w: Any) -> float:
    try:
        return float(w)
    except TypeError, ValueError, OverflowError:
        raise BadMessageError("bad_weight", f"weight {quoted(w)} is not a number") from None
