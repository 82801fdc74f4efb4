"""Checks the fields that the settings name against those that the data has."""

from collections.abc import Iterator, Sequence

from streamlin.errors import quoted
from streamlin.features.fields import name_matcher
from streamlin.settings import FeatureSettings


def unknown_fields(features: FeatureSettings, names: Sequence[object]) -> Iterator[str]:
    """A remark on each. A misspelt --ignore would otherwise leave a leak in, unnoticed."""
    crossed = [pattern for cross in features.crosses() for pattern in cross]
    for key, patterns in (features.field_lists() | {"cross": crossed}).items():
        for pattern in dict.fromkeys(patterns):
            if not any(map(name_matcher([pattern]).fullmatch, map(str, names))):
                yield f"features.{key} has {quoted(pattern)}, but no feature is called that"
