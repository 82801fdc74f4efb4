# mypyc: compiled
"""A short cut for River's usual example: a flat mapping of numbers, with no feature options."""

from typing import Final, final

from mypy_extensions import i64

from streamlin.features.numbers import EXACT, LARGEST
from streamlin.model.model import Model

_NOBODY: Final = object()


@final
class NumberReader:
    """Gives the row the encoder's entries. A position that has the same name as last time keeps
    its slot, so `learn_one` after `predict_one` looks nothing up and need not score again."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.row = model.encoder.row
        self.vocabulary = model.encoder.vocabulary
        # A program's names come with their hashes, unlike a message's, so a dict is the quickest.
        self.known_slots: dict[object, int] = {}
        self.names: list[object] = []  # of the row's entries, but for provisional slots
        self.named: i64 = 0  # how many of them still describe the row
        self.scored = False  # whether the heads hold the prediction for the row

    def predict(self, x: object) -> bool:
        """As `Model.predict`; false if the example needs the encoder after all."""
        row, names, named = self.row, self.names, self.named
        same = self.scored
        self.scored = False
        self.named = 0
        if not isinstance(x, dict):
            return False
        size: i64 = len(x)
        self.vocabulary.forget()
        if size != named:
            same = False
            self._make_room(size)
        slots, values = row.slots, row.values
        i: i64 = 0
        for name, value in x.items():
            # Apart, each conversion compiles to a direct read.
            if isinstance(value, float):  # noqa: SIM114
                number = float(value)
            elif isinstance(value, int) and -EXACT < value < EXACT:
                number = float(value)
            else:
                return False
            if not abs(number) <= LARGEST:
                return False
            last = names[i] if i < named else _NOBODY
            if name is not last:
                if isinstance(name, str) and isinstance(last, str) and name == last:
                    names[i] = name
                else:
                    slots[i] = self._slot(i, name)
                    same = False
            if values[i] != number:
                same = False
            values[i] = number
            i += 1  # noqa: SIM113
        row.size = row.plain = self.named = size
        if not same:
            self.model.predict_row(x)
        self.scored = True
        return True

    def _make_room(self, size: i64) -> None:
        self.model.encoder.builder.check_size(size)
        self.row.size = len(self.row.slots)
        while self.row.size < size:
            self.row.add(0, 0.0)
        while len(self.names) < size:
            self.names.append(_NOBODY)

    def _slot(self, position: i64, name: object) -> i64:
        known = self.known_slots.get(name)
        if known is not None:
            self.names[position] = name
            return known
        field = self.vocabulary.field(name)
        self.names[position] = _NOBODY
        if 0 <= field.slot < self.vocabulary.size:
            self.names[position] = name
            self.known_slots[name] = field.slot
        return field.slot if field.slot >= 0 else self.vocabulary.number_field(field).slot
