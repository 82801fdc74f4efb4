"""One application under load on a cluster of its own, with the handles that faults pull."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

from streamlin.demo.broker import LocalKafka
from tests.chaos.load import Load
from tests.chaos.observers import Counters, Journal, write_whole
from tests.chaos.proxy import Proxy
from tests.chaos.topics import EXAMPLES, LABELS, STATE, WAITING
from tests.support import Daemon, KafkaClient, wait_until

_BROKER_PROPERTIES = {
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 3000,
    "log.cleaner.backoff.ms": 200,
    # So that the leader of each of these topics is the daemon's coordinator.
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
}
_COMPACTED = {"cleanup.policy": "compact", "segment.ms": "500", "min.cleanable.dirty.ratio": "0"}
# Kafka compacts it all the time, and soon forgets its removals.
_WAITING_CONFIG = _COMPACTED | {
    "cleanup.policy": "compact,delete",
    "retention.ms": "-1",
    "segment.ms": "2000",
    "delete.retention.ms": "20000",
}
_LAUNCHER = [sys.executable, "-m", "tests.chaos.launcher"]
_ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "STREAMLIN_KAFKA__SESSION_TIMEOUT": "1500ms",
    "STREAMLIN_KAFKA__HEARTBEAT_INTERVAL": "200ms",
    # Longer than the harness waits, so a fault that only this time-out clears is a failure.
    "STREAMLIN_KAFKA__TRANSACTION_TIMEOUT": "5m",
    "STREAMLIN_STATE__SNAPSHOT_INTERVAL": "1s",
}


def now():
    return time.time_ns() // 1_000_000


class Trial:
    def __init__(self, scenario, seed, resources: ExitStack):
        self.scenario = scenario
        self.rng = random.Random(f"{seed} {scenario.name} faults")
        self.copies = []
        self.shards = scenario.shards
        self.rollbacks = []  # the ids of the points
        settings = {"labels": {"topic": LABELS, **scenario.labels}, "models": scenario.models}
        self.settings = [(0, settings)]  # each with the time from which it holds
        self.expired = []  # input records that Kafka no longer has
        self.expiries = []  # when they went
        self._resources = resources
        self._start_kafka()
        self._directory = self.cluster.workspace.directory
        self.state_dir = self._directory / "folders"
        self.journal = resources.enter_context(
            Journal(self.kafka, STATE, scenario.shards, self._directory)
        )
        data = random.Random(f"{seed} {scenario.name} load")
        self.load = resources.enter_context(
            Load(self.kafka, scenario, data, self.journal.records_read)
        )
        self.counters = resources.enter_context(Counters(self.copies))
        self.replenish()
        self.wait_until(lambda: self.counters.total("streamlin_predictions_total"), "a scrape")

    def start_copy(self):
        copy = Daemon(
            *("--brokers", self.cluster.address("DAEMON"), "--shards", self.shards),
            env=self._environment(),
            program=_LAUNCHER,
        )
        self.copies.append(self._resources.enter_context(copy))
        return copy

    def run_command(self, *arguments):
        """Returns the exit status of another command than `run`. It falls into the same traps."""
        command = [*_LAUNCHER, *map(str, arguments), "--brokers", self.cluster.address("DAEMON")]
        ended = subprocess.run(
            command,
            env=os.environ | self._environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(ended.stdout)
        return ended.returncode

    def replenish(self):
        """Start copies until there are as many as there should be, and see every shard work."""
        while len(self.copies) < self.scenario.copies:
            self.start_copy()
        self.await_progress()

    def owner(self):
        """A copy that has a shard."""

        def owners():
            return [c for c in self.copies if c.metrics().total("streamlin_shard_owned")]

        return self.rng.choice(self.wait_until(owners, "a shard to have an owner"))

    def kill(self, copy):
        self.copies.remove(copy)
        assert copy.kill() == -signal.SIGKILL, "a copy had ended by itself"

    def stop(self, copy):
        copy.wait_for_log("metrics on port")  # by then it handles signals
        self.copies.remove(copy)
        assert copy.stop() == 0, "a copy did not stop cleanly"

    def set_trap(self, name, action):
        write_whole(self._directory / name, action)

    def await_trap(self, name):
        """The copy that fell into it."""
        claims = self.wait_until(lambda: list(self._directory.glob(f"{name}.*")), f"trap {name}")
        claims[0].unlink()
        return next(copy for copy in self.copies if f".{copy.process.pid}" == claims[0].suffix)

    def await_progress(self):
        """Until every shard has committed work that it began from now on."""
        since = now()

        def has_worked(entries):
            return any(entry.order and entry.time > since for entry in entries[-20:])

        self.wait_until(
            lambda: all(map(has_worked, self.journal.entries[: self.shards])), "every shard to work"
        )

    def await_snapshot(self):
        since = now()

        def has_one(manifests):
            return manifests and manifests[-1].time > since

        self.wait_until(
            lambda: all(map(has_one, self.journal.manifests[: self.shards])), "a snapshot"
        )

    def await_settling(self):
        """Until more waiting examples have gone to the disk, and a snapshot counts on them."""
        for _ in range(3):
            self.await_snapshot()

    def drain(self):
        """End the load, let the copies finish it, and stop them."""
        self.load.finish()

        def heads():
            return [entries[-1] for entries in self.journal.entries]

        def has_read_all():
            reached = {(at.topic, at.partition): at.offset for e in heads() for at in e.positions}
            return all(reached.get(place, 0) >= end for place, end in self.load.ends.items())

        def exports(name):
            stored = sum(getattr(head.tallies, name) for head in heads())
            return self.counters.total(f"streamlin_{name}_total") == stored

        self.wait_until(has_read_all, "the end of the input")
        if self.scenario.learns_at_deadline:
            self.wait_until(
                lambda: sum(head.tallies.labels for head in heads()) >= self.load.labels,
                "the last deadline",
            )
        self.wait_until(lambda: exports("predictions") and exports("labels"), "the last figures")
        owner = self.owner()
        for copy in sorted(self.copies, key=lambda copy: copy is owner):
            self.stop(copy)

    def wait_until(self, condition, what):
        """Fails at once if an observer fails, or a copy ends other than by SIGKILL."""

        def checked():
            for part in (self.load, self.journal, self.counters):
                part.check()
            for copy in self.copies:
                status = copy.process.poll()
                assert status in (None, -signal.SIGKILL), f"a copy ended: {copy.log[-500:]}"
            return condition()

        try:
            return wait_until(checked, what)
        except AssertionError:
            for copy in self.copies:
                copy.process.send_signal(signal.SIGUSR1)  # its log then shows where each thread is
            time.sleep(0.5)
            raise

    def _environment(self):
        settings = self.settings[-1][1]
        return {
            **_ENVIRONMENT,
            **{f"STREAMLIN_{key.upper()}": json.dumps(value) for key, value in settings.items()},
            "STREAMLIN_STATE__DIR": str(self.state_dir),
            "CHAOS_DIRECTORY": str(self._directory),
            "CHAOS_SABOTAGE": self.scenario.sabotage,
        }

    def _start_kafka(self):
        scenario, enter = self.scenario, self._resources.enter_context
        self.cluster = enter(
            closing(
                LocalKafka(
                    nodes=scenario.nodes,
                    listeners={"DAEMON": "PLAINTEXT"},
                    properties=_BROKER_PROPERTIES,
                )
            )
        )
        if scenario.proxied:
            (node,) = self.cluster.nodes
            self.proxy = enter(closing(Proxy(node.ports["DAEMON"])))
            node.advertised_ports["DAEMON"] = self.proxy.port
        self.cluster.start()
        self.kafka = KafkaClient(self.cluster.bootstrap, {"reconnect.backoff.max.ms": 500})
        config = _COMPACTED if scenario.compacted else None
        self.kafka.create_topic(EXAMPLES, scenario.partitions, config)
        self.kafka.create_topic(LABELS, scenario.partitions)
        # Kafka lets a replica that was away longer than removals are kept bring their keys back.
        longer = {"delete.retention.ms": "3600000"} if scenario.nodes > 1 else {}
        self.kafka.create_topic(WAITING, scenario.shards, _WAITING_CONFIG | longer)
