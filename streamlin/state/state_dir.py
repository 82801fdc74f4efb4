"""A process's own directory under `--state-dir`, which holds a folder for each shard."""

import itertools
import secrets
import shutil
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from streamlin.state.folder import Folder

if TYPE_CHECKING:
    from filelock import BaseFileLock

_SUFFIX = ".waiting"
_TOKEN_BYTES = 6
_LOCK = "lock"
_ABANDONED_SECONDS = 86_400


class StateDir:
    """It is made when a folder first needs it, and deleted when the process ends.

    A process that is killed leaves its directory to the application's next process. What nobody
    has taken up within a day, any process deletes.
    """

    def __init__(self, root: Path | None, application: str) -> None:
        self._root, self._application = root, application
        self._folders: dict[int, Folder] = {}
        self._claim: BaseFileLock | None = None
        self._claiming = threading.Lock()

    def close(self) -> None:
        for folder in self._folders.values():
            folder.discard()
        if self._claim:
            _delete(self._claim)

    def folder(self, shard: int) -> Folder:
        return self._folders.setdefault(shard, Folder(partial(self._place, shard)))

    def _place(self, shard: int) -> Path:
        with self._claiming:
            if not (self._claim and Path(self._claim.lock_file).exists()):
                self._claim = self._claim_directory()
            return Path(self._claim.lock_file).with_name(f"shard-{shard}")

    def _claim_directory(self) -> BaseFileLock:
        root = root_of(self._root)
        root.mkdir(parents=True, exist_ok=True)
        # One that has lost its lock, as to a cleaner of old files, may well be in use.
        locks = root.glob(f"{self._application}.{'?' * 2 * _TOKEN_BYTES}{_SUFFIX}/{_LOCK}")
        left = (lock.parent for lock in locks)
        # A name is never used twice, or a process whose directory was deleted might meet another.
        tokens = (secrets.token_hex(_TOKEN_BYTES) for _ in itertools.count())
        new = (root / f"{self._application}.{token}{_SUFFIX}" for token in tokens)
        claim = next(filter(None, map(_try_to_claim, itertools.chain(left, new))))
        for other in root.glob(f"*{_SUFFIX}"):
            with suppress(OSError, ValueError):
                used_at = max(part.stat().st_mtime for part in other.iterdir())
                is_old = (other / _LOCK).exists() and time.time() - used_at > _ABANDONED_SECONDS
                if is_old and (abandoned := _try_to_claim(other)):
                    _delete(abandoned)
        return claim


def root_of(setting: Path | None) -> Path:
    """Where processes make their directories, given `state.dir`."""
    from platformdirs import user_cache_path

    return setting or user_cache_path("streamlin") / "state"


def _try_to_claim(directory: Path) -> BaseFileLock | None:
    from filelock import FileLock, Timeout

    directory.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(directory / _LOCK, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _delete(claim: BaseFileLock) -> None:
    """Renames the directory first, so that no process claims one that is half deleted."""
    directory = Path(claim.lock_file).parent
    with suppress(OSError):
        doomed = directory.rename(directory.with_name(f"{time.time_ns()}{_SUFFIX}"))
        shutil.rmtree(doomed)
    claim.release()
