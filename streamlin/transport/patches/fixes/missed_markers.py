"""The library goes on to the next transaction though a broker died just after a commit.

That broker may have missed the commit's marker. If the next transaction were then aborted, the
abort would undo both.
"""

import math
import time
from typing import Any, Final
from weakref import WeakSet

from kafka import KafkaProducer, errors
from kafka.future import Future
from kafka.protocol.producer import AddOffsetsToTxnRequest, AddPartitionsToTxnRequest, EndTxnRequest

_ENDING_SECONDS: Final = 60  # a commit's markers may still be on their way for this long
# Either begins a transaction, and the second overtakes the first when that has to be sent again.
_BEGINNINGS: Final = AddPartitionsToTxnRequest, AddOffsetsToTxnRequest


class MissedMarkerGuard:
    """Lets the producer begin no transaction once a connection has broken soon after a commit."""

    def __init__(self, producer: KafkaProducer) -> None:
        client = producer._sender._client
        self._connections = client._manager._conns
        self._send, client.send = client.send, self._send_unless_in_doubt
        self._watched: WeakSet[Any] = WeakSet()
        self._ended_at = -math.inf
        self._is_in_doubt = False

    def _send_unless_in_doubt(self, node_id: Any, request: Any, **options: Any) -> Any:
        if self._is_in_doubt and isinstance(request, _BEGINNINGS):
            return Future().failure(errors.KafkaError("a connection broke just after a commit"))
        if isinstance(request, EndTxnRequest):
            self._ended_at = time.monotonic()
        for connection in list(self._connections.values()):
            if connection.connected and connection not in self._watched:
                self._watched.add(connection)
                connection.close_future.add_errback(self._note_break)
        return self._send(node_id, request, **options)

    def _note_break(self, _error: Exception) -> None:
        self._is_in_doubt |= time.monotonic() - self._ended_at < _ENDING_SECONDS
