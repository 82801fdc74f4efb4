"""Sets the process up for the daemon, and runs it until a signal."""

import ctypes
import gc
import logging
import signal
import sys

from prometheus_client import disable_created_metrics

from streamlin import __version__
from streamlin.daemon.monitoring.logs import configure_logging
from streamlin.daemon.monitoring.server import serve
from streamlin.daemon.service import Service
from streamlin.errors import UserError
from streamlin.settings import Settings
from streamlin.transport.clients.fetch_session import FETCH_BYTES
from streamlin.transport.patches.seams import check_seams

log = logging.getLogger(__name__)

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_SPARE_HEAP_BYTES = 2**26


def run_daemon(settings: Settings) -> None:
    configure_logging(settings.log)
    check_seams()
    _tune_interpreter()
    _tune_allocator()
    disable_created_metrics()  # type: ignore[no-untyped-call]
    service = Service(settings)

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
        service.stop()

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    port = serve(service)
    log.info(
        "streamlin %s: %s -> %s on %s; metrics on port %d",
        __version__,
        ", ".join(settings.sources),
        settings.output,
        ", ".join(settings.brokers),
        port,
    )
    try:
        service.run()
    except UserError as error:
        if settings.log.format != "json":
            raise
        log.error("%s", error)
        sys.exit(error.exit_code)
    log.info("stopped")


def _tune_interpreter() -> None:
    # The network threads need the interpreter lock briefly, and dozens of times a transaction.
    sys.setswitchinterval(0.001)
    # Collections need not walk what was imported. They must stay frequent, though: the client
    # leaves whole requests in reference cycles.
    gc.freeze()


def _tune_allocator() -> None:
    if not (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        return
    # Blocks up to a fetch's size are reused, where the kernel would map and clear each anew. A
    # large model's arrays get pages of their own, which puts each field in one cache line.
    mallopt(_M_MMAP_THRESHOLD, FETCH_BYTES * 5 // 4)
    mallopt(_M_TRIM_THRESHOLD, _SPARE_HEAP_BYTES)
    # With a heap for each thread, none could reuse what another has freed.
    mallopt(_M_ARENA_MAX, 1)
