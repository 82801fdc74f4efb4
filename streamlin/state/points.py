"""Which rollback points are kept, and which one an operator means."""

import time
from datetime import UTC, datetime, timedelta

from streamlin.errors import UserError, quoted
from streamlin.settings import parse_duration
from streamlin.state.journal import Point

_RECENT = 15
_HOUR = 3_600_000
_PERIODS = {_HOUR: 24, 24 * _HOUR: 14}  # of each length, how many


def thinned(points: list[Point]) -> list[Point]:
    """The newest few, and the first of each recent hour and day that has any."""
    kept = set(points[-_RECENT:])
    for length, count in _PERIODS.items():
        first_of = {point.time // length: point for point in reversed(points)}
        kept.update(first_of[period] for period in sorted(first_of)[-count:])
    return [point for point in points if point in kept]


def choose(points: list[Point], wanted: str) -> Point:
    """By id; or the last that is no later than a time, or than so long ago."""
    for point in points:
        if point.id == wanted:
            return point
    moment = _milliseconds(wanted)
    earlier = [point for point in points if point.time <= moment]
    if not earlier:
        oldest = f"; the oldest is from {iso_time(points[0].time)}" if points else ""
        raise UserError(f"no rollback point is as old as {quoted(wanted)}{oldest}")
    return earlier[-1]


def iso_time(milliseconds: int) -> str:
    moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _milliseconds(text: str) -> float:
    ago = parse_duration(text.removesuffix("ago"))
    # A bare number is more likely a mistyped id than a number of seconds.
    if isinstance(ago, timedelta) and not text.strip().isdigit():
        return (time.time() - ago.total_seconds()) * 1000
    try:
        return round(datetime.fromisoformat(text).timestamp() * 1000)
    except ValueError, OverflowError:
        raise UserError(
            f"{quoted(text)} is not a rollback point (streamlin inspect --snapshots lists them), "
            "a time such as 2030-01-31T09:30Z, or an age such as 15m"
        ) from None
