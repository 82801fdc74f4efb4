# mypyc: compiled
"""One logistic learner of the adaptive model, apart from its per-feature numbers.

Each weight has a mean m and a variance v. For a row x, with c = 1/√(1 + Σvx²/4) and p = σ(c·Σmx):

    m ← m + v·x·c·(y − p)
    v ← v / (1 + v·x²·c·p(1 − p)/2),  then  v ← v + f·|y − p|·(prior − v)

c moderates the score by its uncertainty. It also bounds a step at two deviations of the weight.
Forgetting, f, goes by errors and not by examples, so that rare classes are remembered as long.
"""

import math
from typing import Final, final

from streamlin.learn.learner import sigmoid

# The steepest slope of the logistic function.
_SLOPE: Final = 0.25
# Variances are independent here though features seldom are, so an example counts for less.
EVIDENCE: Final = 0.5


def moderation(variance: float) -> float:
    """c, for a score of this variance."""
    return 1.0 / math.sqrt(1.0 + _SLOPE * variance)


def step_size(variance: float, residual: float, weight: float) -> float:
    """c·(y − p), times the example's weight as far as that does not overshoot."""
    shrink = moderation(variance)
    movement = variance * shrink * shrink * abs(residual)
    return shrink * residual * weight / (1.0 + max(0.0, weight - 1.0) * _SLOPE * movement)


@final
class Member:
    def __init__(self, prior: float, forgetfulness: float, restless: bool = False) -> None:
        """A `restless` member's variances stay at the prior."""
        self.restless = restless
        self.prior = prior
        self.forgetfulness = forgetfulness
        self.bias = 0.0
        self.bias_variance = prior
        # The recent mean of c. Predictions use it, so their weights do not depend on the row.
        self.usual_moderation = 0.0
        # Σmx and Σvx² of the row that was scored last, and what `learn` makes of them.
        self.score = 0.0
        self.variance = 0.0
        self.error = 0.0
        self.step = 0.0
        self.curvature = 0.0
        self.forgetting = 0.0

    def take(self, score: float, variance: float) -> float:
        """Adds the bias to a row's sums, and gives this member's opinion."""
        self.score = score + self.bias
        self.variance = variance + self.bias_variance
        return self.usual_moderation * self.score

    def aim(self, target: float, weight: float) -> float:
        """Sets `step`, `curvature` and `forgetting` for the features, and returns c."""
        shrink = moderation(self.variance)
        probability = sigmoid(shrink * self.score)
        self.error = abs(target - probability)
        self.step = step_size(self.variance, target - probability, weight)
        self.curvature = EVIDENCE * weight * shrink * probability * (1.0 - probability)
        self.forgetting = self.forgetfulness * self.error
        return shrink

    def learn(self, target: float, weight: float, rate: float) -> None:
        """Takes `aim`, and learns the bias."""
        shrink = self.aim(target, weight)
        self.bias += self.bias_variance * self.step
        if not self.restless:
            self.bias_variance = narrowed(
                self.bias_variance, self.curvature, self.prior, self.forgetting
            )
        self.usual_moderation += rate * (shrink - self.usual_moderation)

    def correct(self, change: float, weight: float) -> None:
        """As `learn`, for a label that has changed by ±1. No variance changes: it is no news."""
        self.step = step_size(self.variance, change, weight)
        self.curvature = self.forgetting = 0.0
        self.bias += self.bias_variance * self.step

    def save(self) -> list[float]:
        return [self.bias, self.bias_variance, self.usual_moderation]

    def load(self, state: list[float]) -> None:
        self.bias, self.bias_variance, self.usual_moderation = state


def narrowed(variance: float, evidence: float, prior: float, forgetting: float) -> float:
    return (1.0 - forgetting) * variance / (1.0 + variance * evidence) + forgetting * prior
