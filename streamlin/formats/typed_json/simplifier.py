"""Rewrites typed JSON as the plain JSON that means the same."""

from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from typing import Any

from msgspec import DecodeError, Raw, Struct, ValidationError, json

from streamlin.errors import BadMessageError
from streamlin.formats.typed_json import connect, mongo
from streamlin.formats.typed_json.parsing import parse, spells_object
from streamlin.formats.values import Conversion, key_text, plain_json
from streamlin.settings import LearningSettings

Path = tuple[str, ...]

_PAYLOAD = "payload"


class _Envelope(Struct, forbid_unknown_fields=True):
    """What Connect's JsonConverter writes. The schema is most of it, and is rarely parsed."""

    schema: Raw
    payload: Raw


_open_envelope = json.Decoder(_Envelope).decode


class Simplifier:
    """The paths that the settings name keep leading where they did in the message as written."""

    def __init__(self, settings: LearningSettings) -> None:
        features = settings.features
        parts = [settings.label, settings.id, settings.weight, settings.time]
        paths = [tuple(filter(None, path.split("."))) for path in [features.path, *parts] if path]
        # Objects are expected at the features, and on the way to them and to every other part.
        self._objects = {paths[0], *(path[:n] for path in paths for n in range(len(path)))}
        self._inner_objects = {
            outer: [path[-1] for path in self._objects if path and path[:-1] == outer]
            for outer in self._objects
        }
        self._reads_inner_change = paths[0][:2] == (_PAYLOAD, "after")
        fields = [*features.field_lists().values(), *features.crosses()]
        paths += [tuple(name.split(".")) for names in fields for name in names]
        # Such as `_id.$oid`, `_id.*` and `*$oid`.
        self._kept_wrappers = {
            f"{field}.{inner}" if field else inner
            for path in paths
            for field, inner in pairwise(("", *path))
            if "$" in inner or (field and inner == "*")
        }
        self._has_changed = False

    def value(self, text: bytes, convert: Conversion | None = None) -> bytes | None:
        """`text` itself if it is plain or broken, and None for an envelope that holds nothing.

        `convert` comes from the message's schema in a registry.
        """
        try:
            message = self._message(text, convert)
            if not self._has_changed:
                return text
            return None if message is None else plain_json(message)
        except DecodeError, UnicodeError:
            return text  # the reader says what is wrong with it
        except RecursionError:
            raise BadMessageError("too_deep", "nesting is far over limits.depth") from None

    def key(self, text: bytes) -> bytes:
        """A key in Connect's envelope as its payload alone; any other key as it is."""
        try:
            envelope = _envelope(text)
            return text if envelope is None else key_text(_payload(*envelope)).encode()
        except DecodeError, UnicodeError, RecursionError:
            return text

    def _message(self, text: bytes, convert: Conversion | None) -> Any:
        self._has_changed = convert is not None
        message = convert(parse(text)) if convert else self._parse(text, ())
        message = self._plain(self._open_strings(message, ()), "")
        match message:
            case {"payload": {"op": str(operation), "after": _}} if self._reads_inner_change:
                # The reader knows a change record by these two keys at the top.
                return {"op": operation, "after": None} | message
        return message

    def _parse(self, text: bytes | str, path: Path) -> Any:
        """The JSON that is at `path`. An envelope is taken off, unless a path goes through it."""
        if (envelope := _envelope(text)) is None:
            return parse(text)
        payload, self._has_changed = _payload(*envelope), True
        is_named = payload is not None and (*path, _PAYLOAD) in self._objects
        return {_PAYLOAD: payload} if is_named else payload

    def _open_strings(self, value: Any, path: Path) -> Any:
        """Parses any JSON inside a string where an object is expected, at `path` and below it."""
        if spells_object(value):
            with suppress(DecodeError):
                value, self._has_changed = self._parse(value, path), True
        if isinstance(value, dict):
            for name in self._inner_objects[path]:
                if name in value:
                    value[name] = self._open_strings(value[name], (*path, name))
        return value

    def _plain(self, value: Any, name: str) -> Any:
        """`value`, which is the field `name`, with each typed object inside it made plain."""
        if isinstance(value, list):
            return [self._plain(item, name) for item in value]
        if not isinstance(value, dict):
            return value
        if len(value) <= 2 and (plain := self._typed(value, name)) is not value:
            self._has_changed = True
            return plain
        for key, item in value.items():
            if isinstance(item, dict | list):
                value[key] = self._plain(item, key)
        return value

    def _typed(self, value: dict[str, Any], name: str) -> object:
        if wrapper := mongo.wrapper_name(value):
            kept = (fnmatchcase(f"{name}.{wrapper}", pattern) for pattern in self._kept_wrappers)
            return value if any(kept) else mongo.unwrap(value, wrapper)
        # Four digits are base64 too, but are far more likely to be a number in quotes.
        is_digits = isinstance(digits := value.get("value"), str) and digits.isdigit()
        return value if is_digits else connect.variable_decimal(value)


def _envelope(text: bytes | str) -> tuple[bytes, bytes] | None:
    """The schema and the payload, if this is Connect's envelope."""
    try:
        envelope = _open_envelope(text)
        schema, payload = bytes(envelope.schema), bytes(envelope.payload)
    except ValidationError:
        return None
    except DecodeError:
        whole = parse(text)  # which also takes a bare NaN
        if not isinstance(whole, dict) or whole.keys() != {"schema", _PAYLOAD}:
            return None
        schema, payload = plain_json(whole["schema"]), plain_json(whole[_PAYLOAD])
    return (schema, payload) if _reading(schema)[0] else None


def _payload(schema: bytes, payload: bytes) -> Any:
    convert = _reading(schema)[1]
    return convert(parse(payload)) if convert else parse(payload)


@lru_cache(maxsize=32)
def _reading(schema: bytes) -> tuple[bool, Conversion | None]:
    """Whether this is a schema of Connect's, and how its payloads are converted."""
    parsed = parse(schema)
    is_connects = parsed is None or (isinstance(parsed, dict) and "type" in parsed)
    return is_connects, connect.from_envelope(parsed)
