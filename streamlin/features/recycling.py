# mypyc: compiled
"""Chooses the features that a vocabulary gives up, so that it always has room for new ones.

The choice depends only on the examples that were learned, so a replay makes the same one.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.features.codes import to_text
from streamlin.features.keys import first_of, has_field, second_of, slot_operands
from streamlin.features.rules import IGNORED, READING, FieldRules
from streamlin.features.vocabulary import Vocabulary
from streamlin.learn.arrays import State

# A feature was seen long ago if this many examples for each slot have passed without it.
_EXAMPLES_A_SLOT: Final = 8
# Of a hundred new features, so many that come only once show a stream of ids, which need not fill
# the vocabulary before they are given up. It takes this many of them to tell.
_ONCE_IN_A_HUNDRED: Final = 99
_FEWEST_IDS: Final = 256
# Even an id has this many examples in which to come again.
_LEAST_CHANCE: Final = 8
# Renumbering walks the whole model, so it waits until it frees this share of the slots.
_LEAST_FREED: Final = 32


@final
class Recycler:
    """Its methods return the slots to keep, ascending, or None if nothing is to change."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.reviewed_size: i64 = 0
        self.next_review: i64 = 0  # of a full vocabulary, in examples
        self.recycled: i64 = 0  # slots, in all

    def review(self, examples: i64) -> vec[i64] | None:
        """Follows each learned example. Gives up what was seen only once, or long ago."""
        vocabulary = self.vocabulary
        has_room, grown = vocabulary.has_room(), vocabulary.size - self.reviewed_size
        if (grown < _FEWEST_IDS) if has_room else (examples < self.next_review):
            return None
        capacity = min(vocabulary.most_named, vocabulary.named_budget() // vocabulary.slot_bytes())
        if has_room and 4 * grown < capacity:
            return None
        if has_room and not self._are_ids(self.reviewed_size):
            self.reviewed_size = vocabulary.size
            return None
        self.next_review = examples + capacity // 16
        chance = _LEAST_CHANCE if has_room else capacity
        kept = self._seen_since(examples - _EXAMPLES_A_SLOT * capacity, examples - chance)
        if (vocabulary.size - len(kept)) * _LEAST_FREED <= vocabulary.size:
            self.reviewed_size = vocabulary.size
            return None
        return self._counted(kept)

    def shrink(self, examples: i64) -> vec[i64]:
        """For a model that has outgrown its budget. The features seen longest ago go first."""
        vocabulary = self.vocabulary
        room = int(vocabulary.size) * vocabulary.named_budget() // vocabulary.used_bytes()
        early: i64 = 0
        late = examples + 1
        while early < late:
            middle = (early + late) // 2
            if len(self._seen_since(middle, examples + 1)) <= room:
                late = middle
            else:
                early = middle + 1
        return self._counted(self._seen_since(late, examples + 1))

    def without_ignored(self, rules: FieldRules) -> vec[i64] | None:
        """Gives up the features of the fields that are ignored, and all that is made from them."""
        vocabulary, keys = self.vocabulary, self.vocabulary.keys
        if not rules.any:
            return None
        ignored = [
            rules.of_name(to_text(vocabulary.field_names.get(field))) & READING == IGNORED
            for field in range(vocabulary.kept_fields)
        ]
        if not any(ignored):
            return None
        wanted = vec[bool]([True] * vocabulary.size)
        for slot in range(vocabulary.size):
            key = keys[slot]
            if has_field(key):
                wanted[slot] = not ignored[first_of(key)]
            elif slot_operands(key):
                second = slot_operands(key) < 2 or wanted[second_of(key)]
                wanted[slot] = wanted[first_of(key)] and second
        kept = _places(wanted)
        self.reviewed_size = len(kept)
        return kept

    def fields_of(self, kept: vec[i64]) -> vec[i64]:
        """Returns the fields that these slots need."""
        wanted = vec[bool]([False] * self.vocabulary.kept_fields)
        for slot in kept:
            if has_field(self.vocabulary.keys[slot]):
                wanted[first_of(self.vocabulary.keys[slot])] = True
        return _places(wanted)

    def save(self) -> State:
        return {"size": self.reviewed_size, "next": self.next_review, "recycled": self.recycled}

    def load(self, state: State) -> None:
        self.reviewed_size, self.next_review = state["size"], state["next"]
        self.recycled = state["recycled"]

    def _counted(self, kept: vec[i64]) -> vec[i64]:
        self.recycled += self.vocabulary.size - len(kept)
        self.reviewed_size = len(kept)
        return kept

    def _are_ids(self, first: i64) -> bool:
        last_seen, size = self.vocabulary.last_seen, self.vocabulary.size
        repeated: i64 = 0
        for slot in range(first, size):
            repeated += last_seen[slot] & 1
        return 100 * (size - first - repeated) >= _ONCE_IN_A_HUNDRED * (size - first)

    def _seen_since(self, repeated: i64, once: i64) -> vec[i64]:
        """Returns the slots seen since these examples, by how often, with all that they need."""
        vocabulary = self.vocabulary
        wanted = vec[bool]([False] * vocabulary.size)
        for slot in range(vocabulary.size - 1, -1, -1):
            seen, key = vocabulary.last_seen[slot], vocabulary.keys[slot]
            if wanted[slot] or seen >> 1 >= (repeated if seen & 1 else once):
                wanted[slot] = True
                if slot_operands(key) > 0:
                    wanted[first_of(key)] = True
                if slot_operands(key) > 1:
                    wanted[second_of(key)] = True
        return _places(wanted)


def _places(wanted: vec[bool]) -> vec[i64]:
    places = vec[i64]()
    for place in range(len(wanted)):
        if wanted[place]:
            places = append(places, place)
    return places
