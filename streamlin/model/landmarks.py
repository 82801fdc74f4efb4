"""An adaptive model's landmarks as features with names, for whoever reads its weights."""

from streamlin.features import scaling
from streamlin.features.derived.views import CATEGORY_VALUE
from streamlin.features.naming import describe, number_at
from streamlin.features.vocabulary import Vocabulary
from streamlin.learn.adaptive.landmarks.points import Landmarks
from streamlin.learn.adaptive.learner import Adaptive
from streamlin.learn.learner import Learner

_FIELDS_NAMED = 3


def landmark_weights(learner: Learner) -> list[float]:
    """Returns each landmark's weight, or nothing while they have no part in the score."""
    if not (isinstance(learner, Adaptive) and learner.refiner.is_engaged):
        return []
    count = len(learner.refiner.landmarks.labels)
    return [learner.refinement.landmark_weight(n) for n in range(count)]


def named_landmarks(vocabulary: Vocabulary, learner: Learner) -> dict[str, float]:
    """Returns `landmark_weights` by name."""
    if not isinstance(learner, Adaptive):
        return {}
    landmarks = learner.refiner.landmarks
    weights = enumerate(landmark_weights(learner))
    return {describe_landmark(vocabulary, landmarks, n): weight for n, weight in weights}


def nearest_landmarks(
    vocabulary: Vocabulary, learner: Learner, least: float = 0.0
) -> list[tuple[str, float, float]]:
    """Returns the name, value and weight of each landmark that added more than `least`."""
    if not (isinstance(learner, Adaptive) and learner.refiner.is_engaged):
        return []
    landmarks, weight_of = learner.refiner.landmarks, learner.refinement.landmark_weight
    nearest = landmarks.nearest
    return [
        (describe_landmark(vocabulary, landmarks, n), share, weight_of(n))
        for n, share in zip(nearest.slots[: nearest.size], nearest.values, strict=False)
        if abs(share * weight_of(n)) > least
    ]


def describe_landmark(vocabulary: Vocabulary, landmarks: Landmarks, n: int) -> str:
    """Returns a name such as `near age≈52, job=sales (landmark 7)`.

    Its most telling fields are those in which it is furthest from the average, by relevance.
    """
    space, slots = landmarks.space, landmarks.columns.slots
    places = [column[n] for column in space.places]
    telling = [relevance * p * p for relevance, p in zip(space.relevance, places, strict=True)]
    columns = sorted(range(len(places)), key=lambda column: -telling[column])[:_FIELDS_NAMED]
    fields = ", ".join(_describe_place(vocabulary, slots[c], places[c]) for c in columns)
    return f"near {fields or 'no field that remains'} (landmark {n})"


def _describe_place(vocabulary: Vocabulary, slot: int, place: float) -> str:
    name, field = describe(vocabulary, slot), number_at(vocabulary, slot)
    if field is None:
        return name if place >= CATEGORY_VALUE / 2 else f"seldom {name}"
    cells, at = vocabulary.statistics, scaling.place_of(field)
    spread = scaling.spread(cells, at, True)
    value = scaling.centre(cells, at, True) + spread * place
    # It shows the second digit of the spread, however far from zero the values are.
    decimals = 1 - int(f"{spread:e}".partition("e")[2])
    return f"{name}≈{round(value, decimals) + 0.0:.15g}"
