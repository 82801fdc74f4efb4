"""Asks for a rollback. The shard's owner carries it out, or this process if there is none."""

import time
from contextlib import closing

from streamlin.daemon.commit import Committer
from streamlin.daemon.layout import own_topics
from streamlin.daemon.ledger import Ledger
from streamlin.daemon.markers import fence_and_mend
from streamlin.daemon.recovery import Recovery
from streamlin.daemon.stored import read_history
from streamlin.errors import UserError
from streamlin.settings import Settings
from streamlin.state.journal import Entry, Point, Request, pack
from streamlin.state.points import choose
from streamlin.transport.cluster import Cluster
from streamlin.transport.connection import Partition
from streamlin.transport.failures import TransportError
from streamlin.transport.publisher import Publisher
from streamlin.transport.reader import read_range
from streamlin.transport.transactions import Writer

_PATIENCE_SECONDS = 300


def roll_back(settings: Settings, shard: int, wanted: str) -> Point:
    """Returns once it is committed."""
    with Cluster(settings) as cluster:
        point = choose(read_history(settings, cluster, shard, with_chunks=False).points, wanted)
        control = Partition(own_topics(settings).control, shard)
        with Publisher(settings) as publisher:
            publisher.send(control.topic, None, pack(Request(point.id)), shard)
        head = _await_answer(settings, cluster, control, cluster.end_offsets([control])[control])
    if head.refusal:
        raise UserError(f"cannot roll back to {point.id}: {head.refusal}")
    return point


def _await_answer(settings: Settings, cluster: Cluster, control: Partition, end: int) -> Entry:
    deadline, problem = time.monotonic() + _PATIENCE_SECONDS, "its owner has not answered"
    while time.monotonic() < deadline:
        try:
            if not cluster.group_members(settings.name):
                return _answer_here(settings, cluster, control, end)
            head = read_history(settings, cluster, control.partition, with_chunks=False).entries[-1]
            if head.request >= end:
                return head
        except TransportError as error:  # such as being fenced by a daemon that has just started
            problem = str(error)
        time.sleep(0.5)
    raise UserError(
        f"shard {control.partition} has not rolled back yet ({problem}); the request stands, "
        "and the daemon will carry it out when it can"
    )


def _answer_here(settings: Settings, cluster: Cluster, control: Partition, end: int) -> Entry:
    shard = control.partition
    with closing(Writer(settings, shard)) as writer:
        fence_and_mend(settings, cluster, shard, writer)
        recovery = Recovery(settings, cluster, shard)
        recovered = recovery.rebuild(recovery.read_history())
        committer = Committer(settings, shard, writer, None, recovery.end)
        with closing(Ledger(settings, cluster, shard, committer, recovered)) as ledger:
            for record in read_range(settings, control, ledger.head.request, end):
                ledger.carry_out(record)
            ledger.save("rollback")
            return ledger.head
