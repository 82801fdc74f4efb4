# mypyc: compiled
"""How far a stage of the adaptive model trusts each of its opinions.

The blend is itself a logistic regression, over four inputs and with a full covariance S. Its
shares are free to be negative and need not add up to 1, so it calibrates as well as mixes. For
inputs u, with h = p(1 − p) and c = 1/√(1 + uᵀSu/4):

    shares ← shares + Su·c·(y − p)
    S ← S − Su(Su)ᵀ·h / (1 + h·uᵀSu),  then  S ← S + f·|y − p|·(prior − S)
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamlin.learn.adaptive.member import step_size
from streamlin.learn.arrays import State
from streamlin.learn.learner import clamp, finite_score, sigmoid

INPUTS: Final = 4
NO_CHANCE: Final = -1.0

_FORGETTING: Final = 1e-4
# Of uᵀSu, by one example. Nearer to all of it, rounding could make S indefinite.
_MOST_REMOVED: Final = 0.99
# The usual weight of an example is a mean over about this many.
_WEIGHTS_REMEMBERED: Final = 1000
_EARLIER_PART: Final = 0.8
_LARGEST_LEAD: Final = 9.0


@final
class Blend:
    def __init__(self, binary: bool, shares: list[float], priors: list[float]) -> None:
        """`shares` are those that it starts with, and `priors` their variances."""
        self.binary = binary
        self.shares = vec[float](shares)
        self.priors = vec[float](priors)
        self.covariance = vec[float](
            [priors[i] if i == j else 0.0 for i in range(INPUTS) for j in range(INPUTS)]
        )
        # As if one example of weight 1 had come first.
        self.examples: i64 = 1
        self.usual_weight = 1.0
        # If the next label is late: the opinions from the time of its prediction.
        self.earlier = vec[float]()
        self._forgetting = 0.0  # in the lesson at hand
        self._direction = vec[float]([0.0] * INPUTS)
        self._lead = vec[float]([0.0] * INPUTS)

    def count(self, weight: float) -> None:
        """Takes in an example's weight, once, before anything learns the example."""
        if weight > 0.0:
            self.examples = min(self.examples + 1, _WEIGHTS_REMEMBERED)
            self.usual_weight += (weight - self.usual_weight) / float(self.examples)

    def forget_earlier(self) -> None:
        if len(self.earlier):
            self.earlier = vec[float]()

    def relative(self, weight: float) -> float:
        """Weights say which examples matter more; their own unit should not matter."""
        return weight / self.usual_weight

    def mix(self, opinions: vec[float], start: i64) -> float:
        total = 0.0
        for i in range(INPUTS):
            total += self.shares[i] * opinions[start + i]
        return total

    def learn(self, opinions: vec[float], label: i64, weight: float, pace: float) -> float:
        """Returns the chance that it gave the label, or NO_CHANCE. `weight` is a `relative` one.

        It forgets at `pace` times the usual rate.

        A late label counts mostly against the `earlier` opinions. They show who is right across
        the delay, where a fresh trend would flatter itself. Today's opinions keep a part, as they
        show soonest who has adapted to a change.
        """
        self._forgetting = pace * _FORGETTING
        if len(self.earlier) == 0:
            return self._learn_from(opinions, label, weight)
        chance = self._learn_from(self.earlier, label, _EARLIER_PART * weight)
        self._learn_from(opinions, label, (1.0 - _EARLIER_PART) * weight)
        return chance

    def lead(self, opinions: vec[float], old: i64, new: i64) -> float:
        """Returns by how much its log loss would have been less for `new` than for `old`."""
        if len(self.earlier):
            opinions = self.earlier
        if self.binary:
            return float(new - old) * clamp(self.mix(opinions, 0), _LARGEST_LEAD)
        if max(old, new) * INPUTS >= len(opinions):
            return 0.0
        lead = self.mix(opinions, new * INPUTS) - self.mix(opinions, old * INPUTS)
        return clamp(finite_score(lead), _LARGEST_LEAD)

    def correct(self, opinions: vec[float], old: i64, new: i64, weight: float, pace: float) -> None:
        """Takes the step by which learning the `new` label would have differed from the `old`."""
        earlier, self._forgetting = self.earlier, pace * _FORGETTING
        if len(earlier):
            self._correct_from(earlier, old, new, _EARLIER_PART * weight)
            weight *= 1.0 - _EARLIER_PART
        self._correct_from(opinions, old, new, weight)

    def save(self) -> State:
        return {
            "shares": list(self.shares),
            "covariance": list(self.covariance),
            "examples": self.examples,
            "usual_weight": self.usual_weight,
        }

    def load(self, state: State) -> None:
        self.shares = vec[float](state["shares"])
        self.covariance = vec[float](state["covariance"])
        self.examples = state["examples"]
        self.usual_weight = state["usual_weight"]

    def _learn_from(self, opinions: vec[float], label: i64, weight: float) -> float:
        if not self.binary:
            return self._learn_softmax(opinions, label, weight)
        probability = sigmoid(self.mix(opinions, 0))
        self._update(opinions, probability, float(label), weight)
        return probability if label else 1.0 - probability

    def _correct_from(self, opinions: vec[float], old: i64, new: i64, weight: float) -> None:
        if self.binary:
            # A probability of exactly 0 or 1 does not narrow the covariance.
            self._update(opinions, float(old), float(new), weight)
        elif max(old, new) * INPUTS < len(opinions):
            for i in range(INPUTS):
                self._lead[i] = opinions[new * INPUTS + i] - opinions[old * INPUTS + i]
            self._update(self._lead, 0.0, 1.0, weight)

    def _learn_softmax(self, opinions: vec[float], label: i64, weight: float) -> float:
        """Learns from the opinions of each class in turn; one too new to have any teaches nothing.

        The inputs are the true class's lead over its rivals, which are weighed by their chances.
        """
        own = label * INPUTS
        if own >= len(opinions):
            return NO_CHANCE
        highest = self.mix(opinions, own)
        for start in range(0, len(opinions), INPUTS):
            highest = max(highest, self.mix(opinions, start))
        lead, rivals = self._lead, 0.0
        for i in range(INPUTS):
            lead[i] = 0.0
        for start in range(0, len(opinions), INPUTS):
            if start != own:
                odds = math.exp(self.mix(opinions, start) - highest)
                rivals += odds
                for i in range(INPUTS):
                    lead[i] += odds * (opinions[own + i] - opinions[start + i])
        odds = math.exp(self.mix(opinions, own) - highest)
        if rivals > 0.0:
            for i in range(INPUTS):
                lead[i] /= rivals
            self._update(lead, odds / (odds + rivals), 1.0, weight)
        return odds / (odds + rivals)

    def _update(self, inputs: vec[float], probability: float, target: float, weight: float) -> None:
        shares, covariance, direction = self.shares, self.covariance, self._direction
        variance = 0.0
        for i in range(INPUTS):
            total = 0.0
            for j in range(INPUTS):
                total += covariance[i * INPUTS + j] * inputs[j]
            direction[i] = total
            variance += total * inputs[i]
        if variance <= 0.0:
            return
        step = step_size(variance, target - probability, weight)
        curvature = weight * probability * (1.0 - probability)
        narrowing = min(curvature / (1.0 + curvature * variance), _MOST_REMOVED / variance)
        forgetting = self._forgetting * abs(target - probability)
        for i in range(INPUTS):
            shares[i] += direction[i] * step
            for j in range(INPUTS):
                narrower = covariance[i * INPUTS + j] - direction[i] * direction[j] * narrowing
                covariance[i * INPUTS + j] = (1.0 - forgetting) * narrower
            covariance[i * INPUTS + i] += forgetting * self.priors[i]
