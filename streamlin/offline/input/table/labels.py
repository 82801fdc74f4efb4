"""Reads the ways in which files spell a class."""

import re

from streamlin.offline.input.table.kinds import MISSING_WORDS
from streamlin.offline.input.table.numerals import MARKS, Mark
from streamlin.settings import LearningSettings

_MISSING = {word.casefold() for word in MISSING_WORDS}
_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d{0,14}))(?:[.,]0*)?(?:e\+0+)?", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:(?P<point>\.)|(?P<comma>,))000")


class LabelSpelling:
    """Turns a cell into a message's label. `mark` is the table's decimal mark, if known."""

    def __init__(self, settings: LearningSettings, mark: Mark | None) -> None:
        self._declared = {name.strip().casefold() for name in settings.classes}
        self._open_classes = settings.open_classes
        # Without classes, only 1 and -1 can be meant.
        self._marks = (mark,) if settings.classes else MARKS

    def read(self, label: str) -> bool | int | str | None:
        if label.casefold() in self._declared:
            return label
        if len(label) > 1 and label[0] == label[-1] == "'":
            return self.read(label.strip("'"))
        if label.casefold() in _MISSING:
            return None
        # Some published files end each row with a full stop.
        if not self._open_classes:
            label = label.removesuffix(".")
        if label.casefold() in ("true", "false"):
            return label.casefold() == "true"
        thousands = _THOUSANDS.fullmatch(label)
        may_be_thousands = thousands and thousands.lastgroup not in self._marks
        if not may_be_thousands and (number := _WHOLE_NUMBER.fullmatch(label.casefold())):
            return int(number[1])
        return label
