"""Keeps track of what is being waited for, so that no long wait is silent."""

import itertools
import logging
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Self

log = logging.getLogger(__name__)

_QUIET_SECONDS = 4.0
_REMINDER_SECONDS = 15.0
_numbers = itertools.count()
_under_way: dict[int, Wait] = {}


class Wait:
    """Lasts from when it is made until `end`, or until the end of its `with` block."""

    def __init__(self, doing: str, explain: Callable[[], str] = str) -> None:
        """`doing` reads like "committing". `explain` may add why that takes long."""
        self.began = time.monotonic()
        self._doing, self._explain = doing, explain
        self._reports = 0
        self._number = next(_numbers)
        _under_way[self._number] = self

    def end(self) -> None:
        _under_way.pop(self._number, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def report_if_due(self) -> None:
        seconds = time.monotonic() - self.began
        if seconds >= _QUIET_SECONDS + self._reports * _REMINDER_SECONDS:
            # A few seconds are usual after a fault, and need nobody's attention.
            level = logging.WARNING if self._reports else logging.INFO
            self._reports += 1
            why = self._explain()
            log.log(level, "still %s after %.0f s%s", self._doing, seconds, why and f": {why}")


@cache  # one thread is enough
def report_long_waits() -> None:
    """From now on, a thread logs each wait that has lasted a few seconds."""

    def watch() -> None:
        while True:
            time.sleep(1)
            for wait in _under_way.copy().values():
                wait.report_if_due()

    threading.Thread(target=watch, name="waits", daemon=True).start()
