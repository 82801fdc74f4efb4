"""The daemon's engine at its default settings, judged by the records that it would publish."""

from typing import Any

import msgspec

from benchmarks.quality.result import Result
from benchmarks.quality.sets import Rows, is_binary
from streamlin.engine.assemble import build_engine
from streamlin.engine.prediction_sink import KeptPredictions
from streamlin.engine.records import Record, Source
from streamlin.settings import LearningSettings


def published(rows: Rows, settings: LearningSettings) -> list[dict[str, Any]]:
    """Returns the records that the daemon would publish for these rows."""
    source = Source("examples", 0)
    records = [
        Record(source, offset, 0, None, msgspec.json.encode({"x": x, "y": y}))
        for offset, (x, y) in enumerate(rows)
    ]
    output = build_engine(settings).process(records, 0, answers := KeptPredictions())
    if output.rejections:
        raise SystemExit(f"streamlin refused an example: {output.rejections[0].detail}")
    return list(map(msgspec.json.decode, answers.predictions))


def run_streamlin(rows: Rows) -> Result:
    binary = is_binary(rows)
    records = published(rows, LearningSettings(classes=[] if binary else ["open"]))
    field = "probability" if binary else "prediction"
    return Result.of((record[field] for record in records), rows)
