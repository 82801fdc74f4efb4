# mypyc: compiled
"""One class of the adaptive model. Its first stage blends logistic learners of three tempers:

- *steady* expects small weights that stay put. It wins on noisy data.
- *bold* expects large ones, and alone reads the bins. It wins on clean or curved data.
- *nimble* never grows sure of a weight. It wins under drift.

The blend also reads the trend of the latest labels. The second stage then refines the score.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamlin.learn.adaptive.blend import INPUTS, Blend
from streamlin.learn.adaptive.member import Member, narrowed
from streamlin.learn.adaptive.refiner import SCORE, Refinement, Refiner
from streamlin.learn.arrays import State
from streamlin.learn.learner import Learner, finite_score
from streamlin.learn.row import Row

STEADY: Final = 0
BOLD: Final = 1
NIMBLE: Final = 2
TREND: Final = 3

_STEADY_PRIOR: Final = 0.125
_STEADY_FORGETTING: Final = 5e-6
_BOLD_PRIOR: Final = 8.0
_BOLD_FORGETTING: Final = 5e-5
_NIMBLE_VARIANCE: Final = 8.0
_TREND_DECAY: Final = 0.75
# The members' usual moderation is a mean over about this many examples.
_RECENT: Final = 50
# A member leaves its features alone if its error is below this, and below a share of the usual
# one. The share keeps it learning from the negatives where positives are rare.
_NEGLIGIBLE: Final = 0.003
_NEGLIGIBLE_SHARE: Final = 0.05
_ERRORS_REMEMBERED: Final = 2000.0
# Only unscaled numbers reach this squared length. Such a row is not learned, as it could overflow.
_LONGEST_ROW: Final = 1e100

# A slot's columns. The nimble member's variance is constant, so it has none.
_STEADY_MEAN: Final = 0
_STEADY_VARIANCE: Final = 1
_BOLD_MEAN: Final = 2
_BOLD_VARIANCE: Final = 3
_NIMBLE_MEAN: Final = 4
_STRIDE: Final = 5


@final
class Adaptive(Learner):
    def __init__(self, blend: Blend, refiner: Refiner) -> None:
        """The learners of a multiclass model share one `blend` and one `refiner`."""
        super().__init__(
            {
                "steady": 0.0,
                "steady_variance": _STEADY_PRIOR,
                "bold": 0.0,
                "bold_variance": _BOLD_PRIOR,
                "nimble": 0.0,
            }
        )
        self.blend = blend
        self.refiner = refiner
        self.refinement = Refinement(refiner)
        self.steady = Member(_STEADY_PRIOR, _STEADY_FORGETTING)
        self.bold = Member(_BOLD_PRIOR, _BOLD_FORGETTING)
        self.nimble = Member(_NIMBLE_VARIANCE, 0.0, restless=True)
        self.trend = 0.0
        self.usual_error = 0.0
        self.examples: i64 = 0
        # Of the row that was scored last.
        self.opinions = vec[float]([0.0] * INPUTS)
        self.learnable = True

    def keep_only(self, slots: vec[i64]) -> None:
        super().keep_only(slots)
        self.refinement.words.keep_only(slots)

    def slot_bytes(self) -> i64:
        return super().slot_bytes() + self.refinement.words.table.stride * 8

    def score(self, row: Row) -> float:
        self.table.touch(row)
        cells, slots, values = self.table.cells, row.slots, row.values
        steady = steady_variance = bold = bold_variance = nimble = length = 0.0
        for i in range(row.plain):
            at, value = slots[i] * _STRIDE, values[i]
            square = value * value
            steady += cells[at + _STEADY_MEAN] * value
            steady_variance += cells[at + _STEADY_VARIANCE] * square
            bold += cells[at + _BOLD_MEAN] * value
            bold_variance += cells[at + _BOLD_VARIANCE] * square
            nimble += cells[at + _NIMBLE_MEAN] * value
            length += square
        for i in range(row.plain, row.size):
            at, value = slots[i] * _STRIDE, values[i]
            bold += cells[at + _BOLD_MEAN] * value
            bold_variance += cells[at + _BOLD_VARIANCE] * value * value
        self.learnable = length < _LONGEST_ROW
        opinions = self.opinions
        opinions[STEADY] = self.steady.take(steady, steady_variance)
        opinions[BOLD] = self.bold.take(bold, bold_variance)
        opinions[NIMBLE] = self.nimble.take(nimble, _NIMBLE_VARIANCE * length)
        opinions[TREND] = self.trend
        score = finite_score(self.blend.mix(opinions, 0))
        if self.refiner.is_engaged:
            return finite_score(self.refinement.refine(row, score))
        return score

    def learn(self, row: Row, score: float, positive: bool, weight: float) -> bool:
        """Teaches the members. `Stages` teaches the rest, once for all classes."""
        if weight == 0.0 or not self.learnable:
            return False
        target = 1.0 if positive else 0.0
        weight = self.blend.relative(weight)
        self.examples += 1
        rate = 1.0 / float(min(self.examples, _RECENT))
        self.steady.learn(target, weight, rate)
        self.bold.learn(target, weight, rate)
        self.nimble.learn(target, weight, rate)
        self.trend = _TREND_DECAY * self.trend + target - 0.5
        self.usual_error += (self.bold.error - self.usual_error) / _ERRORS_REMEMBERED
        negligible = min(_NEGLIGIBLE, _NEGLIGIBLE_SHARE * self.usual_error)
        if weight * self.steady.error > negligible:
            _learn_features(self.steady, self.table.cells, _STEADY_MEAN, row, row.plain)
        if weight * self.bold.error > negligible:
            _learn_features(self.bold, self.table.cells, _BOLD_MEAN, row, row.size)
        if weight * self.nimble.error > negligible:
            self._learn_nimbly(row)
        return True

    def can_correct(self) -> bool:
        return True

    def correct(self, row: Row, positive: bool, weight: float) -> None:
        if self.learnable:
            change, weight = 1.0 if positive else -1.0, self.blend.relative(weight)
            self.steady.correct(change, weight)
            self.bold.correct(change, weight)
            self.nimble.correct(change, weight)
            self._teach_members(row)

    def fit_part(self, part: Row, score: float, y: float, weight: float) -> None:
        if self.learnable:
            target, weight = 0.5 + 0.5 * y, self.blend.relative(weight)
            self.steady.aim(target, weight)
            self.bold.aim(target, weight)
            self.nimble.aim(target, weight)
            self._teach_members(part)

    def weight(self, slot: i64) -> float:
        cells, at = self.table.cells, slot * _STRIDE
        first = self._blended(
            cells[at + _STEADY_MEAN], cells[at + _BOLD_MEAN], cells[at + _NIMBLE_MEAN]
        )
        return self.refinement.weight(slot, first)

    def intercept(self) -> float:
        biases = self._blended(self.steady.bias, self.bold.bias, self.nimble.bias)
        return self.refiner.shares[SCORE] * (biases + self.blend.shares[TREND] * self.trend)

    def save(self, slots: i64) -> State:
        return {
            "columns": self.table.save(slots),
            "members": [self.steady.save(), self.bold.save(), self.nimble.save()],
            "blend": self.blend.save(),
            "trend": self.trend,
            "examples": self.examples,
            "usual_error": self.usual_error,
            "refinement": self.refinement.save(),
        }

    def load(self, state: State) -> None:
        self.table.load(state["columns"])
        self.steady.load(state["members"][STEADY])
        self.bold.load(state["members"][BOLD])
        self.nimble.load(state["members"][NIMBLE])
        self.blend.load(state["blend"])
        self.trend = state["trend"]
        self.examples = state["examples"]
        if "refinement" in state:  # format 1 has neither
            self.usual_error = state["usual_error"]
            self.refinement.load(state["refinement"])

    def _teach_members(self, row: Row) -> None:
        _learn_features(self.steady, self.table.cells, _STEADY_MEAN, row, row.plain)
        _learn_features(self.bold, self.table.cells, _BOLD_MEAN, row, row.size)
        self._learn_nimbly(row)

    def _learn_nimbly(self, row: Row) -> None:
        cells, slots, values = self.table.cells, row.slots, row.values
        step = _NIMBLE_VARIANCE * self.nimble.step
        for i in range(row.plain):
            cells[slots[i] * _STRIDE + _NIMBLE_MEAN] += values[i] * step

    def _blended(self, steady: float, bold: float, nimble: float) -> float:
        shares = self.blend.shares
        return (
            shares[STEADY] * self.steady.usual_moderation * steady
            + shares[BOLD] * self.bold.usual_moderation * bold
            + shares[NIMBLE] * self.nimble.usual_moderation * nimble
        )


def _learn_features(member: Member, cells: vec[float], column: i64, row: Row, count: i64) -> None:
    """Teaches a member the row's first entries. Its means are in `column`, its variances next."""
    slots, values = row.slots, row.values
    step, curvature = member.step, member.curvature
    prior, forgetting = member.prior, member.forgetting
    for i in range(count):
        at, value = slots[i] * _STRIDE + column, values[i]
        variance = cells[at + 1]
        cells[at] += variance * value * step
        cells[at + 1] = narrowed(variance, value * value * curvature, prior, forgetting)
