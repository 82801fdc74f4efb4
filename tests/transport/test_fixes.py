"""One test for each module of `patches.fixes`, which fails without it.

They run on the real broker. A fault that it cannot be made to show at will is put in below the
library's logic, where requests meet connections.
"""

import socket
import subprocess
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from kafka import errors
from kafka.future import Future
from kafka.producer import sender
from kafka.protocol.metadata import MetadataRequest
from kafka.structs import ConsumerGroupMetadata

from streamlin.transport.clients.cluster import Cluster
from streamlin.transport.clients.connection import Partition
from streamlin.transport.clients.membership import Membership
from streamlin.transport.clients.partition_reader import PartitionReader
from streamlin.transport.clients.transactions import Writer
from streamlin.transport.failures import TransportError
from streamlin.transport.patches.fixes import retry_pauses
from tests.support import unique, wait_until
from tests.transport.helpers import blocks_of, set_quotas, write


@pytest.fixture
def topic(kafka):
    return kafka.create_topic()


def client_of(writer):
    return writer._producer._sender._client


def intercept(writer, name, answer):
    """The next request of this name gets the future `answer`, and never reaches the broker."""
    manager, seen = client_of(writer)._manager, []
    send = manager.send

    def send_or_answer(request, node_id=None):
        if request.name != f"{name}Request" or seen:
            return send(request, node_id)
        seen.append(request)
        return answer

    manager.send = send_or_answer
    return seen


def broken():
    return Future().failure(errors.KafkaConnectionError("cut by the test"))


def test_created_topics(settings, kafka, topic):
    missing = unique("missing")
    with PartitionReader(settings, {Partition(missing, 0): 0, Partition(topic, 0): 0}) as reader:
        wait_until(lambda: reader.poll(0.1))
    kafka.create_topic()  # the controller takes creations in order
    assert not kafka.leaders(missing)


def test_dropped_requests(writer, kafka, topic):
    client, refusals = client_of(writer), iter([False, False])
    is_ready = client.is_ready
    client.is_ready = lambda node: next(refusals, True) and is_ready(node)
    write(writer, topic, b"kept")
    writer.commit()
    assert [record.value for record in kafka.read(topic, 1)] == [b"kept"]


def test_endless_waits_end_when_a_request_is_lost(writer, topic):
    write(writer, topic, b"value")
    intercept(writer, "EndTxn", Future())
    writer._producer.waits._idle_seconds = 0.5
    with pytest.raises(TransportError, match="EndTxn is unanswered"):
        writer.commit()


def test_endless_waits_end_when_the_topic_is_gone(writer):
    missing = unique("missing")
    with pytest.raises(TransportError, match=f"deleted .*UnknownTopic.* for {missing}"):
        write(writer, missing, b"value")


def test_epoch_bumps(settings, writer, kafka, topic):
    write(writer, topic, b"aborted")
    with closing(Writer(settings, 0)) as new:
        new.fence()
        bumps = intercept(writer, "InitProducerId", Future())
        writer.send(blocks_of(topic, b"refused"))
        with pytest.raises(TransportError):
            writer.confirm()
        with pytest.raises(TransportError):
            writer.commit()
        write(new, topic, b"kept")
        new.commit()
    assert not bumps
    assert [record.value for record in kafka.read(topic, 1)] == [b"kept"]


def test_held_batches(settings, writer, topic):
    write(writer, topic, b"first")
    asked = intercept(writer, "AddOffsetsToTxn", Future())
    manager = writer._producer._transaction_manager
    manager.send_offsets_to_transaction({}, ConsumerGroupMetadata(settings.name))
    client_of(writer).wakeup()
    wait_until(lambda: asked)
    writer.send(blocks_of(topic, b"second"))
    assert writer.confirm() == {Partition(topic, 0): 1}


def test_idle_partitions(writer, kafka):
    topic = kafka.create_topic(partitions=3)
    for partition in range(3):
        write(writer, topic, b"value", partition=partition)
        writer.commit()
    assert writer._producer._metadata.partitions_for_broker(0) == [(topic, 2)]


def test_lost_brokers(settings, writer, topic):
    """The producer last heard of one broker only, which has died, and needs a coordinator."""
    with socket.create_server(("127.0.0.1", 0)) as gone:
        host, port = gone.getsockname()
    write(writer, topic, b"value")
    client_of(writer).cluster._brokers = {
        7: SimpleNamespace(node_id=7, host=host, port=port, rack=None)
    }
    writer.send_offsets({Partition(topic, 0): 1}, ConsumerGroupMetadata(settings.name))
    writer.commit()
    with Cluster(settings) as cluster:
        wait_until(lambda: cluster.group_offsets(settings.name) == {Partition(topic, 0): 1})


def test_missed_markers(writer, topic):
    write(writer, topic, b"first")
    writer.commit()
    client = client_of(writer)
    connection = client._manager._conns[0]
    client._net.call_soon_threadsafe(lambda: connection.close(errors.KafkaConnectionError()))
    wait_until(lambda: connection.close_future.is_done)
    with pytest.raises(TransportError, match="connection broke"):
        write(writer, topic, b"second")


def test_resent_commits(writer, topic):
    write(writer, topic, b"value")
    intercept(writer, "EndTxn", broken())
    with pytest.raises(TransportError, match="sent twice"):
        writer.commit()


def test_retry_pauses(writer, topic, monkeypatch):
    pauses = []
    monkeypatch.setattr(retry_pauses, "time", SimpleNamespace(monotonic=lambda: 0.0))
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=pauses.append)
    monkeypatch.setattr(sender, "time", clock)
    intercept(writer, "AddPartitionsToTxn", broken())
    write(writer, topic, b"value")
    assert set(pauses) == {0.001}


def test_skipped_partitions(settings, writer, topic):
    partition = Partition(topic, 0)
    write(writer, topic, b"value")
    writer.commit()
    time.sleep(0.1)  # for the sender to fall asleep, so that the abort comes first
    writer.begin([partition])
    writer.abort()
    with Cluster(settings) as cluster:
        wait_until(lambda: cluster.end_offsets([partition])[partition] == 3, "a marker", 30)


def test_split_batches(writer, kafka):
    topic = kafka.create_topic(config={"max.message.bytes": "1000"})
    with pytest.raises(TransportError, match="TooLarge"):
        write(writer, topic, *[bytes(range(200))] * 8, max_bytes=4000)


def test_stale_coordinators(settings, writer):
    with Cluster(settings) as cluster:
        assert cluster.was_committed(writer.id) is None
        known = cluster._admin._manager.cluster._coordinators
        known.update(dict.fromkeys(known, 7))
        assert known
        assert cluster.was_committed(writer.id) is None


def test_throttles(broker, settings):
    set_quotas(broker, settings.name, request_percentage=0.001)
    with Cluster(settings) as cluster:
        manager = cluster._admin._manager

        def pause_ms(timeout_ms=None):
            request = MetadataRequest(topics=[])
            return manager.run(manager.send, request, 0, timeout_ms).throttle_time_ms

        wait_until(lambda: pause_ms() > 500, "a pause")
        assert pause_ms(timeout_ms=200) >= 0


def test_unfinished_rejoins(settings, topic):
    settings = settings.model_copy(update={"input": [topic]})
    with Membership(settings, lambda: None) as membership:
        first = wait_until(lambda: membership.generation, "the first join")
        consumer = membership._consumer
        poll = consumer.poll
        consumer.poll = lambda timeout_ms: (poll(timeout_ms), time.sleep(0.5))
        time.sleep(1)
        consumer._coordinator._assignment_snapshot = {"a topic that has gone": {0}}
        wait_until(lambda: (membership.generation or 0) > first, "the second join")


def test_racing_decoders():
    command = [sys.executable, "-m", "tests.transport.racing", "mended"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ended.stdout == "0\n", ended.stderr
