# mypyc: compiled
"""Gives each feature its slot."""

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64, u64

from streamlin.features.codes import INEXACT, code_of
from streamlin.features.fields import Field, FieldRules
from streamlin.features.hashing import hash_text, mix
from streamlin.features.index import ABSENT, Index
from streamlin.learn.arrays import State, pack_floats, pack_integers, unpack_floats, unpack_integers

# A slot's key packs its kind and two operands. Snapshots store keys, so never renumber these.
NUMBER: Final = 0  # field
CATEGORY: Final = 1  # field, with a token
WORD: Final = 2  # field, with a token
HASHED: Final = 3  # bucket
PHRASE: Final = 4  # slot of the words before, slot of the last word
CROSS: Final = 5  # slot, slot
BIN: Final = 6  # slot of the number, code
FOURIER: Final = 7  # component, seed
OPERAND_MASK: Final = (1 << 29) - 1

# Longer names are hashed, so that the number of names bounds the memory.
LONGEST_NAME: Final = 200
# With more names than this, look-ups miss the cache, and loading ahead pays.
FITS_IN_CACHE: Final = 2048
# In the slot index, the owner of every feature that is made from others. Its code is its key.
_DERIVED: Final[u64] = 0


def kind_of(key: i64) -> i64:
    return key >> 58


def first_of(key: i64) -> i64:
    return key >> 29 & OPERAND_MASK


def second_of(key: i64) -> i64:
    return key & OPERAND_MASK


def _key(kind: i64, first: i64, second: i64) -> i64:
    return kind << 58 | first << 29 | second & OPERAND_MASK


@final
class Vocabulary:
    """New fields and slots are provisional: `keep` makes them last and `forget` undoes them.

    That is how a prediction or a refused message leaves the model unchanged.
    """

    def __init__(self, rules: FieldRules, exact_slots: i64, hash_slots: i64) -> None:
        self.rules = rules
        self.exact_slots = exact_slots
        self.hash_slots = hash_slots
        self.fields: list[Field] = []
        self.names: list[object] = []  # of the fields, one cache miss nearer than `Field.name`
        self.field_index = Index()
        self.keys = vec[i64]()
        self.tokens: list[str] = []
        self.slot_index = Index()  # of all but numbers, whose fields know their slots
        self.size: i64 = 0  # slots that were kept
        self.kept_fields: i64 = 0

    def field(self, name: object) -> Field:
        index = self._find_field(name)
        if index != ABSENT:
            return self.fields[index]
        field = self.rules.new_field(name)
        too_long = isinstance(name, str) and len(name) > LONGEST_NAME
        if not too_long and self._has_room() and len(self.fields) < self.exact_slots:
            self._add_field(field)
        return field

    def is_named(self, index: i64, name: object) -> bool:
        """Whether `index` is that of the field with this name."""
        if not 0 <= index < len(self.names):
            return False
        known = self.names[index]
        if isinstance(name, str) and isinstance(known, str):
            return known == name
        return known is name or bool(known == name)

    def touch_names(self, fields: vec[i64], count: i64) -> i64:
        """Loads their names into the cache together. Keep the result, or nothing is loaded."""
        touched: i64 = 0
        for n in range(count):
            name = self.names[fields[n]]  # ABSENT reads the last, which does no harm
            if isinstance(name, str) and name:
                touched += i64(ord(name[-1]))
        return touched

    def number_field(self, field: Field) -> Field:
        """The field, now with a slot for its number, or the hashed one that it has to share."""
        if field.index == ABSENT or field.hashed or not self._has_room():
            name = f"#{mix(hash_text(str(field.name)), NUMBER) % self.hash_slots}"
            index = self._find_field(name)
            field = self._add_field(Field(name)) if index == ABSENT else self.fields[index]
        if field.slot == ABSENT:
            field.slot = self._add_slot(_key(NUMBER, field.index, 0), "")
        return field

    def find_token(self, field: Field, kind: i64, token: str, code: u64) -> i64:
        """The slot of a CATEGORY or WORD, if it has one of its own. `code` is the token's."""
        owner = owner_of(field.index, kind)
        skip: i64 = 0
        while (slot := self.slot_index.find(code, owner, skip)) != ABSENT:
            if code < INEXACT or self.tokens[slot] == token:
                break
            skip += 1
        return slot

    def token(self, field: Field, kind: i64, token: str, code: u64) -> i64:
        slot = self.find_token(field, kind, token, code)
        if slot != ABSENT:
            return slot
        nameless = field.hashed or field.index == ABSENT or len(token) > LONGEST_NAME
        if nameless or not self._has_room():
            return self._hashed(mix(hash_text(f"{field.name}={token}"), kind))
        slot = self._add_slot(_key(kind, field.index, 0), token)
        self.slot_index.add(code, owner_of(field.index, kind), slot)
        return slot

    def derived(self, kind: i64, first: i64, second: i64) -> i64:
        """The slot of a feature that is made from others."""
        key = _key(kind, first, second)
        slot = self.slot_index.find(u64(key), _DERIVED, 0)
        if slot != ABSENT:
            return slot
        if kind != HASHED and not self._has_room():
            return self._hashed(mix(mix(first, kind), second_of(key)))
        slot = self._add_slot(key, "")
        self.slot_index.add(u64(key), _DERIVED, slot)
        return slot

    def keep(self) -> None:
        self.size = len(self.keys)
        self.kept_fields = len(self.fields)

    def forget(self) -> None:
        while len(self.keys) > self.size:
            slot: i64 = len(self.keys) - 1
            if kind_of(self.keys[slot]) == NUMBER:
                self.fields[first_of(self.keys[slot])].slot = ABSENT
            else:
                code, owner = self._indexed_as(slot)
                self.slot_index.remove(code, owner, slot)
            self.keys, _ = pop(self.keys)
            self.tokens.pop()
        while len(self.fields) > self.kept_fields:
            self.field_index.remove(code_of(self.names.pop()), 0, self.fields.pop().index)

    def save(self) -> State:
        self.forget()
        moments = vec[float]()
        for field in self.fields:
            moments = field.save_moments(moments)
        return {
            "fields": self.names.copy(),
            "moments": pack_floats(moments),
            "keys": pack_integers(self.keys),
            "tokens": self.tokens.copy(),
        }

    def load(self, state: State) -> None:
        moments = unpack_floats(state["moments"])
        for name in state["fields"]:
            field = self._add_field(self.rules.new_field(name))
            field.load_moments(moments, field.index)
        self.keys = unpack_integers(state["keys"])
        self.tokens = list(state["tokens"])
        for slot in range(len(self.keys)):
            if kind_of(self.keys[slot]) == NUMBER:
                self.fields[first_of(self.keys[slot])].slot = slot
            else:
                code, owner = self._indexed_as(slot)
                self.slot_index.add(code, owner, slot)
        self.keep()

    def _find_field(self, name: object) -> i64:
        code = code_of(name)
        skip: i64 = 0
        while (index := self.field_index.find(code, 0, skip)) != ABSENT:
            if code < INEXACT or self.is_named(index, name):
                break
            skip += 1
        return index

    def _indexed_as(self, slot: i64) -> tuple[u64, u64]:
        key, token = self.keys[slot], self.tokens[slot]
        if token:
            return code_of(token), owner_of(first_of(key), kind_of(key))
        return u64(key), _DERIVED

    def _has_room(self) -> bool:
        return len(self.keys) < self.exact_slots

    def _hashed(self, code: i64) -> i64:
        return self.derived(HASHED, code % self.hash_slots, 0)

    def _add_field(self, field: Field) -> Field:
        field.index = len(self.fields)
        self.fields.append(field)
        self.names.append(field.name)
        self.field_index.add(code_of(field.name), 0, field.index)
        return field

    def _add_slot(self, key: i64, token: str) -> i64:
        slot: i64 = len(self.keys)
        self.keys = append(self.keys, key)
        self.tokens.append(token)
        return slot


def owner_of(field: i64, kind: i64) -> u64:
    """In the slot index, of the field's categories or of its words. The field may be ABSENT."""
    return u64(2 * (field + 1) + kind)
