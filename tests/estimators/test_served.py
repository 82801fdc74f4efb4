import pickle

import pytest

from streamlin.engine.assemble import restore_engine
from streamlin.estimators.served import ServedClassifier
from tests.support.examples import sparse_examples
from tests.support.stream import Stream

KEY = b"the operator's secret"


def served_from(stream, key=None):
    engine = restore_engine(stream.engine.save(), key)
    return ServedClassifier.restore(engine.settings, engine.model, engine.panel.serving_name())


@pytest.mark.parametrize("classes", [None, ["ham", "spam"], ["a", "b", "c"]])
def test_predicts_and_goes_on_learning_as_the_daemon_does(classes):
    stream = Stream(classes=classes or [], serve="logistic")
    examples = [(x | {"flag": len(x) > 3}, y) for x, y in sparse_examples(100, classes=classes)]
    stream.send(*({"x": x, "y": y} for x, y in examples[:50]))
    model = pickle.loads(pickle.dumps(served_from(stream)))
    for x, y in examples[50:]:
        expected = stream.send({"x": x, "y": y}).predictions[-1]
        assert model.predict_one(x) == expected["prediction"]
        reported = model.labels[1] if len(model.labels) == 2 else expected["prediction"]
        assert model.predict_proba_one(x)[reported] == expected["probability"]
        model.learn_one(x, y)
    assert model.clone().weights != model.weights


def test_a_pickle_holds_a_hosted_model_but_not_the_key():
    guest = {"type": "river", "path": "river.naive_bayes.GaussianNB"}
    stream = Stream(signing_key=KEY, models={"guest": guest})
    stream.send(*({"x": x, "y": y} for x, y in sparse_examples(50)), {"id": 1, "x": {"f1": 1}})
    pickled = pickle.dumps(served_from(stream, KEY))
    assert KEY not in pickled
    model = pickle.loads(pickled)
    assert model.predict_proba_one({"f1": 1})[True] == stream.predictions[-1]["probability"]
    assert not hasattr(model, "weights")


def test_another_model_of_the_panel_can_be_made_to_serve():
    messages = [*({"x": x, "y": y} for x, y in sparse_examples(30)), {"id": 1, "x": {"f1": 1}}]
    model = served_from(Stream(serve="logistic").send(*messages))
    model.serving = "perceptron"
    expected = Stream(serve="perceptron").send(*messages).predictions[-1]
    assert model.predict_proba_one({"f1": 1})[True] == expected["probability"]
    with pytest.raises(ValueError, match="one of adaptive, logistic, perceptron"):
        model.serving = "nobody"


def test_the_threshold_can_be_assigned():
    model = served_from(Stream().send(*({"x": {"a": i % 2}, "y": i % 2} for i in range(20))))
    chance = model.predict_proba_one({"a": 0})[True]
    assert model.predict_one({"a": 0}) is False
    model.threshold = chance / 2
    assert model.predict_one({"a": 0}) is True
    assert model.predict_proba_one({"a": 0})[True] == chance
    with pytest.raises(ValueError, match="threshold"):
        model.threshold = 2
