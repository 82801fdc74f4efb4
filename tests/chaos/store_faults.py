"""Faults that meet the waiting examples on disk. Each returns once it has really happened."""

import shutil
import signal
import time

from tests.chaos.topics import WAITING


def lose_folders(trial, while_running):
    trial.await_settling()
    if not while_running:
        _kill_all(trial)
    assert list(trial.state_dir.rglob("*.sst"))

    def complaints():
        return sum(copy.log.count("will recover, after: cannot") for copy in trial.copies)

    before = complaints()
    shutil.rmtree(trial.state_dir, ignore_errors=True)
    if while_running:
        trial.wait_until(lambda: complaints() > before, "the owner to miss its folder")


def restore_old_folders(trial, is_past_removals):
    """With `is_past_removals`, Kafka has forgotten removals that the old folders never saw."""
    trial.await_settling()
    _kill_all(trial)
    old = shutil.copytree(trial.state_dir, trial.state_dir.with_name("old-folders"))
    trial.replenish()
    trial.await_settling()
    if is_past_removals:
        removed = {(r.partition, r.offset) for r in trial.kafka.read(WAITING) if r.value is None}

        def is_forgotten():
            time.sleep(1)
            return not any((r.partition, r.offset) in removed for r in trial.kafka.read(WAITING))

        assert removed
        trial.wait_until(is_forgotten, "Kafka to forget the removals")
    _kill_all(trial)
    shutil.rmtree(trial.state_dir)
    old.rename(trial.state_dir)


def corrupt_folders(trial, pattern):
    """Spoils the start of every file whose name fits the pattern."""
    trial.await_settling()
    _kill_all(trial)
    files = list(trial.state_dir.rglob(pattern))
    assert files
    for path in files:
        with path.open("r+b") as file:
            file.write(trial.rng.randbytes(32))


def roll_back(trial, while_running):
    trial.await_settling()
    trial.wait_until(
        lambda: len(trial.journal.manifests[0][-1].points) > 1, "a point to go back to"
    )
    point = trial.journal.manifests[0][-1].points[-2].id
    if not while_running:
        _kill_all(trial)
        time.sleep(3)  # until the group has dropped them
    trial.rollbacks.append(point)
    assert trial.run_command("rollback", "--to", point) == 0


def reshard(trial, shards, trap=None):
    """With a `trap`, a first attempt is killed there."""
    trial.await_settling()
    _kill_all(trial)
    if trap:
        time.sleep(3)
        trial.set_trap(trap, "kill")
        assert trial.run_command("reshard", "--shards", shards) == -signal.SIGKILL
    time.sleep(3)  # until the group has dropped them
    assert trial.run_command("reshard", "--shards", shards) == 0
    trial.shards = shards


def _kill_all(trial):
    for copy in list(trial.copies):
        trial.kill(copy)
