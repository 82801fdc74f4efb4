"""A file's labelled examples as a matrix, with the features that the daemon would make."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from streamlin.engine.assemble import build_engine
from streamlin.errors import SettingsError, quoted
from streamlin.features.naming import describe
from streamlin.formats.file_decoder import FileDecoder
from streamlin.offline.analyze.geometry import most_telling_pair
from streamlin.offline.input.data_file import DataFile, nothing_to_learn
from streamlin.offline.input.file_error import FileError, locate
from streamlin.offline.input.message_batch import BadRow, BadRows
from streamlin.settings import LearningSettings, PerceptronSettings

MOST_VALUES = 20_000_000


@dataclass
class Points:
    matrix: sparse.csr_array
    labels: np.ndarray  # indexes into `classes`
    names: list[str]
    classes: list[str]
    rejected: int
    complete: bool

    def signs(self, positive: str) -> np.ndarray:
        return np.where(np.equal(self.labels, self.classes.index(positive)), 1, -1)

    def positive_classes(self, wanted: str | None) -> list[str]:
        """The classes to set against the rest: one of two, or each of many."""
        present = [self.classes[label] for label in np.unique(self.labels)]
        if wanted is None:
            return present[1:] if len(present) == 2 else present
        for name in present:
            if name.casefold() == wanted.strip().casefold():
                return [name]
        raise SettingsError(f"--positive: the classes are {quoted(','.join(present), 200)}")

    def pair(self, wanted: str | None, positive: str) -> list[int]:
        """The two features to draw."""
        if len(self.names) < 2:
            raise SettingsError("--plot needs two features, and the data has fewer")
        if wanted is None:
            return most_telling_pair(self.matrix, self.signs(positive))
        places = {name.casefold(): place for place, name in enumerate(self.names)}
        places |= {name: place for place, name in enumerate(self.names)}
        names = [
            name if name in places else name.casefold()
            for name in map(str.strip, wanted.split(","))
        ]
        if len(names) != 2 or not places.keys() >= set(names):
            known = quoted(",".join(self.names[:100]), 200)
            raise SettingsError(f"--axes: give two of the features {known}, as a,b")
        return [places[name] for name in names]


def read_points(file: DataFile, most: int, on_progress: Callable[[int], None]) -> Points:
    """Numbers stay in their own units. It stops after `most` examples."""
    engine = build_engine(_unscaled(file.settings))
    row, panel = engine.model.encoder.row, engine.panel
    slots, values, ends, labels = array("q"), array("d"), array("q", [0]), array("q")
    counts: list[int] = []
    bad_rows = BadRows(file.name)
    complete = True
    decoder = FileDecoder(file.settings, lambda remark: file.warn(locate(file.name, None, remark)))
    for block in file.blocks():
        for record in decoder.decode(block.records()):
            if len(labels) == most or len(values) > MOST_VALUES:
                complete = False
                break
            for refused in engine.process([record], 0).rejections:
                block.bad_rows.append(BadRow(refused.record.offset, refused.reason, refused.detail))
            if panel.version > len(labels):
                # The engine has learned from this record, so its row and its class are at hand.
                before, counts = [*counts, *[0] * len(panel.class_counts)], list(panel.class_counts)
                labels.append(next(i for i, count in enumerate(counts) if count > before[i]))
                slots.frombytes(memoryview(row.slots)[: row.plain].tobytes())
                values.frombytes(memoryview(row.values)[: row.plain].tobytes())
                ends.append(len(slots))
        bad_rows.add(block.bad_rows)
        on_progress(len(labels))
        if not complete:
            file.warn(locate(file.name, None, f"only the first {len(labels):,} examples are used"))
            break
    if not labels or (engine.status().classes_seen < 2 and engine.tallies().rejected):
        raise nothing_to_learn(file, bad_rows, engine.tallies().predictions - len(labels))
    bad_rows.report(file.warn)
    if engine.status().classes_seen < 2:
        only = quoted(engine.model.task.names[labels[0]])
        raise FileError(file.name, f"every example is of class {only}, so there is nothing to part")

    vocabulary = engine.model.encoder.vocabulary
    matrix = sparse.csr_array((values, slots, ends), shape=(len(labels), vocabulary.size))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    names = [describe(vocabulary, slot) for slot in range(vocabulary.size)]
    classes = engine.model.task.names
    return Points(matrix, np.asarray(labels), names, classes, bad_rows.count, complete)


def _unscaled(settings: LearningSettings) -> LearningSettings:
    return settings.learning().model_copy(
        update={
            "models": {"perceptron": PerceptronSettings()},
            "serve": None,
            "features": settings.features.model_copy(update={"scale": False}),
            "labels": settings.labels.model_copy(update={"on_timeout": "drop"}),
        }
    )
