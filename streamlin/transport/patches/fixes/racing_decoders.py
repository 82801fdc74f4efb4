"""The library builds the decoder of each kind of answer on first use, with no lock.

Two clients that get their first such answer at the same moment can spoil it for the whole process,
at once or at the next garbage collection. Every such request then seems to go unanswered.
"""

import threading
from collections.abc import Callable
from typing import Any

from kafka.protocol.api_message import VersionSubscriptable
from kafka.protocol.schemas import StructField

_building = threading.RLock()


def build_decoders_in_turn() -> None:
    VersionSubscriptable.__getitem__ = _in_turn(VersionSubscriptable.__getitem__)
    StructField.compiled_decode_from = _in_turn(StructField.compiled_decode_from)


def _in_turn(build: Callable[..., Any]) -> Callable[..., Any]:
    def locked(*arguments: Any, **options: Any) -> Any:
        with _building:
            return build(*arguments, **options)

    return locked
