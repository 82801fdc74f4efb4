"""Decoding into generated types is only a short cut: it must never change a result."""

import json
import random

import pytest

from tests.support.stream import Stream

ODD_VALUES = [None, "", " a ", "7", "1.5", "a b", True, 2**70, 1e300, [1], [[1]], {}, {"k": 1}]
ODD_KEYS = ["id", "y", "w", "predict", "at", "new", "\x7f", "é", "a", "never", "u.a", "u", "row.y"]


def features(rng, shape):
    if shape == "wide":
        return {f"c{i}": rng.random() for i in range(140 if rng.random() < 0.97 else 20)}
    x = {"a": rng.random(), "b": rng.randrange(9), "é": rng.choice("uvw"), "never": None}
    if shape == "nested":
        inner = {"a": rng.random(), "deeper": {"k": rng.choice("pq")}}
        x["u"] = rng.choice([inner, inner, inner, None, {"a": 1}])
    return dict(rng.sample(list(x.items()), len(x) - rng.choice([0, 0, 0, 1, 3])))


def message(rng, shape, style):
    x = features(rng, shape)
    parts = {"id": rng.randrange(40), "y": rng.choice([True, False, None]), "w": 2}
    beside = {"at": 5, "tags": ["a", 1], "source": {"db": "a"}}
    if rng.random() < 0.03:
        rng.choice([x, parts, beside])[rng.choice(ODD_KEYS)] = rng.choice(ODD_VALUES)
    if rng.random() < 0.2:
        x, parts["w"] = {}, None
    if style == "flat":
        whole = x | parts
    elif style == "x":
        whole = ({"x": x} | beside if x else {}) | parts
    else:
        whole = {"row": {"y": parts.pop("y"), "x": x or None}, "key": parts} | beside
    return json.dumps(whole, ensure_ascii=rng.random() < 0.5).encode()


def quick_and_slow(**settings):
    quick, slow = Stream(**settings), Stream(**settings)
    processor = slow.engine._processor
    processor.reader.tables = processor.join.reader.tables = None
    return quick, slow


def share_taken(quick, slow, values):
    """Of the messages, by the generated types. Both streams must end alike."""
    taken = 0
    for value in values:
        quick.send(value)
        slow.send(value)
        taken += quick.engine._processor.reader.rest is None
    assert (quick.predictions, quick.reasons) == (slow.predictions, slow.reasons)
    assert quick.engine.save() == slow.engine.save()
    return taken / len(values)


@pytest.mark.parametrize("shape", ["narrow", "nested", "wide"])
@pytest.mark.parametrize("style", ["flat", "x", "dotted"])
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("seed", range(2))
def test_tables_change_no_bit(shape, style, weight, seed):
    rng = random.Random(seed)
    settings = {"weight": weight}
    if style == "dotted":
        paths = {"label": "row.y", "id": "key.id", "weight": weight and "key.w"}
        settings = paths | {"features": {"path": "row.x"}}
    values = [message(rng, shape, style) for _ in range(1200)]
    assert share_taken(*quick_and_slow(**settings), values) > 0.6


@pytest.mark.parametrize("limits", [{"depth": 2}, {"depth": 3}, {"depth": 4}, {"features": 4}])
def test_tables_keep_to_the_limits(limits):
    rng = random.Random(0)
    quick, slow = quick_and_slow(limits=limits)
    share_taken(quick, slow, [message(rng, "nested", "x") for _ in range(600)])
    assert quick.predictions
    assert quick.reasons


@pytest.mark.parametrize("odd", [None, {"v": None}])
def test_one_odd_sample_does_not_bloat_the_type(odd):
    rows = [{"x": {"a": i % 7}, "y": i % 2} for i in range(200)]
    rows[12]["x"] |= {f"k{i}": odd for i in range(700)}
    quick, slow = quick_and_slow()
    assert share_taken(quick, slow, rows) > 0.7
    assert len(quick.engine._processor.reader.tables.columns.values) == 1


def test_a_wide_type_is_not_given_a_far_longer_message():
    rows = [{"x": {f"c{j}": i % 3 for j in range(200)}, "y": i % 2} for i in range(40)]
    quick, slow = quick_and_slow()
    assert share_taken(quick, slow, rows) > 0.5
    assert share_taken(quick, slow, [b'{"x": {%b"c0": 1}}' % (b'"c0": 1, ' * 9000)]) == 0


def test_a_label_among_the_features_is_no_column():
    quick, slow = quick_and_slow(features={"path": "after"}, label="after.sold")
    rows = [{"op": "c", "after": {"price": i % 7, "sold": i % 7 < 3}} for i in range(200)]
    assert share_taken(quick, slow, rows) > 0.9
    assert quick.engine.model.encoder.vocabulary.names == ["price"]


@pytest.mark.parametrize("name", ['say "hi"', "back\\slash", "\n", "", "id", "predict"])
def test_any_name_can_be_a_column(name):
    stream = Stream().send(*[{"x": {name: i % 2}, "y": i % 2} for i in range(200)])
    assert [p["prediction"] for p in stream.predictions[-2:]] == [False, True]
