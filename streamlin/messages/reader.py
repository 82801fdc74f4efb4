# mypyc: compiled
"""Reads a record's bytes into a `Message`, and checks all that does not depend on the model."""

import math
from codecs import BOM_UTF8
from typing import Any, Final, final

from mypy_extensions import i64

from streamlin.errors import BadMessageError, quoted
from streamlin.features.rules import FieldRules
from streamlin.features.tape import Tape
from streamlin.messages.decoding import decode_json
from streamlin.messages.features_json import json_of_tape, without_members
from streamlin.messages.message import Message
from streamlin.messages.parts import PartFinder
from streamlin.messages.paths import Paths
from streamlin.messages.scanner import Scanner
from streamlin.messages.time_feature import TimeFeature
from streamlin.messages.walker import Walker

LONGEST_ID: Final = 1024
LONGEST_KEY: Final = 4096
HEAVIEST: Final = 1e6


@final
class MessageReader:
    """No message changes how a later one is read."""

    def __init__(
        self, paths: Paths, rules: FieldRules, size: i64, depth: i64, features: i64
    ) -> None:
        self.paths = paths
        self.rules = rules
        self.size = size
        self.depth = depth
        self.message = message = Message()
        self.scanner = Scanner(message, paths, rules, depth, features)
        self.finder = PartFinder(message, paths, Walker(message.tape, rules, depth, features))
        self.time_feature: TimeFeature | None = None
        self.was_scanned = False  # whether the last message took the quick way

    def read(self, key: bytes | None, value: bytes) -> Message:
        """Raises BadMessageError. The message is good until the next call."""
        if len(value) > self.size or (key is not None and len(key) > LONGEST_KEY):
            raise BadMessageError(
                "too_large",
                f"a value may have {self.size} bytes (limits.message_bytes), a key {LONGEST_KEY}",
            )
        if len(value) > 0 and value[0] == 0xEF:
            value = value.removeprefix(BOM_UTF8)
        self.was_scanned = self.scanner.scan(value)
        if not self.was_scanned:
            self.decode(value)
        return self.check(key)

    def features_json(self) -> bytes:
        """Returns the last example's features alone: no other part, and no ignored field."""
        scanner, tape = self.scanner, self.message.tape
        if not self.was_scanned or scanner.omits_items:
            return json_of_tape(tape)
        start, end = scanner.features_start, scanner.features_end
        if scanner.omissions == 0:
            features = tape.data[start:end]
        else:
            features = without_members(
                tape.data, start, end, scanner.omitted[: 2 * scanner.omissions]
            )
        if self.time_feature is None:
            return features
        is_object = features.startswith(b"{")
        return self.time_feature.within(features) if is_object else json_of_tape(tape)

    def read_features(self, features: bytes) -> Tape:
        """Reads what `features_json` gave. It raises BadMessageError if the limits have shrunk."""
        if not self.scanner.scan_features(features):
            self.finder.walker.walk(decode_json(features, self.depth))
        return self.message.tape

    def decode(self, value: bytes) -> None:
        """Fills the message the slow way."""
        whole = decode_json(value, self.depth)
        if not isinstance(whole, dict):
            raise BadMessageError("not_an_object", "the message is JSON, but not an object")
        self.finder.fill(whole)

    def check(self, key: bytes | None) -> Message:
        """Settles the parts that were found, whichever way."""
        message = self.message
        label = message.label
        if _is_blank(label):
            message.label = None
        elif isinstance(label, float) and math.isinf(label):
            raise BadMessageError(
                "bad_label", f"the label at {self.paths.label.whole!r} is infinite"
            )
        message.has_own_id = message.id is not None and not _is_blank(message.id)
        if message.has_own_id:
            _check_id(message.id)
        else:
            message.id = key.decode("utf-8", "backslashreplace") if key else None
        message.weight = 1.0
        if message.written_weight is not None and message.has_features:
            message.weight = _to_weight(message.written_weight)
        if self.time_feature is not None and message.has_features:
            self.time_feature.add_to(message.tape, message.time)
        return message


def _is_blank(value: object) -> bool:
    if not isinstance(value, str):
        return False
    return len(value) == 0 or (not 32 < ord(value[0]) < 128 and not value.strip())


def _check_id(id: object) -> None:
    if isinstance(id, str):
        if len(id) > LONGEST_ID:
            raise BadMessageError("bad_id", f"the id is over {LONGEST_ID} characters")
    elif type(id) is not int and not (isinstance(id, float) and math.isfinite(id)):
        raise BadMessageError("bad_id", "the id is neither text nor a number; see --id")


def _to_weight(value: Any) -> float:
    if value == "":
        return 1.0
    try:
        weight = float(value)
    except TypeError, ValueError, OverflowError:
        weight = -1.0
    if isinstance(value, bool) or not 0.0 <= weight <= HEAVIEST:
        raise BadMessageError("bad_weight", f"weight {quoted(value)} is not a number from 0 to 1e6")
    return weight
