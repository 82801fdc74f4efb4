"""Wall time, and work that goes on beside a shard's loop."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

# Shards compute in turn. Many threads that all want the interpreter lock would burn time on it,
# and starve those that serve the network.
computing = threading.Lock()


def wall_time() -> int:
    """In milliseconds."""
    return time.time_ns() // 1_000_000


def in_background[Result](work: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's thread, this one cannot hold up the end of the process."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
