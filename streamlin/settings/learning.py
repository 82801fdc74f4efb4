"""The settings that the engine follows, and that snapshots keep."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    model_validator,
)

from streamlin.settings.base import Names, Section, Text
from streamlin.settings.features import FeatureSettings, LimitSettings
from streamlin.settings.labels import LabelSettings
from streamlin.settings.models import (
    AdaptiveSettings,
    GradientSettings,
    LinearSettings,
    ModelName,
    ModelSettings,
    PerceptronSettings,
)

MAX_CLASSES = 1000
_REGRESSORS = ("adaptive", "linear", "passive-aggressive", "river")


def _split_pairs(value: object) -> object:
    if not isinstance(value, str):
        return value
    pairs = [part.partition("=") for part in value.split(",")]
    if not all(sign for _, sign, _ in pairs):
        raise ValueError("give old=new, separated by commas")
    return {old.strip(): new.strip() for old, _, new in pairs}


class PredictionSettings(Section):
    """Optional parts of each prediction."""

    distance: bool = False
    """Add `distance`, the score divided by the L2 norm of the weights."""
    probabilities: bool = False
    """Add `probabilities`, one for each class."""
    contributions: int = Field(default=0, ge=0, le=100)
    """Add `contributions`, this many features that moved the score most."""


class LearningSettings(Section):
    """All that decides what the engine does with a record. Snapshots keep it, so no secrets."""

    task: Literal["classification", "regression"] = "classification"
    """Whether a label is a class or a number."""
    label: Text = "y"
    """Dotted path to the label."""
    id: Text = "id"
    """Dotted path to the id; without one, the record's key is the id."""
    weight: Text | None = None
    """Dotted path to the example's weight."""
    time: Text | None = None
    """Dotted path to the event's own time: ISO 8601, or epoch seconds, ms or µs."""
    classes: Names = []
    """None for binary labels; two names, the last positive; more names; or `open`."""
    renamed_classes: Annotated[dict[Text, Text], BeforeValidator(_split_pairs)] = {}
    """Each old name of a class with its present one. Labels may use either."""
    retired_classes: Names = []
    """Classes that are no longer predicted, and whose labels are refused."""
    max_classes: int = Field(default=100, ge=2, le=MAX_CLASSES)
    """How many classes `open` may find."""
    threshold: float = Field(default=0.5, gt=0, lt=1)
    """A binary prediction is positive above this probability."""
    flag_rate: float | None = Field(default=None, ge=1e-5, lt=1)
    """In place of `threshold`: about this share of binary predictions are positive."""
    interval: float | None = Field(default=None, ge=0.01, le=0.999)
    """In regression, add `low` and `high`, between which this share of the targets fall."""
    serve: ModelName | None = None
    """The model that serves; by default, the one with the fewest recent mistakes."""
    models: dict[ModelName, ModelSettings] = Field(
        default={
            "adaptive": AdaptiveSettings(),
            "logistic": GradientSettings(),
            "perceptron": PerceptronSettings(),
        },
        min_length=1,
        max_length=32,
    )
    features: FeatureSettings = FeatureSettings()
    labels: LabelSettings = LabelSettings()
    predictions: PredictionSettings = PredictionSettings()
    limits: LimitSettings = LimitSettings()

    @property
    def open_classes(self) -> bool:
        return [name.casefold() for name in self.classes] == ["open"]

    @property
    def binary(self) -> bool:
        """Whether there are two classes. Retiring some of many never makes it so."""
        is_two = len(self.classes) in (0, 2) and not self.retired_classes
        return is_two and self.task == "classification"

    def learning(self) -> LearningSettings:
        """These settings without what a subclass adds."""
        return LearningSettings(
            **{key: getattr(self, key) for key in LearningSettings.model_fields}
        )

    @model_validator(mode="before")
    @classmethod
    def _default_to_regressors(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("task") == "regression":
            return {"models": {name: {"type": name} for name in ("adaptive", "linear")}} | values
        return values

    @model_validator(mode="after")
    def _check_task(self) -> Self:
        regression = self.task == "regression"
        if self.interval is not None and not regression:
            raise ValueError("interval: it needs --task regression")
        for name, model in self.models.items():
            if isinstance(model, LinearSettings) and not regression:
                raise ValueError(f"models.{name}: it predicts a number, so use --task regression")
            if regression and model.type not in _REGRESSORS:
                raise ValueError(
                    f"models.{name}: {model.type} predicts classes; "
                    f"the types for regression are {', '.join(_REGRESSORS)}"
                )
        about_classes = {
            "classes": self.classes,
            "renamed_classes": self.renamed_classes,
            "retired_classes": self.retired_classes,
            "predictions.distance": self.predictions.distance,
            "predictions.probabilities": self.predictions.probabilities,
        }
        for name, value in about_classes.items():
            if regression and value:
                raise ValueError(f"{name}: it does not apply to --task regression")
        return self

    @model_validator(mode="after")
    def _check_class_changes(self) -> Self:
        if not (self.renamed_classes or self.retired_classes):
            return self
        if len(self.classes) < 2 and not self.open_classes:
            raise ValueError("classes: to rename or retire one, name those that remain")
        present = [name.strip().casefold() for name in (*self.classes, *self.retired_classes)]
        if len(set(present)) < len(present):
            raise ValueError("retired_classes: a name is given twice, or is also among classes")
        new_names = [name.strip().casefold() for name in self.renamed_classes.values()]
        for old, new in self.renamed_classes.items():
            if old.strip().casefold() in (*present, *new_names):
                raise ValueError(f"renamed_classes: {old!r} is also the present name of a class")
            if not self.open_classes and new.strip().casefold() not in present:
                raise ValueError(f"renamed_classes: {new!r} is not among classes")
        return self

    @model_validator(mode="after")
    def _check_learning(self) -> Self:
        if len(self.classes) == 1 and not self.open_classes:
            raise ValueError("classes: give two or more names, or 'open'")
        if len(self.classes) > MAX_CLASSES:
            raise ValueError(f"classes: at most {MAX_CLASSES} are possible")
        if len({name.strip().casefold() for name in self.classes}) < len(self.classes):
            raise ValueError("classes: a name is given twice (letter case is ignored)")
        if self.serve is not None and self.serve not in self.models:
            raise ValueError(f"serve: {self.serve} is not one of {', '.join(self.models)}")
        if not self.binary and self.labels.on_timeout == "negative":
            raise ValueError("labels.on_timeout: 'negative' needs two classes")
        if not self.binary and self.threshold != 0.5:
            raise ValueError("threshold: it applies to two classes only")
        if self.flag_rate is not None and not self.binary:
            raise ValueError("flag_rate: it applies to two classes only")
        if self.flag_rate is not None and self.threshold != 0.5:
            raise ValueError("flag_rate: it takes the place of threshold, so give only one")
        return self

    @model_validator(mode="after")
    def _check_class_weights(self) -> Self:
        known = [name.strip().casefold() for name in self.classes] or ["false", "true"]
        for name, model in self.models.items():
            for label in model.class_weights if isinstance(model, GradientSettings) else ():
                if not self.open_classes and label.strip().casefold() not in known:
                    raise ValueError(
                        f"models.{name}.class_weights: {label!r} is not one of {', '.join(known)}"
                    )
        return self
