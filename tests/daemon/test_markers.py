"""Kafka can end a transaction and yet leave a partition without its marker."""

from contextlib import closing

import pytest
from kafka.structs import ConsumerGroupMetadata

from streamlin.demo.broker import LocalKafka
from streamlin.transport.clients.connection import Partition
from streamlin.transport.clients.transactions import Writer
from streamlin.transport.failures import TransportError
from streamlin.transport.framing.blocks import BlockWriter
from tests.daemon.helpers import Application, examples, run_until, undisturbed
from tests.support import Daemon, KafkaClient, wait_until


@pytest.fixture(scope="module")
def cluster():
    with LocalKafka(properties={"broker.session.timeout.ms": 3000}) as cluster:
        yield cluster


@pytest.fixture
def app(cluster):
    def start(*flags, env):
        return Daemon("--brokers", cluster.bootstrap, *flags, env=env)

    return Application(KafkaClient(cluster.bootstrap), start)


def lose_last_markers(cluster, *topics):
    """As if those partitions had had no leader when the transaction ended."""
    (node,) = cluster.nodes
    node.stop()
    data = cluster.workspace.directory / "node-0" / "data"
    for topic in topics:
        (segment,) = (data / f"{topic}-0").glob("*.log")
        log, last, end = segment.read_bytes(), 0, 0
        while end < len(log):
            last, end = end, end + 12 + int.from_bytes(log[end + 8 : end + 12])
        assert log[last + 22] & 0x20, "the last batch is no marker"
        segment.write_bytes(log[:last])
        for derived in [*segment.parent.glob("*.snapshot"), *segment.parent.glob("*index")]:
            derived.unlink()
    node.start()


def write(writer, topic):
    blocks = BlockWriter(1000)
    blocks.add(None, b'{"id": "of an aborted transaction"}')
    writer.begin([Partition(topic, 0)])
    writer.send({Partition(topic, 0): blocks.take()})
    writer.confirm()


def test_a_commit_without_its_marker_is_completed(app, cluster):
    app.send(examples(300))
    with app.start() as daemon:
        run_until(daemon, 300)
        assert daemon.stop() == 0
    lose_last_markers(cluster, f"{app.name}.state")
    app.send(examples(100, 300))
    with app.start() as daemon:
        run_until(daemon, 400)
        app.assert_each_predicted_once(400)
    assert app.state()["model"] == undisturbed(examples(400)).save()["model"]


def test_an_abort_without_its_marker_is_not_taken_for_a_commit(app, cluster):
    with app.start() as daemon:
        assert daemon.wait_ready().stop() == 0
    with closing(Writer(app.settings(), 0)) as writer:
        writer.fence()
        write(writer, app.output)
        writer.abort()
    lose_last_markers(cluster, app.output)
    app.send(examples(50))
    with app.start() as daemon:
        run_until(daemon, 50)
        app.assert_each_predicted_once(50)


def test_a_transaction_whose_end_is_forgotten_is_named(app, cluster):
    with app.start() as daemon:
        assert daemon.wait_ready().stop() == 0
    with closing(Writer(app.settings(), 0)) as writer:
        writer.fence()
    lose_last_markers(cluster, f"{app.name}.state")
    with app.start() as daemon:
        daemon.wait_for_log("hanging transaction")


def offer_offsets(writer, topic):
    writer.begin([])
    writer.send_offsets({Partition(topic, 0): 1}, ConsumerGroupMetadata(topic))


@pytest.mark.parametrize("begin", [write, offer_offsets])
def test_a_writer_that_lost_a_broker_begins_no_other_transaction(app, cluster, begin):
    with closing(Writer(app.settings(), 0)) as writer:
        writer.fence()
        write(writer, app.input)
        writer.commit()
        cluster.nodes[0].stop()
        cluster.nodes[0].start()
        wait_until(lambda: app.kafka.leaders(app.input), "a leader")
        with pytest.raises(TransportError, match="connection broke"):
            begin(writer, app.input)
