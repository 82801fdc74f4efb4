# mypyc: compiled
"""Turns a request's body into its answer, by the code that the daemon predicts with."""

import json
from typing import Any, Final, final

import msgspec

from streamlin.engine.assemble import build_predictor, restore_engine, without_waiting
from streamlin.errors import BadMessageError
from streamlin.formats.decoder import Decoder
from streamlin.learn.arrays import State
from streamlin.messages.decoding import decode_json
from streamlin.serve.refusals import BadListedMessageError

_split_list: Final[Any] = msgspec.json.Decoder(list[msgspec.Raw]).decode
_BEFORE_JSON: Final = b" \t\r\n\xef\xbb\xbf"  # white space, and a byte order mark


@final
class Answerer:
    """Predicts with one stored model, which no request changes. It is for one thread."""

    def __init__(self, state: State, signing_key: bytes | None) -> None:
        engine = restore_engine(without_waiting(state), signing_key)
        self.version: int = engine.panel.version
        self._depth = engine.settings.limits.depth
        self._decoder = Decoder(engine.settings)
        self._predictor = build_predictor(engine)

    def answer(self, body: bytes, max_messages: int) -> tuple[bytes, int]:
        """Returns the JSON of a prediction, or of a list of them, and how many there are."""
        if body.startswith(b"{") or not body.lstrip(_BEFORE_JSON).startswith(b"["):
            return self._predict(body), 1
        messages = self._messages_in(body.lstrip(_BEFORE_JSON))
        if len(messages) > max_messages:
            raise BadMessageError(
                "too_large",
                f"{len(messages):,} messages are over http.max_messages ({max_messages:,})",
            )
        predictions: list[bytes] = []
        try:
            for message in messages:
                predictions.append(self._predict(message))
        except BadMessageError as error:
            raise BadListedMessageError(error, len(predictions)) from None
        return b"[" + b",".join(predictions) + b"]", len(predictions)

    def _predict(self, message: bytes) -> bytes:
        return self._predictor.predict(self._decoder.plain(message) if message else message)

    def _messages_in(self, body: bytes) -> list[bytes]:
        try:
            return [bytes(message) for message in _split_list(body)]
        except ValueError, RecursionError:
            # The daemon's decoder says what is wrong, or takes the bare NaN that Python writes.
            messages = decode_json(body, self._depth + 1)
            assert isinstance(messages, list)
            return [json.dumps(message).encode() for message in messages]
