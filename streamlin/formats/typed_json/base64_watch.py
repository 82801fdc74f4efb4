"""Notices decimals that Kafka Connect wrote in base64 and sent without their schema.

One message cannot tell such a value from a code, and none tells its scale. So a sample of the
stream is searched for fields whose values all look that way, and the user is told.
"""

import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from msgspec import DecodeError

from streamlin.engine.records import Record
from streamlin.errors import quoted
from streamlin.formats.typed_json.parsing import parse
from streamlin.settings import LearningSettings

_SAMPLE = 200
_RECORDS_BETWEEN_SAMPLES = 1_000_000
_SAMPLE_BYTES = 2**20
# Up to 18 bytes, which hold any database's 38 digits.
_BASE64 = re.compile(r"(?=(?:.{4}){1,6}$)[A-Za-z0-9+/]+={0,2}")
_WORD_OR_CODE = re.compile(r".[a-z0-9]*|.[A-Z0-9]*")
# How many different values make a case: short and padded ones, and any others.
_FEW_VALUES = 3
_MANY_VALUES = 30


class Base64Watch:
    def __init__(self, settings: LearningSettings, warn: Callable[[str], None]) -> None:
        self._settings, self._warn = settings, warn
        self._texts: defaultdict[str, set[str]] = defaultdict(set)
        self._named: set[str] = set()
        self._records = self._bytes = 0  # since the sample began

    def look(self, records: list[Record]) -> None:
        """Takes records that have been decoded."""
        if self._records >= _RECORDS_BETWEEN_SAMPLES:
            self._records = self._bytes = 0
        if self._records < _SAMPLE:
            for record in records[: _SAMPLE - self._records]:
                self._bytes += len(record.value or b"")
                if record.value and self._bytes <= _SAMPLE_BYTES:
                    self._sample(record.value)
            self._name_decimals()
        else:
            self._texts.clear()
        self._records += len(records)

    def _sample(self, value: bytes) -> None:
        try:
            for path, text in _texts_in(parse(value), ""):
                self._texts[path].add(text[:32])
        except DecodeError, UnicodeError, RecursionError:
            pass

    def _name_decimals(self) -> None:
        for path, texts in self._texts.items():
            if path not in self._named and _are_decimals(texts) and self._is_feature(path):
                self._named.add(path)
                self._warn(
                    f"{quoted(path)} looks like a decimal in base64, whose scale is unknown, so it "
                    "is learned as a category: set the connector's decimal.handling.mode to "
                    "double or string, or send the schema; if it is a code, say so with "
                    "--categorical"
                )

    def _is_feature(self, path: str) -> bool:
        settings, features = self._settings, self._settings.features
        name = path.removeprefix(f"{features.path}.")
        is_beside_features = name == path and features.path not in ("x", ".")
        if is_beside_features or path in (settings.id, settings.label):
            return False
        declared = (p for key, ps in features.field_lists().items() if key != "numeric" for p in ps)
        return not any(fnmatchcase(f"{name}.", f"{pattern}.*") for pattern in declared)


def _texts_in(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value:
        yield path, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts_in(item, f"{path}.{name}"[:200] if path else name[:200])
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item, path)


def _are_decimals(texts: set[str]) -> bool:
    if len(texts) < _FEW_VALUES or not all(map(_BASE64.fullmatch, texts)):
        return False
    numbers = [b64decode(text) for text in texts]
    if {b64encode(number).decode() for number in numbers} != texts:
        return False
    is_many = len(texts) >= _MANY_VALUES
    if not any(text.endswith("=") for text in texts):
        words = sum(bool(_WORD_OR_CODE.fullmatch(text)) for text in texts)
        if not is_many or 2 * words > len(texts):
            return False
    # Random tokens are long, have one length, and half of them would be negative.
    lengths = set(map(len, numbers))
    negative = sum(number[0] >= 0x80 for number in numbers)
    return len(lengths) > 1 or max(lengths) <= 2 or (is_many and 5 * negative < len(numbers))
