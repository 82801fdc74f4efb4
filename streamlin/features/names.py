# mypyc: compiled
"""Many short texts in one buffer. Learning never reads them: only snapshots and people do."""

from typing import final

from librt.strings import BytesWriter
from librt.vecs import append, pop, vec
from mypy_extensions import i64

from streamlin.features.codes import to_bytes
from streamlin.learn.arrays import State, pack_integers, unpack_integers


@final
class Names:
    """Stored, they are `text`, the UTF-8 of all in a row, and `sizes`, the bytes of each."""

    def __init__(self) -> None:
        self.text = BytesWriter()
        self.starts = vec[i64]([0])  # and the end of the last

    def count(self) -> i64:
        return len(self.starts) - 1

    def add(self, name: bytes) -> None:
        self.text.write(name)
        self.starts = append(self.starts, len(self.text))

    def get(self, n: i64) -> bytes:
        name = BytesWriter()
        self._copy(n, name)
        return name.getvalue()

    def truncate(self, count: i64) -> None:
        while self.count() > count:
            self.starts, _ = pop(self.starts)
        self.text.truncate(self.starts[count])

    def only(self, kept: vec[i64]) -> Names:
        names = Names()
        for n in kept:
            self._copy(n, names.text)
            names.starts = append(names.starts, len(names.text))
        return names

    def save(self) -> State:
        sizes = self.starts[1:]
        for n in range(len(sizes)):
            sizes[n] -= self.starts[n]
        return {"text": self.text.getvalue(), "sizes": pack_integers(sizes)}

    def load(self, state: State | list[object]) -> None:
        if isinstance(state, list):  # format 1
            for name in state:
                self.add(to_bytes(str(name)))
            return
        self.text.write(state["text"])
        for size in unpack_integers(state["sizes"]):
            self.starts = append(self.starts, self.starts[-1] + size)

    def _copy(self, n: i64, out: BytesWriter) -> None:
        for at in range(self.starts[n], self.starts[n + 1]):
            out.append(self.text[at])
