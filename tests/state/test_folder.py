import os
import random
import resource
import shutil
from contextlib import closing

import pytest

from streamlin.state.folder import Bookmark, FolderError
from streamlin.state.state_dir import StateDir


def test_each_process_has_a_directory_of_its_own_and_deletes_it(tmp_path):
    with closing(StateDir(tmp_path, "app")) as one, closing(StateDir(tmp_path, "app")) as other:
        one.folder(0), other.folder(0)
        assert list(tmp_path.iterdir()) == []
        one.folder(0).write({b"key": b"one"})
        other.folder(0).write({b"key": b"other"})
        assert (one.folder(0).get(b"key"), len(list(tmp_path.iterdir()))) == (b"one", 2)
    assert list(tmp_path.iterdir()) == []


def test_only_directories_that_were_abandoned_long_ago_are_deleted(tmp_path):
    for name in "gone.0.waiting", "recent.0.waiting", "mine":
        (tmp_path / name).mkdir()
        (tmp_path / name / "lock").touch()
        if not name.startswith("recent"):
            os.utime(tmp_path / name / "lock", (0, 0))
    with closing(StateDir(tmp_path, "app")) as state_dir:
        state_dir.folder(0).write({b"key": b"value"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine", "recent.0.waiting"]


def test_a_full_disk_is_named_and_leaves_the_bookmark_where_it_was(tmp_path):
    with closing(StateDir(tmp_path, "app")) as state_dir:
        folder, limits = state_dir.folder(0), resource.getrlimit(resource.RLIMIT_FSIZE)
        folder.write({b"key": b"value"}, bookmark=Bookmark("topic", 1, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, limits[1]))
        try:
            with pytest.raises(FolderError, match=r"too large.*--state-dir"):
                folder.write({b"big": random.randbytes(2**22)}, bookmark=Bookmark("topic", 2, 0))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (folder.bookmark().offset, folder.get(b"key")) == (1, b"value")


def test_processes_whose_directories_were_deleted_do_not_end_up_in_one(tmp_path):
    with closing(StateDir(tmp_path, "app")) as one, closing(StateDir(tmp_path, "app")) as other:
        one.folder(0).write({b"key": b"one"})
        shutil.rmtree(tmp_path)
        other.folder(0).write({b"key": b"other"})
        one.folder(0).discard()
        one.folder(0).write({b"key": b"one"})
        assert len({file.parent for file in tmp_path.rglob("*.sst")}) == 2


def test_a_directory_that_has_lost_its_lock_is_not_taken_from_its_process(tmp_path):
    with closing(StateDir(tmp_path, "app")) as one, closing(StateDir(tmp_path, "app")) as other:
        one.folder(0).write({b"key": b"one"})
        for lock in [*tmp_path.rglob("lock"), *tmp_path.rglob("LOCK")]:
            lock.unlink()
        other.folder(0).write({b"key": b"other"})
        assert len({file.parent for file in tmp_path.rglob("*.sst")}) == 2
