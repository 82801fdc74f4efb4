"""Changes to kafka-python's network layer. Like the seams, they rely on its pinned version."""

import selectors
import socket
import ssl
from contextlib import suppress
from typing import Any, Final

from kafka import errors
from kafka.net.compat import KafkaNetClient
from kafka.net.connection import KafkaConnection
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from kafka.protocol.frame import KafkaBytes

_READ_BYTES: Final = 2**17
_WAKING_BYTES: Final = 2**20
_SMALL_BYTES: Final = 2**16
_TLS_RECORD_BYTES: Final = 2**14
_queue = KafkaTCPTransport.write
_parse = KafkaConnection.data_received


class Selector(selectors.DefaultSelector):  # type: ignore[misc, unused-ignore]
    def get_key(self, fileobj: Any) -> selectors.SelectorKey:
        """The library asks for unknown sockets, and to describe one takes four system calls."""
        is_open = isinstance(fileobj, socket.socket) and fileobj.fileno() >= 0
        return super().get_key(fileobj.fileno() if is_open else fileobj)


def connect_once(config: dict[str, Any]) -> None:
    """Raises what stops a connection to the first server; a client reports only a time-out."""
    client = KafkaNetClient(**config)

    async def connect() -> None:
        await client._manager.get_connection(
            client.cluster.bootstrap_brokers()[0].node_id, refresh_metadata_on_err=False
        )

    try:
        client._net.run(connect)
    finally:
        client.close()


def _receive(transport: Any) -> tuple[bytes, Exception | None]:
    """The library reads 4 KiB a call, and after each must win back the interpreter lock."""
    pieces = []
    try:
        _fill_frame(transport)
        while piece := transport._sock.recv(transport.read_bytes):
            pieces.append(piece)
            # What is left in a plain socket wakes the loop again; what TLS holds would not.
            if transport.read_bytes == _READ_BYTES:
                return piece, None
        problem: object = "the broker closed the connection"
    except BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError:
        return b"".join(pieces), None
    except OSError as error:
        problem = error
    # A broker says why it refuses a password and then hangs up: deliver what it said first.
    return b"".join(pieces), None if pieces else errors.KafkaConnectionError(problem)


def _fill_frame(transport: Any) -> None:
    """Reads a response that has begun straight into its place. Its last byte sets off parsing."""
    parser = getattr(transport._protocol, "parser", None)
    if parser is not None and parser._receiving:
        frame = parser._rbuffer
        while len(rest := memoryview(frame)[frame._idx : -1]) > _SMALL_BYTES:
            if not (count := transport._sock.recv_into(rest)):
                return
            frame._idx += count


def _parse_and_await_more(connection: Any, data: bytes) -> None:
    """A broker sends a large response 100 kB at a time, and each waking would stop the learning."""
    _parse(connection, data)
    if connection.closed:
        return
    parser, transport = connection.parser, connection.transport
    missing = len(parser._rbuffer) - parser._rbuffer.tell() if parser._receiving else 0
    # TLS may have taken part of a record from the socket already.
    wanted = max(1, min(missing - 2 * _TLS_RECORD_BYTES, _WAKING_BYTES))
    if wanted != transport.awaited_bytes:
        with suppress(OSError):  # not every kernel has the option
            # To wait for more than the socket can hold would be to wait for ever.
            room = transport._sock.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) // 4
            wanted = min(wanted, room)
            transport._sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, wanted)
            transport.awaited_bytes = wanted


def _send(transport: Any, data: bytes) -> None:
    """The library first waits for the socket to be writable, which takes two turns of its loop."""
    if len(data) < _SMALL_BYTES and not (transport._writing or transport.is_closing()):
        # Whatever the trouble is, the library's own attempt meets it again.
        with suppress(OSError):
            data = data[transport._sock.send(data) :]
    if data:
        _queue(transport, data)


def _write_frame(frame: Any, data: bytes) -> None:
    start, frame._idx = frame._idx, frame._idx + len(data)
    memoryview(frame)[start : frame._idx] = data


def _read_frame(frame: Any, count: int | None = None) -> bytes | memoryview:
    """With `_write_frame`, it spares each fetch three copies."""
    view = memoryview(frame)[frame._idx :][:count]
    frame._idx += len(view)
    return view if count is None else bytes(view)


KafkaBytes.write, KafkaBytes.read = _write_frame, _read_frame
KafkaTCPTransport._sock_recv = KafkaSSLTransport._sock_recv = _receive
KafkaTCPTransport.write = _send
KafkaConnection.data_received = _parse_and_await_more
KafkaTCPTransport.awaited_bytes = 1
KafkaTCPTransport.read_bytes = _READ_BYTES
KafkaSSLTransport.read_bytes = (
    _TLS_RECORD_BYTES  # TLS gives one record a call, however many have arrived
)
