"""The daemon's log: one line an event, on standard error."""

import json
import logging
import time

from streamlin.errors import printable
from streamlin.settings import LogSettings
from streamlin.state.points import iso_time

_REMINDER_SECONDS = 30


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        moment, level = iso_time(int(record.created * 1000)), record.levelname.lower()
        message = super().format(record)
        if self._as_json:
            return json.dumps({"time": moment, "level": level, "message": message})
        return f"{moment} {level:7} {printable(message)}"


def configure_logging(settings: LogSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings.format == "json"))
    logging.basicConfig(level=settings.level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    # The client reports each retry as an error, and at its debug level would log passwords.
    client = logging.WARNING if settings.level == "debug" else logging.CRITICAL
    logging.getLogger("kafka").setLevel(client)
    # Its network loop logs only its own crashes, which would otherwise pass for a silent broker.
    logging.getLogger("kafka.net.selector").setLevel(logging.ERROR)


class Reminder:
    """Logs a problem when it is new, and then only now and again."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        self._last = ""
        self._quiet_until = 0.0

    def say(self, problem: str) -> None:
        if problem != self._last or time.monotonic() >= self._quiet_until:
            self._last, self._quiet_until = problem, time.monotonic() + _REMINDER_SECONDS
            self._log.warning("%s", problem)
