# mypyc: compiled
"""Which ids are kept when there is no room for all."""

from typing import Any, Final, final
from zlib import crc32

from mypy_extensions import i64

from streamlin.learn.arrays import State

_ALL: Final = 1 << 32
_crc32: Final[Any] = crc32


@final
class Sampler:
    """Keeps the ids whose hash is under a threshold.

    The hash knows nothing of an example's label or delay, so the sample is fair to both.
    """

    def __init__(self) -> None:
        self.changed_at: i64 = 0
        self._threshold: i64 = _ALL
        # The lowest of late. Labels may still come for the ids that it left out.
        self._lowest: i64 = _ALL

    def share(self) -> float:
        return float(self._threshold) / float(_ALL)

    def keeps(self, id: bytes) -> bool:
        return self._threshold == _ALL or _hash(id) < self._threshold

    def would_keep(self, id: bytes, factor: float) -> bool:
        """Whether the id would be kept if the share were multiplied by `factor`."""
        return float(_hash(id)) < float(self._threshold) * factor

    def has_left_any_out(self) -> bool:
        return self._lowest < _ALL

    def may_have_left_out(self, id: bytes) -> bool:
        return self._lowest < _ALL and _hash(id) >= self._lowest

    def scale(self, factor: float, now: i64) -> None:
        threshold = min(float(self._threshold) * factor, float(_ALL))
        self._threshold = max(1, int(threshold))
        self._lowest = min(self._lowest, self._threshold)
        self.changed_at = now

    def forget_lower_shares(self) -> None:
        self._lowest = self._threshold

    def narrow_to(self, other: Sampler) -> None:
        """Keeps no id that `other` leaves out."""
        self._threshold = min(self._threshold, other._threshold)
        self._lowest = min(self._lowest, other._lowest)
        self.changed_at = max(self.changed_at, other.changed_at)

    def save(self) -> State:
        return {"threshold": self._threshold, "lowest": self._lowest, "at": self.changed_at}

    def load(self, state: State) -> None:
        self._threshold, self._lowest = state["threshold"], state["lowest"]
        self.changed_at = state["at"]


def _hash(id: bytes) -> i64:
    """Gives 32 bits. They are mixed, since producers choose partitions by the plain checksum."""
    code: i64 = _crc32(id)
    code = (code ^ code >> 16) * 0x45D9F3B & 0xFFFFFFFF
    code = (code ^ code >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return code ^ code >> 16
