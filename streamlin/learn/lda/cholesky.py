# mypyc: compiled
"""A scatter matrix S, kept as the lower triangle L of S = L·Lᵀ.

Rotations keep S positive whatever the rounding, which updating its inverse would not.
"""

import math
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamlin.learn.learner import LARGEST, clamp


@final
class Cholesky:
    """A dimension whose diagonal is 0 has had no scatter, and `solve` leaves it out."""

    def __init__(self, cells: vec[float]) -> None:
        """Row i of L starts at cell i·(i + 1) / 2."""
        self.cells = cells

    def grow(self, size: i64) -> None:
        while len(self.cells) < _start(size):
            self.cells = append(self.cells, 0.0)

    def is_flat(self, i: i64) -> bool:
        return self.cells[_start(i) + i] == 0.0

    def spread(self, i: i64, deviation: float) -> None:
        """Sᵢᵢ ← deviation², for a dimension that is flat."""
        self.cells[_start(i) + i] = abs(deviation)

    def add_outer(self, vector: vec[float]) -> None:
        """S ← S + v·vᵀ, by Givens rotations. It overwrites `vector`."""
        cells = self.cells
        cosines = vec[float]([1.0] * len(vector))
        sines = vector
        for i in range(len(vector)):
            start, rest = _start(i), vector[i]
            for j in range(i):
                cell, cosine, sine = cells[start + j], cosines[j], sines[j]
                cells[start + j] = cosine * cell + sine * rest
                rest = cosine * rest - sine * cell
            diagonal = cells[start + i]
            length = math.sqrt(diagonal * diagonal + rest * rest)
            sines[i] = 0.0
            # Below this the squares have lost their digits, and the result is no rotation.
            if length > 1e-150:
                cells[start + i] = length
                cosines[i] = diagonal / length
                sines[i] = rest / length

    def only(self, kept: list[int], size: i64) -> Cholesky:
        """Returns S without the other dimensions, by adding up the columns of L again."""
        smaller = Cholesky(vec[float]())
        smaller.grow(len(kept))
        for j in range(size):
            column = [self.cells[_start(i) + j] if j <= i else 0.0 for i in kept]
            smaller.add_outer(vec[float](column))
        return smaller

    def solve(self, vector: vec[float]) -> None:
        """v ← S⁻¹·v."""
        cells = self.cells
        size: i64 = len(vector)
        for i in range(size):
            start, rest = _start(i), vector[i]
            for j in range(i):
                rest -= cells[start + j] * vector[j]
            vector[i] = _divide(rest, cells[start + i])
        for i in range(size - 1, -1, -1):
            start = _start(i)
            solved = _divide(vector[i], cells[start + i])
            vector[i] = solved
            for j in range(i):
                vector[j] -= cells[start + j] * solved


def _start(row: i64) -> i64:
    return row * (row + 1) >> 1


def _divide(value: float, diagonal: float) -> float:
    return clamp(value / diagonal, LARGEST) if diagonal > 0.0 else 0.0
