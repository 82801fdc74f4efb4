import copy
import doctest
import inspect
import math
import pickle
import random
import subprocess
import sys
from types import MappingProxyType

import numpy as np
import pytest
from river import checks, ensemble, feature_extraction, optim, preprocessing

import streamlin
from tests.support.examples import accuracy, close, sparse_examples, trained

ESTIMATORS = [
    streamlin.AdaptiveClassifier,
    streamlin.LDA,
    streamlin.LeastSquaresClassifier,
    streamlin.LinearSVM,
    streamlin.LogisticRegression,
    streamlin.PassiveAggressive,
    streamlin.Perceptron,
]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS)


@each_estimator
@pytest.mark.parametrize("classes", [None, "open"])
def test_passes_rivers_checks(estimator, classes):
    model = estimator(classes=classes)
    assert not model._unit_test_skips()
    checks.check_estimator(model)


@each_estimator
def test_docstring_example(estimator):
    results = doctest.testmod(inspect.getmodule(estimator))
    assert results.attempted and not results.failed


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, streamlin; print({'river', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


STATEFUL = [
    *(estimator(classes=classes) for estimator in ESTIMATORS for classes in (None, "open")),
    streamlin.Perceptron(averaged=True, features={"scale": True, "cross": [["f1", "*"]]}),
    streamlin.LDA(full_dimension=4, classes="open"),
    streamlin.LinearSVM(optim.Averager(optim.Adam(), start=70), l1=0.01),
    streamlin.LogisticRegression(optim.FTRLProximal(l1=0.1), class_weight={True: 2}),
    streamlin.LogisticRegression(optim.Momentum(), initializer=optim.initializers.Normal(seed=1)),
]


@pytest.mark.parametrize("model", STATEFUL, ids=str)
def test_copies_resume_exactly(model):
    examples = sparse_examples(120, classes=list("abc") if model.classes else None, width=40)
    model = trained(model.clone(), examples[:60])
    copies = [
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
        model.clone(include_attributes=True),
    ]
    trained(model, examples[60:])
    for twin in copies:
        trained(twin, examples[60:])
        assert (twin.weights, twin.intercept) == (model.weights, model.intercept)


def test_a_clone_with_attributes_takes_new_parameters():
    model = trained(streamlin.LogisticRegression(), sparse_examples(20))
    twin = model.clone({"threshold": 0.01}, include_attributes=True)
    assert twin.weights == model.weights
    assert twin.predict_one({"f1": -0.1}) and twin.predict_one({"f1": 0.1})


@each_estimator
@pytest.mark.parametrize("classes", [None, "open"])
def test_predictions_and_refused_examples_change_nothing(estimator, classes):
    model = trained(estimator(classes=classes), sparse_examples(20))
    before = pickle.dumps(model)
    model.predict_one({"new": 1.0, "word": "unseen"})
    model.debug_one({"other": 1.0})
    new_label = "new" if classes else True
    for x, y, w in [
        ({"new": 1.0, "f1": math.nan}, new_label, 1),
        ({"f1": math.inf}, new_label, 1),
        ({"f1": object()}, new_label, 1),
        ({"new": 1.0}, None, 1),
        ({"new": 1.0}, math.nan, 1),
        ({"new": 1.0}, new_label, -1),
        ({"new": 1.0}, new_label, math.nan),
        ({"new": 1.0}, new_label, None),
        ({"new": 1.0}, ["unhashable"], 1.0),
    ]:
        with pytest.raises(ValueError, match=r"f1|label|weight"):
            model.learn_one(x, y, w)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("classes", [None, "open"])
def test_the_short_cut_for_numbers_agrees_with_the_encoder(classes):
    """Any feature option turns it off. One mapping is changed in place between the calls.

    The two add a row up in different orders, so they agree to rounding."""
    quick = streamlin.LogisticRegression(optim.AdaGrad(), l2=0.1, classes=classes)
    general = quick.clone({"features": {"scale": False}})
    rng, x = random.Random(0), {}
    for step in range(3000):
        name = rng.choice(["a", "b", "c", 1, "long" * 99, f"new{step // 50}"])
        value = rng.choice([0, 1, True, -2.5, 0.5, 0.5, 2**60, np.float64(3), None, "word", [1]])
        if rng.random() < 0.3:
            x[name] = value
        elif rng.random() < 0.4:
            x.pop(name, None)
        if rng.random() < 0.3:
            y = rng.choice("xyz") if classes else rng.random() < 0.5
            quick.learn_one(x, y)
            general.learn_one(x, y)
        else:
            assert quick.predict_proba_one(x) == close(general.predict_proba_one(x))
        if rng.random() < 0.05:
            ours, expected = (m.weights.get("x", m.weights) for m in (quick, general))
            assert ours == close(expected)


def test_an_empty_example_keeps_no_name_that_was_only_predicted():
    model = streamlin.Perceptron()
    model.predict_one({"a": 1.0})
    model.predict_one({"ghost": "cat"})
    model.learn_one({}, True)
    assert model.weights == {}


def test_the_short_cut_finds_names_in_a_large_model():
    quick = streamlin.LogisticRegression()
    general = quick.clone({"features": {"scale": False}})
    rng = random.Random(0)
    names = [rng.choice([i, f"f{i}", f"a_longer_name_{i}"]) for i in range(45_000)]
    for model in quick, general:
        model.learn_one(dict.fromkeys(names[:40_000], 0.01), True)
    for step in range(1500):
        x = {name: rng.random() for name in rng.sample(names[39_000:], 8)}
        assert quick.predict_proba_one(x) == close(general.predict_proba_one(x))
        if step % 3:
            quick.learn_one(x, step % 2)
            general.learn_one(x, step % 2)
    assert quick.weights == close(general.weights)


@pytest.mark.parametrize("spelling", [(0, 1), (-1, 1), (np.False_, np.True_), np.arange(2.0)])
def test_binary_labels_in_any_spelling(spelling):
    examples = sparse_examples(30)
    respelled = [(x, spelling[int(y)]) for x, y in examples]
    expected = trained(streamlin.Perceptron(), examples).weights
    assert trained(streamlin.Perceptron(), respelled).weights == expected


def test_a_third_label_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match="classes='open'"):
        streamlin.Perceptron().learn_one({"a": 1}, 2)
    with pytest.raises(ValueError, match="'eggs' is not in `classes`"):
        streamlin.Perceptron(classes=["ham", "spam"]).learn_one({"a": 1}, "eggs")


@each_estimator
@pytest.mark.parametrize("classes", ["open", (3, "b", 1.5, "never")])
def test_learns_many_classes(estimator, classes):
    model = estimator(classes=classes)
    assert model.predict_one({}) == (None if classes == "open" else 3)
    assert accuracy(model, sparse_examples(600, classes=[3, "b", 1.5]), last=300) > 0.7
    assert set(model.weights) == set(model.intercept) == set(model.labels) >= {3, "b", 1.5}


@each_estimator
def test_threshold(estimator):
    model = trained(estimator(threshold=0.3), sparse_examples(100))
    chances = []
    for x, _ in sparse_examples(200, seed=1):
        chances.append(model.predict_proba_one(x)[True])
        assert model.predict_one(x) == (chances[-1] > 0.3)
    assert any(0.3 < chance < 0.5 for chance in chances)


@pytest.mark.parametrize("classes", [None, "open"])
def test_a_class_weight_is_an_example_weight(classes):
    by_class = streamlin.LinearSVM(class_weight={1: 4}, classes=classes)
    by_example = streamlin.LinearSVM(classes=classes)
    for x, y in sparse_examples(50):
        by_class.learn_one(x, y)
        by_example.learn_one(x, y, w=4 if y else 1)
    assert by_class.weights == by_example.weights


def test_debug_one_shows_each_contribution():
    model = streamlin.Perceptron()
    model.learn_one({"age": 2, "job": "sales\x1b"}, True)
    lines = [
        line.split() for line in model.debug_one({"job": "sales\x1b", "age": 3}, 1).split("\n")
    ]
    assert lines == [
        ["Name", "Value", "Weight", "Contribution"],
        ["age", "3.0", "2.0", "6.0"],
        ["job=sales\\x1b", "1.0", "1.0", "1.0"],
        ["Intercept", "1.0", "1.0", "1.0"],
    ]


def test_works_inside_rivers_own_wrappers():
    text = feature_extraction.BagOfWords() | streamlin.Perceptron()
    text.learn_one("free prize", True)
    assert text.predict_one("prize") and "prize" in text.debug_one("prize")
    scaled = preprocessing.StandardScaler() | streamlin.LinearSVM()
    assert accuracy(ensemble.BaggingClassifier(scaled, 3, seed=0), sparse_examples()) > 0.7


def test_any_mapping_of_any_numbers():
    model = streamlin.Perceptron()
    model.learn_one(MappingProxyType({"a": np.float32(0.5), "b": np.int8(2), "c": np.True_}), True)
    assert model.weights == {"a": 0.5, "b": 2.0, "c": 1.0}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"optimizer": "adam"}, "optimizer must be one of river.optim"),
        ({"optimizer": optim.SGD(math.nan)}, "lr must be from"),
        ({"optimizer": optim.AdaGrad(eps=0)}, "eps must be from"),
        ({"optimizer": optim.FTRLProximal(), "l1": 1}, "use its own l1"),
        ({"optimizer": optim.Momentum(), "classes": "open"}, "two classes only"),
        ({"optimizer": optim.Momentum(), "intercept_lr": None}, "intercept_lr must be a number"),
        ({"loss": optim.losses.Squared()}, "LeastSquaresClassifier"),
        ({"initializer": optim.initializers.Normal(), "classes": "open"}, "starts from zeros"),
        ({"l2": -1}, "l2 must be from"),
        ({"classes": "ab"}, "classes must be"),
        ({"classes": [1, 1.0]}, "twice"),
        ({"class_weight": {"spam": 2}}, "'spam'"),
        ({"threshold": 1}, "threshold must be"),
        ({"threshold": 0.2, "classes": "open"}, "two classes only"),
        ({"features": {"ngram": 2}}, "features.ngram"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises((TypeError, ValueError), match=message):
        streamlin.LogisticRegression(**parameters)


def test_a_refused_assignment_leaves_the_model_as_it_was():
    model = trained(streamlin.LogisticRegression(), sparse_examples(10))
    before = pickle.dumps(model)
    for name, value in [("l2", -1), ("classes", "open")]:
        with pytest.raises(ValueError, match=name):
            setattr(model, name, value)
    assert pickle.dumps(model) == before


def test_mutations_that_river_cannot_follow():
    model = trained(streamlin.LogisticRegression(l2=0.01), sparse_examples(50))
    model.mutate({"l1": 100.0, "optimizer": {"lr": 0.1}})
    assert set(trained(model, sparse_examples(50)).weights.values()) == {0}


@each_estimator
def test_the_heaviest_weights_and_largest_values_stay_finite(estimator):
    model = estimator(classes="open")
    for i, (x, y) in enumerate(sparse_examples(100, classes="abc")):
        size, weight = (1e99, 1.0, 1e-99)[i % 3], (1e12, 0.0, 1.0, 1e-12)[i % 4]
        model.learn_one({name: value * size for name, value in x.items()}, y, weight)
        assert sum(model.predict_proba_one(x).values()) == pytest.approx(1)
    assert all(math.isfinite(w) for each in model.weights.values() for w in each.values())
