"""Reads an event's time, as messages and Python programs spell it."""

import math
import re
from datetime import UTC, datetime
from typing import Any

from streamlin.errors import BadMessageError, quoted
from streamlin.features.times import epoch_seconds

# Java writes a zone's name after the offset, and BigQuery and Go end with "UTC".
_ZONE_NAME = re.compile(r"\[\S+\]$| ?(UTC|GMT)$")


def parse_time(value: object) -> tuple[int, int]:
    """Returns milliseconds since 1970, and the minutes by which its own offset is ahead of UTC.

    It reads ISO 8601, which is UTC unless it has an offset, and epoch times, quoted or not.
    """
    try:
        if isinstance(value, str) and not value.strip().replace(".", "", 1).isdigit():
            moment = _moment(value.strip().upper())
            offset = moment.utcoffset()
            if offset is None:
                return round(moment.replace(tzinfo=UTC).timestamp() * 1000), 0
            return round(moment.timestamp() * 1000), round(offset.total_seconds() / 60)
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            seconds = epoch_seconds(float(value))
            if seconds >= 0:
                return math.floor(seconds * 1000 + 0.5), 0
    except ValueError, OverflowError:
        pass
    raise BadMessageError(
        "bad_time", f"time {quoted(value)} is neither ISO 8601 nor an epoch time; see --time"
    )


def spell_time(moment: Any) -> str | None:
    """Returns a date or a time of Python, pandas or NumPy as ISO 8601, and None for NaT."""
    if moment != moment:
        return None
    return str(moment.isoformat() if hasattr(moment, "isoformat") else moment.astype("M8[s]"))


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return datetime.fromisoformat(_ZONE_NAME.sub("", text))
