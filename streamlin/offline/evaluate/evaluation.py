"""Test-then-train over a file, on the daemon's engine."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from librt.strings import BytesWriter

from streamlin.engine.engine import Engine
from streamlin.engine.prediction_sink import KeptPredictions
from streamlin.engine.records import Record, Rejection
from streamlin.engine.remarks import remarks_on_names, remarks_on_values
from streamlin.engine.scoring.tallies import Tallies
from streamlin.formats.file_decoder import FileDecoder
from streamlin.offline.evaluate.figures import figures_of
from streamlin.offline.evaluate.rehearsal import Rehearsal
from streamlin.offline.input.data_file import DataFile, nothing_to_learn
from streamlin.offline.input.file_error import locate
from streamlin.offline.input.message_batch import BadRow, BadRows

# Small steps stay in the processor's cache, and let Ctrl-C through.
_STEP = 2048
# So many refused labels beside a single class mean that the classes were not understood.
_MANY_BAD_LABELS = 10


class Evaluation:
    """`details` and the curves need `detailed`, which follows every prediction of every model."""

    def __init__(
        self,
        file: DataFile,
        engine: Engine,
        predictions: IO[bytes] | None,
        detailed: bool,
        state_dir: Path | None = None,
    ) -> None:
        self.file = file
        self.engine = engine
        self.bad_rows = BadRows(file.name)
        self.epochs: list[dict[str, float]] = []  # each model's mistakes, or its MAE
        self.converged = False
        self._predictions = predictions
        self._decoder = FileDecoder(
            file.settings, lambda remark: file.warn(locate(file.name, None, remark))
        )
        self._rehearsal = Rehearsal(engine, state_dir)
        self._trace = BytesWriter()
        engine.panel.trace = self._trace if detailed else None
        self.figures = figures_of(engine)

    def run(self, epochs: int, on_progress: Callable[[], None]) -> None:
        """Stops early after a pass in which no perceptron had anything left to learn."""
        models = self.engine.settings.models
        perceptrons = [name for name in models if models[name].type == "perceptron"]
        while len(self.epochs) < epochs and not self.converged:
            before = self.engine.tallies()
            with closing(self._rehearsal):
                self._pass(on_progress)
            after = self.engine.tallies()
            self.epochs.append(self.figures.losses_between(before, after))
            self.converged = bool(perceptrons) and all(
                after.models[name].updates == before.models[name].updates for name in perceptrons
            )

    def summary(self) -> dict[str, Any]:
        return self._counts() | self.figures.summary()

    def details(self) -> dict[str, Any]:
        """The summary, and everything else that is known."""
        passes = {"epochs": self.epochs, "converged": self.converged}
        return self._counts() | self.figures.details() | passes

    def _counts(self) -> dict[str, Any]:
        return {"examples": self.engine.examples_read, "rejected": self.bad_rows.count}

    def _pass(self, on_progress: Callable[[], None]) -> None:
        self._rehearsal.begin_pass()
        for block in self.file.blocks():
            records, bad_rows = block.quick_records(), block.bad_rows
            for start in range(0, len(records), _STEP):
                bad_rows += self._process(records[start : start + _STEP])
            self._take_stock(bad_rows)
            on_progress()
        self._take_stock(_bad_rows(self._rehearsal.end_pass()))
        if not self.epochs:
            self._check_learned(self.engine.tallies())

    def _process(self, records: list[Record]) -> list[BadRow]:
        sink = None if self._predictions is None else KeptPredictions()
        rejections = self._rehearsal.process(self._decoder.decode(records), sink)
        if self._predictions is not None and sink is not None:
            self._predictions.write(b"\n".join([*sink.predictions, b""]))
        return _bad_rows(rejections)

    def _take_stock(self, bad_rows: list[BadRow]) -> None:
        if not self.epochs:
            self.bad_rows.add(bad_rows)
        self.figures.add(self._trace.getvalue())
        self._trace.truncate(0)

    def _check_learned(self, tallies: Tallies) -> None:
        name, bad_rows = self.file.name, self.bad_rows
        bad_labels = tallies.rejected.get("bad_label", 0)
        has_classes = self.engine.settings.task == "classification"
        one_sided = has_classes and self.engine.status().classes_seen < 2
        one_sided &= bad_labels >= _MANY_BAD_LABELS
        unlabelled = tallies.predictions - tallies.scored
        if one_sided or not tallies.labels:
            raise nothing_to_learn(self.file, bad_rows, unlabelled)
        bad_rows.report(self.file.warn)
        on_names = () if self.file.is_table else remarks_on_names(self.engine)
        for remark in (*on_names, *remarks_on_values(self.engine), *self._rehearsal.remarks()):
            self.file.warn(locate(name, None, remark))


def _bad_rows(rejections: list[Rejection]) -> list[BadRow]:
    return [BadRow(r.record.offset, r.reason, r.detail) for r in rejections]
