"""The flags that commands share. Only those that were typed override other sources."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

if TYPE_CHECKING:
    from streamlin.settings import Settings

_SETTING_OF_FLAG = {
    "features": "features.path",
    "labels": "labels.topic",
    "registry": "registry.url",
    "metrics_port": "metrics.port",
    "host": "http.host",
    "port": "http.port",
    "token_file": "http.token_file",
    "log_format": "log.format",
    "on_timeout": "labels.on_timeout",
    "key": "labels.key",
    "state_dir": "state.dir",
    "label_timeout": "labels.timeout",
    "rename_class": "renamed_classes",
    "retire_class": "retired_classes",
    "ignore": "features.ignore",
    "numeric": "features.numeric",
    "categorical": "features.categorical",
    "text": "features.text",
    "distance": "predictions.distance",
    "probabilities": "predictions.probabilities",
    "contributions": "predictions.contributions",
    "warm_start": "state.warm_start",
    "from_": "start.read_from",
    "predict_from": "start.predict_from",
    "moved_from": "start.moved_from",
}


@Parameter(name="*")
@dataclass(kw_only=True)
class ConfigFlags:
    config: Path | None = None
    """A TOML file of settings. Flags and STREAMLIN_SECTION__KEY variables override it."""

    state_dir: Path | None = None
    """Where examples that wait for labels are cached on disk. Default: the user's cache."""

    def settings(self) -> Settings:
        # Imported here, so that --help does not wait for pydantic.
        from streamlin.cli.configuration import load_settings

        typed = {
            _SETTING_OF_FLAG.get(flag.name, flag.name): value
            for flag in fields(self)
            if (value := getattr(self, flag.name)) is not None
        }
        return load_settings(typed.pop("config", None), typed)


@Parameter(name="*")
@dataclass(kw_only=True)
class ApplicationFlags(ConfigFlags):
    """Where an application lives in Kafka."""

    brokers: str | None = None
    """Bootstrap servers, separated by commas. Default: localhost:9092."""
    name: str | None = None
    """The application: its consumer group and the prefix of its topics. Default: streamlin."""
    input: list[str] | None = None
    """Topic of examples and labels. Repeatable. Default: examples."""
    labels: str | None = None
    """A topic of labels only."""
    output: str | None = None
    """Topic of predictions. Default: predictions."""
    shards: int | None = None
    """How many independent models share the partitions. Default: 1."""


@Parameter(name="*")
@dataclass(kw_only=True)
class MessageFlags(ConfigFlags):
    """How to read a message."""

    features: str | None = None
    """Dotted path to the features. Default: x, or every other field."""
    label: str | None = None
    """Dotted path to the label. Default: y."""
    id: str | None = None
    """Dotted path to the id. Default: id, or the record's key."""
    weight: str | None = None
    """Dotted path to the example's weight."""
    time: str | None = None
    """Dotted path to the event's own time, which then is the clock that labels wait by."""
    ignore: str | None = None
    """Fields that are not features, separated by commas."""
    numeric: str | None = None
    """Fields that are always numbers."""
    categorical: str | None = None
    """Fields that are always categories, such as numeric codes."""
    text: str | None = None
    """Fields that are always bags of words."""
    task: str | None = None
    """classification, or regression where the label is a number. Default: classification."""
    classes: str | None = None
    """ham,spam (the last is positive), a,b,c, or open. Default: binary labels."""
    registry: str | None = None
    """URL of the Schema Registry, for Avro, Protobuf and JSON Schema messages."""


@Parameter(name="*")
@dataclass(kw_only=True)
class LearningFlags(MessageFlags):
    """What to learn, and what to say of each example."""

    model: list[str] | None = None
    """adaptive, logistic, perceptron, svm, passive-aggressive, least-squares or lda. Repeatable.

    Default: the first three. For regression: adaptive and linear (default), or passive-aggressive.
    """
    serve: str | None = None
    """The model that serves. Default: the one with the fewest recent mistakes."""
    threshold: float | None = None
    """A binary prediction is positive above this probability. Default: 0.5."""
    flag_rate: float | None = None
    """In place of --threshold, keep flagging about this share of the examples, such as 0.005."""
    interval: float | None = None
    """In regression, add low and high, which hold this share of the targets, such as 0.9."""
    rename_class: str | None = None
    """old=new, separated by commas: what stored classes are now called."""
    retire_class: str | None = None
    """Stored classes that are no longer predicted, separated by commas."""
    label_timeout: str | None = None
    """How long an example waits for its label, such as 30m. Default: 8d."""
    key: str | None = None
    """id if a record's key is its example's id, or group if it is a user or the like."""
    on_timeout: str | None = None
    """drop, or negative where only positives are ever labelled. Default: drop."""
    distance: bool | None = None
    """Add the signed distance to the boundary to each prediction."""
    probabilities: bool | None = None
    """Add every class's probability to each prediction."""
    contributions: int | None = None
    """Add this many of the features that moved the score most."""


@Parameter(name="*")
@dataclass(kw_only=True)
class DaemonFlags(LearningFlags, ApplicationFlags):
    output_format: str | None = None
    """json, or avro with --registry. Default: json."""
    metrics_port: int | None = None
    """Port of /metrics, /healthz and /readyz. Default: 8000."""
    log_format: str | None = None
    """text or json. Default: text."""
    warm_start: Path | None = None
    """Begin a new application from this exported model, where that had read to."""
    from_: str | None = None
    """Where a new application begins: earliest, latest, a time, or an age such as 7d."""
    predict_from: str | None = None
    """Learn from what is before this, but write no predictions for it: latest, a time or an age."""
    moved_from: str | None = None
    """An input of the stored application, to move it to other inputs on purpose."""
