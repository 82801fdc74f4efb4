"""`streamlin run` on a real broker, seen through librdkafka and its own metrics."""

import json
import os
import shutil
import subprocess
from collections import Counter

import pytest

from streamlin.daemon.recovery.stored import rollback_points
from streamlin.demo.workspace import LOOPBACK, free_port
from streamlin.state.export import write_model
from tests.daemon.helpers import examples, run_until, undisturbed
from tests.support import Daemon, Record, unique


def test_metrics_equal_what_is_counted_from_the_output(new_app):
    app, sent = new_app(partitions=3), examples(6000, partitions=3)
    app.send(sent, config={"compression.type": "zstd"})
    daemon = app.start()
    metrics = run_until(daemon, 6000)
    app.assert_each_predicted_once(6000)

    output = app.kafka.read(app.output)
    for partition in range(3):
        keys = [record.key for record in output if record.partition == partition]
        assert keys == [record.key for record in sent if record.partition == partition]
    truth = {record.value["id"]: record.value["y"] for record in sent}
    pairs = Counter((truth[r.json["id"]], r.json["prediction"]) for r in output)
    mistakes = pairs[True, False] + pairs[False, True]
    assert metrics.total("streamlin_served_mistakes_total") == mistakes < 1000
    for (actual, predicted), count in pairs.items():
        cell = {"actual": json.dumps(actual), "predicted": json.dumps(predicted)}
        assert metrics.total("streamlin_confusion_total", shard=0, **cell) == count
    assert sorted(record.json["version"] for record in output) == list(range(6000))
    assert metrics.total("streamlin_labels_total") == 6000
    assert metrics.total("streamlin_probability_count") == 6000
    assert metrics.total("streamlin_serving") == 1

    norms = undisturbed([], app.state()).norms()["logistic"]
    daemon.wait_until(
        lambda: (
            daemon.metrics().total("streamlin_weight_norm", model="logistic", norm="l2") == norms.l2
            and daemon.metrics().total("streamlin_consumer_lag_records") == 0
        )
    )
    assert [daemon.get(path)[0] for path in ("/healthz", "/readyz", "/other")] == [200, 200, 404]


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_promtool_accepts_the_metrics(app):
    app.send(examples(10))
    text = run_until(app.start(), 10).text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)


def test_transactional_input_and_the_lag_that_kafkas_tool_sees(app, kafka, broker):
    producer = kafka.producer({"transactional.id": unique("id")})
    producer.init_transactions()
    for start, end in [(0, "commit"), (500, "abort"), (100, "commit"), (600, "abort")]:
        producer.begin_transaction()
        app.send(examples(100, start), producer=producer)
        getattr(producer, f"{end}_transaction")()
    daemon = app.start()
    app.assert_each_predicted_once(200)

    def lag():
        tool = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
        place = "--bootstrap-server", broker.bootstrap, "--group", app.name
        rows = map(str.split, broker.run_tool(tool, *place, "--describe").splitlines())
        return [row[3:6] for row in rows if row[:2] == [app.name, app.input]]

    daemon.wait_until(lambda: lag() == [["404", "404", "0"]], "no lag")
    assert daemon.stop() == 0
    app.send(examples(7, 200))
    assert lag() == [["404", "411", "7"]]


def test_bad_input_is_dead_lettered_and_nothing_makes_the_broker_refuse(new_app, kafka):
    app = new_app(config={"max.message.bytes": "9000000"})
    kafka.create_topic(app.output, config={"cleanup.policy": "compact"})
    huge, roomy = os.urandom(1_500_000), {"message.max.bytes": 9_000_000}
    app.send([Record(b"\xff{", b"\x00\xfe"), Record(None, b"tombstone"), examples(1)[0].value])
    app.send([Record(huge, b"key"), Record(b"{", huge)], config=roomy)
    app.send([bytes(3_000_000)], config=roomy | {"compression.type": "gzip"})
    app.send(examples(1, 1))
    daemon = app.start("--log-format", "json", limits__batch_bytes="2000000")
    metrics = run_until(daemon, 2)

    app.assert_each_predicted_once(2)
    letters = {int(letter.headers["source_offset"]): letter for letter in app.dead_letters(4)}
    assert sorted(letters) == [0, 3, 4, 5]
    assert (letters[0].key, letters[0].value) == (b"\x00\xfe", b"\xff{")
    assert letters[0].headers["reason"] == b"invalid_json"
    assert letters[0].headers["source_topic"] == app.input.encode()
    assert letters[3].key == b"key" and huge.startswith(letters[3].value)
    assert letters[4].value == b"{" and huge.startswith(letters[4].key)
    assert [offset for offset in sorted(letters) if "truncated" in letters[offset].headers] == [
        3,
        4,
    ]
    assert letters[5].headers["reason"] == b"bad_batch"
    assert metrics.total("streamlin_rejected_total") == 4
    assert metrics.total("streamlin_skipped_total") == 1
    events = [json.loads(line) for line in daemon.log.splitlines()]
    assert any("invalid_json" in event["message"] for event in events)


def test_a_prediction_too_large_for_its_topic_loses_only_its_extras(app, kafka):
    kafka.create_topic(app.output, config={"max.message.bytes": "32768"})
    classes = ",".join(f"{n:0>100}" for n in range(400))
    app.send(examples(1, labelled=False))
    app.start("--classes", classes, "--probabilities", "--model", "logistic")
    [prediction] = app.predictions(1)
    assert list(prediction) == ["id", "prediction", "probability", "score", "model", "version"]


def test_it_waits_for_an_absent_broker_and_says_so():
    with Daemon("--brokers", f"{LOOPBACK}:{free_port()}") as daemon:
        daemon.wait_for_log("waiting: no broker answers")
        assert [daemon.get(path)[0] for path in ("/healthz", "/readyz")] == [200, 503]
        assert daemon.stop() == 0


def test_it_waits_for_an_absent_topic_and_follows_added_partitions(app, kafka):
    app.delete_topic(app.input)
    daemon = app.start()
    daemon.wait_for_log(f"waiting: topic {app.input} does not exist")
    kafka.create_topic(app.input)
    app.send(examples(10))
    run_until(daemon, 10)
    kafka.grow_topic(app.input, 3)
    app.send(examples(30, 10, partitions=3))
    app.assert_each_predicted_once(40)


def test_a_warm_start_goes_on_from_an_exported_model(app, tmp_path):
    write_model(tmp_path / "model", undisturbed(examples(300, 1000)).save())
    app.send(examples(50))
    metrics = run_until(app.start("--warm-start", tmp_path / "model"), 50)
    assert metrics.total("streamlin_labels_total") == 50
    expected = undisturbed(examples(300, 1000) + examples(50))
    assert app.state()["model"] == expected.save()["model"]


def test_missing_and_one_sided_labels_are_reported(app):
    app.send(examples(1000, labelled=False))
    daemon = app.start()
    daemon.wait_for_metric("streamlin_label_warning", 1, kind="no_labels")
    app.send([{"id": str(n), "y": True} for n in range(200)])
    metrics = daemon.wait_for_metric("streamlin_label_warning", 1, kind="one_class")
    assert metrics.total("streamlin_label_warning", kind="no_labels") == 0
    assert "no labels do" in daemon.log and "the same class" in daemon.log


def test_a_misspelt_field_is_remarked_on(app):
    app.send(examples(150))
    daemon = app.start("--ignore", "knid", "--numeric", "a")
    run_until(daemon, 150)
    assert daemon.stop() == 0
    [remark] = [line for line in daemon.log.splitlines() if "no feature is called" in line]
    assert "features.ignore has 'knid'" in remark


def test_a_young_model_is_saved_before_the_interval_ends(app):
    app.send(examples(50))
    daemon = app.start(state__snapshot_interval="60s")
    run_until(daemon, 50)
    daemon.wait_until(
        lambda: daemon.metrics().total("streamlin_unsnapshotted_records") == 0, "a snapshot"
    )
    # A snapshot that ends an interval would also have left a rollback point.
    assert all(point.labels == 0 for point in rollback_points(app.settings()))
