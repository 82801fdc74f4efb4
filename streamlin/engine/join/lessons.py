# mypyc: compiled
"""Teaches the panel an example that has waited, and scores what was said of it at the time.

A waiting example's body is its weight (a double), the length of its features (4 bytes), the
features as JSON, and the panel's forecast. All is little-endian.
"""

from typing import Final, final

from librt.strings import BytesWriter, read_f64_le, read_i32_le, write_f64_le, write_i32_le
from mypy_extensions import i32, i64

from streamlin.engine.scoring.panel import Panel
from streamlin.engine.scoring.tallies import NAMED_CLASSES, OTHER_CLASSES
from streamlin.messages.reader import MessageReader
from streamlin.model.model import ALL_HEADS, CORRECTABLE_HEADS, OTHER_HEADS

NEGATIVE: Final = 0.0
_LENGTH: Final = 8
_FEATURES: Final = 12


@final
class Lessons:
    """If the limits have shrunk since an example came, its lesson raises BadMessageError.

    Nothing has changed when it does.
    """

    def __init__(self, panel: Panel, reader: MessageReader) -> None:
        self.panel = panel
        self.reader = reader  # its own, as it reads stored features while a message is open
        self.can_correct = any([head.can_correct for head in panel.model.heads])  # noqa: C419
        self._can_all_correct = all([head.can_correct for head in panel.model.heads])  # noqa: C419
        self._out = BytesWriter()

    def target_of(self, label: object) -> float:
        """Raises BadMessageError for a label that the task does not allow."""
        return self.panel.model.task.read(label)

    def name_of(self, target: float) -> str:
        """Names a target in the counts of corrections."""
        names = self.panel.model.task.names
        return names[int(target)] if 0 <= target < min(len(names), NAMED_CLASSES) else OTHER_CLASSES

    def body_of(self, features: bytes, weight: float) -> bytes:
        """Packs the example that was predicted last."""
        out = self._out
        begin_body(out, features, weight)
        self.panel.write_forecast(out)
        return out.getvalue()

    def learn(self, body: bytes, label: object, target: float, is_scored: bool) -> None:
        """Scores an example and has every model learn it. `label` spells a class that is new."""
        self._predict(body)
        self._admit(body, label, target)
        self._teach(body, target, is_scored, ALL_HEADS)

    def learn_provisionally(self, body: bytes, target: float, time: i64, timeout: i64) -> None:
        """Teaches the models that can be corrected later. The example waits for `timeout`."""
        self.panel.model.expect_provisional(time, timeout)
        self._predict(body)
        self._teach(body, target, False, CORRECTABLE_HEADS)

    def conclude(self, body: bytes, target: float, is_scored: bool) -> None:
        """Scores an example that was learned provisionally, and teaches what was left out."""
        panel = self.panel
        if not self._can_all_correct or panel.model.bursts.any_found:
            self._predict(body)
            panel.learn(target, read_f64_le(body, 0), OTHER_HEADS)
        if is_scored and panel.recall(body, _forecast_start(body), target):
            panel.score(target)

    def correct(
        self, body: bytes, old: float, label: object, new: float, was_provisional: bool
    ) -> None:
        panel, weight = self.panel, read_f64_le(body, 0)
        self._predict(body)
        self._admit(body, label, new)
        # Otherwise a rollback has replaced the classes, and `old` may mean another by now.
        if panel.recall(body, _forecast_start(body), new):
            panel.rank_again(old, new, weight)
            if weight > 0.0 and self.can_correct:
                panel.remind_models(body)
            panel.correct(old, new, weight, was_provisional)

    def _predict(self, body: bytes) -> None:
        self.panel.model.predict(self.reader.read_features(body[_FEATURES : _forecast_start(body)]))

    def _admit(self, body: bytes, label: object, target: float) -> None:
        if read_f64_le(body, 0) > 0.0:
            self.panel.model.task.admit(label, target)

    def _teach(self, body: bytes, target: float, is_scored: bool, heads: i64) -> None:
        panel, weight = self.panel, read_f64_le(body, 0)
        if panel.recall(body, _forecast_start(body), target):
            if is_scored:
                panel.score(target)
            panel.rank(target, weight)
            if weight > 0.0:
                panel.remind_models(body)
        panel.learn(target, weight, heads)


def begin_body(out: BytesWriter, features: bytes, weight: float) -> None:
    """Empties `out`, and writes all of a body but its forecast."""
    out.truncate(0)
    write_f64_le(out, weight)
    write_i32_le(out, i32(len(features)))
    out.write(features)


def _forecast_start(body: bytes) -> i64:
    return _FEATURES + i64(read_i32_le(body, _LENGTH))
