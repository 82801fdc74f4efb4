# mypyc: compiled
"""The rules that turn an example's values into features."""

from typing import Any, Final, NoReturn, final

from mypy_extensions import i64

from streamlin.errors import BadMessageError, quoted
from streamlin.features.builder import RowBuilder
from streamlin.features.codes import code_of, scan
from streamlin.features.columns import WIDEST_TABLE, Columns, HeldValues
from streamlin.features.fields import AUTO, IGNORED, NUMERIC, TEXT, Field
from streamlin.features.guesses import FieldGuesses
from streamlin.features.index import ABSENT
from streamlin.features.numbers import EXACT, refuse_number
from streamlin.features.strings import CODE, DECIMAL, has_space, shape_of, spell, tidy
from streamlin.features.text import Words
from streamlin.features.vocabulary import CATEGORY, PHRASE, WORD, owner_of
from streamlin.learn.row import Row

_CACHED_NAMES: Final = 1 << 16
# A longer string is likely a sentence, which is quicker to tell than to scan.
_SHORT: Final = 24


@final
class Reader:
    def __init__(
        self, builder: RowBuilder, ngrams: i64, depth: i64, numeric_booleans: bool, crossed: bool
    ) -> None:
        self.builder = builder
        self.vocabulary = builder.vocabulary
        self.numbers = builder.numbers
        self.categories = builder.categories
        self.words = Words(builder.vocabulary.slot_index)
        self.held = HeldValues()
        self.guesses = FieldGuesses(builder.vocabulary)
        self.ngrams = ngrams
        self.depth = depth
        self.numeric_booleans = numeric_booleans
        self.crossed = crossed
        self.cross_masks = Row()  # for each entry of the row, its field's mask in place of a slot
        self.item_names: dict[object, list[str]] = {}
        self.cached_names: i64 = 0

    def read(self, x: object) -> None:
        self.cross_masks.size = 0
        if isinstance(x, Columns):
            self._columns(x)
        elif isinstance(x, dict):
            self._mapping(x)
        else:
            self._value("x", x, 0)
        self.builder.finish()

    def _columns(self, columns: Columns) -> None:
        fields, places, values = columns.fields, columns.places, columns.values
        for i in range(len(fields)):
            value = values[places[i]]
            if value is not None:
                self._scalar(fields[i], value)

    def _mapping(self, x: dict[object, object]) -> None:
        held, fields = self.held, self.vocabulary.fields
        self._check_keys(x)
        self.guesses.prepare(x)
        held.start(self.vocabulary.kept_fields)
        position: i64 = -1
        for name, value in x.items():
            position += 1
            if isinstance(value, (str, int, float)):
                field = self.guesses.field(position, name)
                if not held.hold(field.index, value):
                    self._scalar(field, value)
            elif isinstance(value, dict):
                self._nested(name, value, 1, True)
            else:
                self._value(name, value, 1)
        held.arrange()
        for n in range(held.count):
            index = held.order[n]
            self._scalar(fields[index], held.values[index])

    def _nested(self, name: object, x: dict[object, object], depth: i64, may_hold: bool) -> None:
        if depth >= self.depth:
            refuse_depth(self.depth)
        self._check_keys(x)
        prefix = f"{name}."
        for key, value in x.items():
            if isinstance(value, (str, int, float)):
                field = self.vocabulary.field(prefix + str(key))
                if not (may_hold and self.held.hold(field.index, value)):
                    self._scalar(field, value)
            elif isinstance(value, dict):
                self._nested(prefix + str(key), value, depth + 1, may_hold)
            else:
                self._value(prefix + str(key), value, depth + 1)

    def _check_keys(self, x: dict[object, object]) -> None:
        """Refuses a huge example at once. Its nulls are no features, and a table may have many."""
        self.builder.check_size(self.builder.row.size + len(x) - 2 * WIDEST_TABLE)

    def _value(self, name: object, value: object, depth: i64) -> None:
        if isinstance(value, (str, int, float)):
            self._scalar(self.vocabulary.field(name), value)
        elif value is not None:
            self._compound(name, value, depth)

    def _scalar(self, field: Field, value: object) -> None:
        if type(value) is float and field.takes_numbers:
            self.numbers.add(field, float(value))
        elif isinstance(value, str):
            self._string(field, value)
        elif type(value) is int and field.takes_numbers and -EXACT < value < EXACT:
            self.numbers.add(field, float(value))
        elif field.reading != IGNORED:
            self._unusual_scalar(field, value)
        if self.crossed:
            self._mark(field)

    def _unusual_scalar(self, field: Field, value: object) -> None:
        is_flag = isinstance(value, bool) and field.reading == AUTO and not self.numeric_booleans
        if field.takes_numbers and not is_flag:
            self.numbers.add(field, _to_float(field, value))
        else:
            self._string(field, spell(value))

    def _string(self, field: Field, text: str) -> None:
        reading = field.reading
        if reading == IGNORED or not text:
            return
        if reading == NUMERIC:
            if text := tidy(text):
                self.numbers.add(field, _to_float(field, text))
        elif reading == TEXT or (reading == AUTO and len(text) > _SHORT and " " in text.strip()):
            self._words(field, text)
        else:
            self._short_string(field, text)

    def _short_string(self, field: Field, text: str) -> None:
        code, lowest, highest = scan(text)
        if lowest <= ord(" ") or highest > 127:
            if (tidied := tidy(text)) != text:
                return self._string(field, tidied)
            if field.reading == AUTO and has_space(text):
                return self._words(field, text)
        shape: i64 = CODE
        # The only letter in a number is an exponent's, and that needs a point.
        if field.takes_numbers and (highest <= ord("9") or lowest <= ord(".")):
            shape = shape_of(text)
        if shape != CODE:
            self.numbers.add(field, float(text))
        if shape != DECIMAL:
            self.categories.add(field, text, code)

    def _token(self, field: Field, kind: i64, text: str) -> i64:
        return self.vocabulary.token(field, kind, text, code_of(text))

    def _words(self, field: Field, text: str) -> None:
        words, owner = self.words, owner_of(field.index, WORD)
        words.begin(tidy(text))
        # The slots of the runs of one, two and three words that end just before this word.
        one: i64 = -1
        two: i64 = -1
        three: i64 = -1
        while words.advance(owner):
            known = words.lookups.entries
            for n in range(words.count):
                slot = known[n]
                if slot == ABSENT:
                    slot = self._token(field, WORD, words.word(n))
                self.builder.add_once(slot, 1.0)
                if self.ngrams > 1:
                    self._extend(three, slot, 4)
                    three = self._extend(two, slot, 3)
                    two = self._extend(one, slot, 2)
                    one = slot

    def _extend(self, phrase: i64, word: i64, length: i64) -> i64:
        if phrase < 0 or length > self.ngrams:
            return -1
        slot = self.vocabulary.derived(PHRASE, phrase, word)
        self.builder.add_once(slot, 1.0)
        return slot

    def _compound(self, name: object, value: Any, depth: i64) -> None:
        if depth >= self.depth:
            refuse_depth(self.depth)
        if isinstance(value, dict):
            self._nested(name, value, depth, False)
        elif isinstance(value, list):
            self.builder.check_size(self.builder.row.size + len(value))
            self._list(name, value, depth + 1)
        elif isinstance(value, (tuple, set, frozenset)):
            self._compound(name, list(value), depth)
        elif hasattr(value, "tolist"):  # NumPy's scalars and arrays
            self._value(name, value.tolist(), depth + 1)
        elif hasattr(value, "__float__"):
            self._value(name, float(value), depth + 1)
        elif self.vocabulary.field(name).reading != IGNORED:
            raise BadMessageError(
                "bad_feature", f"feature {quoted(name)} is a {type(value).__name__}, not JSON data"
            )

    def _list(self, name: object, items: list[object], depth: i64) -> None:
        field = self.vocabulary.field(name)
        numeric = field.reading == NUMERIC or field.reading == IGNORED
        vector = numeric or field.takes_numbers
        names: list[str] | None = None
        for position, item in enumerate(items):
            if (not numeric and isinstance(item, str)) or (
                not vector and isinstance(item, (float, int))
            ):
                self._member(field, tidy(spell(item)))
            else:
                if names is None:
                    names = self._item_names(name, len(items))
                self._value(names[position], item, depth)

    def _member(self, field: Field, text: str) -> None:
        if field.reading == TEXT:
            self._words(field, text)
        elif text:
            self.builder.add_once(self._token(field, CATEGORY, text), 1.0)
        if self.crossed:
            self._mark(field)

    def _item_names(self, name: object, count: i64) -> list[str]:
        """Cached, because building and hashing a name costs more than learning its number."""
        names = self.item_names.get(name)
        if names is None or len(names) < count:
            if self.cached_names > _CACHED_NAMES:
                self.item_names.clear()
                self.cached_names = 0
            names = [f"{name}.{position}" for position in range(count)]
            self.item_names[name] = names
            self.cached_names += count
        return names

    def _mark(self, field: Field) -> None:
        while self.cross_masks.size < self.builder.row.size:
            self.cross_masks.add(field.cross_mask, 0.0)


def refuse_depth(limit: i64) -> NoReturn:
    raise BadMessageError("too_deep", f"the message is nested over {limit} deep (limits.depth)")


def _to_float(field: Field, value: Any) -> float:
    try:
        return float(value)
    except (ValueError, OverflowError):
        refuse_number(field.name, value)
