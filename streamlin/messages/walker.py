# mypyc: compiled
"""Puts Python objects on the tape: a program's mapping, or what msgspec has decoded."""

from datetime import date
from typing import Any, Final, NoReturn, final

from mypy_extensions import i64, u64

from streamlin.errors import BadMessageError, quoted
from streamlin.features.codes import PADDING, ROOT, key_code, object_code, to_bytes, to_text
from streamlin.features.indicators import refuse_size
from streamlin.features.rules import IGNORED, READING, FieldRules
from streamlin.features.tape import (
    FALSE,
    FLOAT,
    INTEGER,
    LIST,
    LONG_INTEGER,
    OBJECT,
    PARENT_SHIFT,
    RULE_SHIFT,
    STRING,
    TRUE,
    Tape,
    rule_of,
)
from streamlin.messages.numerals import EXACT, to_float
from streamlin.messages.times import spell_time

_TOP: Final = -1
_LONGEST_SPELLED_BITS: Final = 14_000  # Python refuses to write out a longer integer


@final
class Walker:
    def __init__(self, tape: Tape, rules: FieldRules, depth: i64, features: i64) -> None:
        self.tape = tape
        self.rules = rules
        self.deepest = depth
        self.most_features = features
        self._branches: i64 = 0

    def walk(self, x: object) -> bool:
        """Raises BadMessageError for an example beyond the limits, or of what JSON has not.

        It returns true only if the tape is just as the last walk left it.
        """
        tape = self.tape
        before: i64 = tape.size * i64(tape.has_key_objects)
        self._branches = 0
        tape.clear(PADDING, True)
        is_same = False
        if isinstance(x, dict):
            is_same = self._example(x, min(before, i64(len(tape.codes))))
        else:
            self._field("x", x, ROOT, _TOP, 0)
        tape.seal()
        return is_same

    def _example(self, x: dict[object, object], before: i64) -> bool:
        """As `_mapping`, but quick for numbers. A program's next example mostly has the very keys
        of its last, and then the first `before` entries have their codes already."""
        tape = self.tape
        tape.reserve(min(i64(len(x)), self.most_features))
        codes, marks, numbers, keys = tape.codes, tape.marks, tape.numbers, tape.key_objects
        is_same = has_same_keys = True
        n: i64 = 0
        for key, value in x.items():
            kind: i64 = OBJECT
            number = 0.0
            # Apart, each conversion compiles to a direct read.
            if isinstance(value, float):
                kind, number = FLOAT, float(value) + 0.0
            elif type(value) is int and -EXACT < value < EXACT:
                kind, number = INTEGER, float(value)
            if kind != OBJECT and n < before and marks[n] == kind and key is keys[n]:
                if numbers[n] != number:
                    numbers[n], is_same = number, False
                n += 1
            elif kind != OBJECT and n < len(codes) and not self.rules.any:
                # A parser makes its keys anew for each example, and they may still be the same.
                code = key_code(ROOT, key) if isinstance(key, str) else object_code(key)
                has_same_keys &= n < before and codes[n] == code and marks[n] == kind
                codes[n], keys[n], marks[n], numbers[n], is_same = code, key, kind, number, False
                n += 1
            elif value is not None:
                tape.size, has_same_keys = n, False
                self._field(key, value, ROOT, _TOP, 1)
                codes, marks, numbers, n = tape.codes, tape.marks, tape.numbers, tape.size
        tape.size = n
        if has_same_keys and n == before and n > 0:
            tape.edition -= 1
            return is_same
        return False

    def _mapping(self, x: dict[object, object], code: u64, parent: i64, depth: i64) -> None:
        for key, value in x.items():
            if value is not None:
                self._field(key, value, code, parent, depth)

    def _field(self, key: object, value: object, parent_code: u64, parent: i64, depth: i64) -> None:
        tape = self.tape
        n = self._next_entry()
        code = key_code(parent_code, key if isinstance(key, str) else str(key))
        mark = (parent + 1) << PARENT_SHIFT
        # Until the entry is whole, its kind is one that `_example` does not take for a number.
        tape.codes[n], tape.key_objects[n], tape.marks[n] = code, key, mark | OBJECT
        if self.rules.any:
            rule = self.rules.of_entry(tape, n, code)
            if rule & READING == IGNORED:
                return
            mark |= rule << RULE_SHIFT
        value = self._plain(value, n)
        if parent == _TOP and not isinstance(key, str):
            if isinstance(value, (dict, list)):
                tape.key_objects[n] = str(key)
            else:
                tape.codes[n] = object_code(key)
        self._value(value, mark, depth)

    def _list(self, items: list[object], parent: i64, depth: i64) -> None:
        tape = self.tape
        for position in range(i64(len(items))):
            n = self._next_entry()
            item = items[position]
            if item is None:
                continue
            item = _as_json(item)
            kind = STRING if isinstance(item, str) else OBJECT
            if isinstance(item, (int, float)):
                kind = INTEGER
            mark = self.rules.begin_item(tape, parent, position, kind)
            if rule_of(mark) & READING != IGNORED:
                self._value(self._plain(item, n), mark, depth)

    def _value(self, value: object, mark: i64, depth: i64) -> None:
        tape = self.tape
        n = tape.size
        kind: i64 = FLOAT
        if isinstance(value, float):
            tape.numbers[n] = float(value) + 0.0
        elif isinstance(value, str):
            if not value:
                return
            kind, tape.spans[n] = STRING, tape.add_data(to_bytes(value))
        elif isinstance(value, bool):
            kind = TRUE if value else FALSE
        elif isinstance(value, int):
            kind, tape.numbers[n] = INTEGER, to_float(value)
            if value.bit_length() > _LONGEST_SPELLED_BITS:
                kind = FLOAT
            elif not -EXACT < value < EXACT:
                kind, tape.spans[n] = LONG_INTEGER, tape.add_data(b"%d" % value)
        elif value is not None:
            return self._branch(value, mark, depth + 1)
        else:
            return
        tape.marks[n], tape.size = mark | kind, n + 1

    def _branch(self, value: object, mark: i64, depth: i64) -> None:
        if depth > self.deepest:
            refuse_depth(self.deepest)
        tape = self.tape
        n = tape.size
        tape.size = n + 1
        self._branches += 1
        if isinstance(value, dict):
            tape.marks[n] = mark | OBJECT
            self._mapping(value, tape.codes[n], n, depth)
        else:
            assert isinstance(value, list)
            tape.marks[n] = mark | LIST
            self._list(value, n, depth)
        if tape.size == n + 1:
            tape.take_off(n)
            self._branches -= 1

    def _next_entry(self) -> i64:
        n = self.tape.size
        if n - self._branches > self.most_features:
            refuse_size(self.most_features)
        self.tape.reserve(n + 1)
        return n

    def _plain(self, value: object, n: i64) -> object:
        value = _as_json(value)
        if not (value is None or isinstance(value, (float, str, int, dict, list))):
            name, kind = to_text(self.tape.spell_unfinished(n)), type(value).__name__
            raise BadMessageError(
                "bad_feature", f"feature {quoted(name)} is a {kind}, not JSON data"
            )
        return value


def refuse_depth(limit: i64) -> NoReturn:
    raise BadMessageError("too_deep", f"the message is nested over {limit} deep (limits.depth)")


def _as_json(value: Any) -> object:
    """Returns Python's and NumPy's other numbers, times and collections as JSON has them."""
    if isinstance(value, (float, str, int, dict, list)):
        return value
    if isinstance(value, date) or type(value).__name__ == "datetime64":
        return spell_time(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (tuple, set, frozenset)):
        return list(value)
    if isinstance(value, (float, int)) or not hasattr(value, "__float__"):
        return value
    return float(value)
