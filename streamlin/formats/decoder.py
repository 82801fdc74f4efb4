# mypyc: compiled
"""Turns records of any format into records of plain JSON, for the engine."""

from collections.abc import Callable
from typing import Final, final

from msgspec import DecodeError

from streamlin.engine.records import Record
from streamlin.errors import BadMessageError
from streamlin.formats.registry.catalog import Catalog
from streamlin.formats.registry.schema_ids import (
    number_of,
    schema_id,
    spell,
    with_prefix,
)
from streamlin.formats.transcoder import Transcoder
from streamlin.formats.typed_json.parsing import parse
from streamlin.formats.typed_json.signs import may_be_typed
from streamlin.formats.typed_json.simplifier import Simplifier
from streamlin.formats.values import Conversion, key_text
from streamlin.messages.reader import LONGEST_KEY
from streamlin.messages.tokens import OPEN_OBJECT
from streamlin.settings import LearningSettings
from streamlin.transport.framing.headers import KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER

_LONG_BYTES: Final = 8
_OTHER_FRAMINGS: Final = {
    b"\x03\x00": "AWS Glue Schema Registry's framing",
    b"\x03\x05": "AWS Glue Schema Registry's framing",
    b"\xc3\x01": "Avro's single-object encoding",
    b"Obj\x01": "Avro's container file format",
}


@final
class Decoder:
    """A pure function of a record and the schemas in the catalog.

    Without a catalog there is no registry, and only JSON is read from behind a schema id.
    """

    def __init__(self, settings: LearningSettings, catalog: Catalog | None = None) -> None:
        self._simplifier = Simplifier(settings)
        self._max_bytes = settings.limits.message_bytes
        self._build: Callable[[bytes], Transcoder] | None = None
        self._transcoders: dict[bytes, Transcoder] = {}
        if catalog is not None:
            self._build, self._transcoders = catalog.transcoder, catalog.transcoders

    def decode(self, records: list[Record]) -> list[Record]:
        """A record for each, in order. One that cannot be decoded carries a `refusal`."""
        decoded = records
        for index, record in enumerate(records):
            value = record.value
            if value is not None and not _is_plain(record, value):
                if decoded is records:
                    decoded = records.copy()
                decoded[index] = self._decode(record, value)
        return decoded

    def plain(self, value: bytes) -> bytes:
        """The plain JSON of a message that is not in a record. Raises BadMessageError."""
        return self._value(value, b"") or b"null"

    def _decode(self, record: Record, value: bytes) -> Record:
        decoded = Record(record.source, record.offset, record.timestamp, record.key, None)
        decoded.original = record
        try:
            if record.key is not None:
                decoded.key = self._key(record.key, record.headers)
            decoded.value = self._value(value, record.headers)
        except BadMessageError as error:
            decoded.refusal = error.with_traceback(None)
        return decoded

    def _value(self, value: bytes, headers: bytes) -> bytes | None:
        if len(value) > self._max_bytes:
            return value  # which the reader refuses
        framed = with_prefix(value, headers, VALUE_SCHEMA_HEADER)
        id = schema_id(framed)
        conversion: Conversion | None = None
        if len(id) == 0:
            _refuse_other_framings(value)
        elif self._build is None:
            value = _json_behind(framed, id)
        else:
            transcoder = self._transcoder(id)
            value, conversion = transcoder.to_json(framed, len(id)), transcoder.conversion
        if conversion is not None or may_be_typed(value):
            return self._simplifier.value(value, conversion)
        return value

    def _key(self, key: bytes, headers: bytes) -> bytes:
        """Any bytes can be a key, so one that only looks as if it had a prefix stays as it is."""
        framed = with_prefix(key, headers, KEY_SCHEMA_HEADER)
        if len(framed) > LONGEST_KEY:
            return framed  # which the reader refuses
        id = schema_id(framed)
        if len(id) == 0:
            return self._simplifier.key(key) if _may_be_envelope(key) else key
        try:
            if self._build is not None:
                transcoder = self._transcoder(id)
                plain = parse(transcoder.to_json(framed, len(id)))
                convert = transcoder.conversion
                return key_text(plain if convert is None else convert(plain)).encode()
            # Java's LongSerializer writes most numbers as eight bytes that begin with zero.
            if len(framed) != _LONG_BYTES or number_of(id):
                return key_text(parse(framed[len(id) :])).encode()
        except BadMessageError as error:
            if framed is not key:
                raise BadMessageError(error.reason, f"in the key: {error}") from None
        except DecodeError, UnicodeError, RecursionError:
            pass
        return key

    def _transcoder(self, id: bytes) -> Transcoder:
        transcoder = self._transcoders.get(id)
        if transcoder is None:
            assert self._build is not None
            return self._build(id)
        return transcoder


def _is_plain(record: Record, value: bytes) -> bool:
    if record.source.columns is not None:
        return True
    key = record.key
    if key is not None and len(key) > 0 and (key[0] <= 1 or _may_be_envelope(key)):
        return False
    if len(record.headers) > 0 and b"_schema_id" in record.headers:
        return False
    return len(value) > 0 and value[0] == OPEN_OBJECT and not may_be_typed(value)


def _may_be_envelope(key: bytes) -> bool:
    return len(key) > 0 and key[0] == OPEN_OBJECT and b'"payload"' in key


def _json_behind(framed: bytes, id: bytes) -> bytes:
    json = framed[len(id) :].strip()
    if not (json.startswith(b"{") and json.endswith(b"}")):
        raise BadMessageError(
            "unknown_schema",
            f"this is Avro or Protobuf with schema id {spell(id)} of a Schema Registry; "
            "give its URL with --registry",
        )
    return json


def _refuse_other_framings(value: bytes) -> None:
    if len(value) > 0 and value[0] != OPEN_OBJECT:
        for opening, name in _OTHER_FRAMINGS.items():
            if value.startswith(opening):
                raise BadMessageError(
                    "bad_encoding", f"this is in {name}; only Confluent's framing can be read"
                )
