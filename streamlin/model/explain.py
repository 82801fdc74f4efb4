"""Why a model predicted what it did."""

from collections import defaultdict

import numpy as np

from streamlin.features.naming import describe, origin
from streamlin.learn.learner import Learner
from streamlin.model.heads.head import Head
from streamlin.model.landmarks import landmark_weights, nearest_landmarks
from streamlin.model.model import Model


def contributions(model: Model, head: Head, most: int | None = None) -> dict[str, float]:
    """Returns each feature's part of the last score, strongest first. A number's has its bins."""
    learner = head.scoring_learner()
    if learner is None:
        return {}
    row, vocabulary = model.encoder.row, model.encoder.vocabulary
    parts: defaultdict[int, float] = defaultdict(float)
    for slot, value in zip(row.slots[: row.size], row.values, strict=False):
        parts[origin(vocabulary, slot)] += learner.weight(slot) * value
    strongest = sorted(parts, key=lambda slot: -abs(parts[slot]))[:most]
    named = [(describe(vocabulary, slot), parts[slot]) for slot in strongest]
    # Naming a landmark takes long, so those that cannot be among the strongest are left out.
    least = abs(named[-1][1]) if named and len(named) == most else 0.0
    landmarks = nearest_landmarks(vocabulary, learner, least)
    named += [(name, share * weight) for name, share, weight in landmarks]
    named += learner.other_parts().items()
    return dict(sorted(named, key=lambda part: -abs(part[1]))[:most])


def weight_norms(model: Model, learners: list[Learner]) -> tuple[float, float]:
    """Returns L1 and L2 of the learners' weights taken together, without their biases."""
    absolute = squares = 0.0
    for learner in learners:
        by_slot = np.asarray(learner.weights(model.encoder.vocabulary.size))
        for weights in by_slot, np.array(landmark_weights(learner)):
            # Not linalg.norm: BLAS would leave threads spinning, and sum in an order of its own.
            absolute += np.abs(weights).sum()
            squares += np.square(weights).sum()
    return float(absolute), float(squares**0.5)
