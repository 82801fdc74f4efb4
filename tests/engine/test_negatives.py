"""Streams in which only positives are ever labelled, and those late."""

import math
import random
from statistics import fmean

import pytest

from tests.support.stream import Stream, record

DAY = 86_400_000
FRAUD = {"timeout": "60d", "on_timeout": "negative"}


def payments(days, per_day, own_labels=0.0, of_day=lambda day: ({}, 0.0)):
    """Returns timed messages, and each example's time, true probability and label.

    `of_day` gives further features, and what they add to the log odds.
    """
    rng, sizes = random.Random(0), [4, 8, 20]
    weights = [[rng.gauss(0, 0.8) for _ in range(size)] for size in sizes]
    events, truths = [], []
    for n in range(days * per_day):
        at, values = 1 + n * DAY // per_day, [int((size + 1) ** rng.random()) - 1 for size in sizes]
        features, effect = of_day(at // DAY)
        effect += sum(w[v] for w, v in zip(weights, values, strict=True))
        chance = 1 / (1 + math.exp(2.8 - effect))
        message = {"id": n, "x": {f"f{k}": f"v{v}" for k, v in enumerate(values)} | features}
        is_fraud, delay = rng.random() < chance, min(59.9, rng.expovariate(1 / 12))
        if is_fraud and rng.random() < own_labels:
            message["y"] = True
        elif is_fraud:
            events.append((at + int(delay * DAY), {"id": n, "y": True}))
        events.append((at, message))
        truths.append((at, chance, is_fraud))
    return sorted((e for e in events if e[0] <= days * DAY), key=lambda e: e[0]), truths


def run(events, settings=None, **labels):
    stream = Stream(labels=FRAUD | labels, **settings or {})
    for start in range(0, len(events), 500):
        some = events[start : start + 500]
        stream.process([record(message, at=at) for at, message in some], some[-1][0])
    return stream


def from_day_30(stream, truths):
    """Returns the served log loss and the mean probability, each relative to the truth's."""
    rows = [
        (prediction["probability"], chance, y)
        for prediction, (at, chance, y) in zip(stream.predictions, truths, strict=True)
        if at >= 30 * DAY
    ]
    served, true = (fmean(-math.log(r[i] if r[2] else 1 - r[i]) for r in rows) for i in (0, 1))
    return served / true, fmean(row[0] for row in rows) / fmean(row[1] for row in rows)


@pytest.mark.parametrize("own_labels", [0.0, 0.5])
def test_the_model_is_good_from_day_30_and_its_scores_are_unbiased(own_labels):
    events, truths = payments(80, 200, own_labels)
    stream = run(events)
    loss, rate = from_day_30(stream, truths)
    assert loss < 1.1
    assert rate == pytest.approx(1, abs=0.15)
    ended = [y for at, _, y in truths if at + 60 * DAY <= events[-1][0]]
    scored = {actual: sum(row.values()) for actual, row in stream.tallies.confusion.items()}
    assert scored == {"true": sum(ended), "false": len(ended) - sum(ended)}


def test_it_soon_gets_over_its_start_when_every_positive_is_equally_late():
    events, truths = payments(360, 80)
    events = [event for event in events if "y" not in event[1]]
    events += [(at + 24 * DAY, {"id": n, "y": True}) for n, (at, _, y) in enumerate(truths) if y]
    stream = run(sorted(events, key=lambda event: event[0]), {"serve": "adaptive"})
    later = slice(120 * 80, None)
    served = fmean(prediction["probability"] for prediction in stream.predictions[later])
    assert served == pytest.approx(fmean(chance for _, chance, _ in truths[later]), rel=0.1)


def weekday(day):
    return {"weekday": f"d{day % 7}"}, 0.0


def campaign(day):
    return {"campaign": f"c{day // 3}"}, 0.0


@pytest.mark.parametrize("model", ["adaptive", "logistic"])
@pytest.mark.parametrize("of_day", [weekday, campaign])
def test_a_feature_that_comes_in_bursts_does_not_mislead(model, of_day):
    settings = {"models": {model: {"type": model}}}
    (loss, rate), (_, rate_without) = (
        from_day_30(run(events, settings), truths)
        for events, truths in (payments(80, 1000, of_day=of_day), payments(80, 1000))
    )
    assert loss < 1.06
    assert abs(rate - 1) < abs(rate_without - 1) + 0.05


@pytest.mark.parametrize("model", ["adaptive", "logistic"])
def test_a_feature_that_comes_in_bursts_is_learned_at_the_deadlines(model):
    events, truths = payments(140, 400, of_day=lambda day: (weekday(day)[0], day % 7 == 3))
    stream = run(events, {"models": {model: {"type": model}}})
    for is_risky in (False, True):
        rows = [
            (prediction["probability"], chance)
            for prediction, (at, chance, _) in zip(stream.predictions, truths, strict=True)
            if at > 110 * DAY and (at // DAY % 7 == 3) == is_risky
        ]
        served, true = map(fmean, zip(*rows, strict=True))
        assert served == pytest.approx(true, rel=0.2)


def test_bursts_are_remembered_through_a_restart():
    events, _ = payments(70, 100, of_day=campaign)
    whole, first = run(events), run(events[:2000])
    assert first.engine.model.bursts.any_found
    second = run(events[2000:], {"state": first.engine.save()})
    assert first.predictions + second.predictions == whole.predictions
    assert second.engine.save()["model"] == whole.engine.save()["model"]


def test_a_hundredth_of_the_room_still_gives_a_fair_model():
    events, truths = payments(70, 1000)
    needed = 60 * run(events[:1000]).engine.status().waiting_bytes
    stream = run(events, max_bytes=needed // 100)
    loss, rate = from_day_30(stream, truths)
    assert loss < 1.35
    assert rate == pytest.approx(1, abs=0.5)
    status = stream.engine.status()
    assert (stream.reasons, status.waiting_bytes <= needed // 100) == ([], True)
    assert status.needed_bytes == pytest.approx(needed, rel=0.3)


@pytest.mark.parametrize("model", ["adaptive", "logistic", "perceptron", "lda"])
def test_a_model_that_has_learned_nothing_flags_nothing(model):
    stream = Stream(labels=FRAUD, threshold=0.1, models={model: {"type": model}})
    assert stream.send({"id": 1, "x": {"a": 1}}).predictions[0]["prediction"] is False


def test_a_model_that_cannot_be_corrected_waits_for_the_deadline():
    models = {name: {"type": name} for name in ("logistic", "perceptron")}
    stream = Stream(labels=FRAUD, models=models).send({"id": 1, "x": {"a": "b"}})

    def updates():
        return [tally.updates for tally in stream.tallies.models.values()]

    stream.send({"id": 1, "y": True}, at=2 * DAY)
    assert (updates(), stream.tallies.scored) == ([1, 0], 0)
    stream.process([], 60 * DAY)
    assert (updates(), stream.tallies.scored, stream.tallies.labels) == ([1, 1], 1, 1)


def test_a_chargeback_that_is_reversed_is_scored_as_a_negative():
    stream = Stream(labels=FRAUD).send({"id": 1, "x": {"a": "b"}})
    stream.send({"id": 1, "y": True}, at=2 * DAY).send({"id": 1, "y": False}, at=3 * DAY)
    tallies = stream.process([], 60 * DAY).tallies
    assert (list(tallies.confusion), tallies.corrections) == (["false"], {"true": {"false": 1}})


def test_history_with_every_label_in_its_row_is_learned_at_once():
    stream = Stream(labels=FRAUD).send({"id": 1, "x": {}, "y": True}, {"x": {}, "y": False})
    assert (stream.tallies.scored, stream.engine.status().waiting_bytes) == (2, 0)
