"""Draws two features of a data set, with the boundary and its weight vector."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from streamlin.errors import printable
from streamlin.offline.analyze import geometry
from streamlin.offline.plot_style import COLOURS, GREY, INK, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DOTS = 4000
# Features whose ranges differ by less than this share one scale, so that angles are true.
_COMPARABLE = 4


def draw_boundary(
    points: sparse.csr_array, signs: np.ndarray, names: list[str], classes: list[str], path: Path
) -> None:
    """The line is found for these two features alone. `classes` is negative, then positive."""
    plane, half_width = geometry.separating_plane(points, signs), None
    if plane is None:
        plane = geometry.fitted_plane(points, signs)
    else:
        plane, half_width = geometry.widest_street(points, signs, plane)
    dots = points.toarray()
    scores = dots @ plane[:2] + plane[2]
    middle, sides = (dots.min(axis=0) + dots.max(axis=0)) / 2, 1.2 * np.ptp(dots, axis=0)
    sides[sides == 0] = 1.0
    if sides.max() < _COMPARABLE * sides.min():
        sides[:] = sides.max()

    with figure(path, 6.4, 7.1) as drawing:
        axes = drawing.subplots()
        shown = np.random.default_rng(0).permutation(len(dots))[:_MOST_DOTS]
        size = float(np.clip(900 / np.sqrt(len(shown)) / 2.5, 7, 60))
        for sign, name, colour, marker in zip((-1, 1), classes, COLOURS, "o^", strict=False):
            x, y = dots[shown[signs[shown] == sign]].T
            axes.scatter(x, y, size, colour, marker=marker, alpha=0.75, lw=0, label=printable(name))
        if plane[:2].any():
            _draw_plane(axes, plane, half_width, middle, sides)
        if half_width is None:
            wrong = np.mean((scores > 0) != (signs > 0))
            axes.set_title(
                f"No line separates these two features; a fitted one gets {wrong:.1%} wrong"
            )
        else:
            x, y = dots[abs(scores) <= 1.001 * half_width][:_MOST_DOTS].T
            axes.scatter(x, y, 4 * size, "none", edgecolors=INK, lw=0.8, label="support vectors")
            axes.set_title(
                f"Separable by these two features, with geometric margin {half_width:.3g}"
            )
        low, high = middle - sides / 2, middle + sides / 2
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), box_aspect=1)
        axes.set(xlabel=printable(names[0]), ylabel=printable(names[1]))
        handles, labels = axes.get_legend_handles_labels()
        drawing.legend(handles, labels, loc="outside lower center", ncols=5, columnspacing=1.2)


def _draw_plane(
    axes: Axes, plane: np.ndarray, half_width: float | None, middle: np.ndarray, sides: np.ndarray
) -> None:
    # Worked out on the unit square that is drawn, where the arrow meets the line at a right angle.
    normal = plane[:2] * sides
    length = np.linalg.norm(normal)
    normal = normal / length
    along = np.array([-normal[1], normal[0]])
    offset = (middle @ plane[:2] + plane[2]) / length

    def line_at(score: float) -> np.ndarray:
        foot = (score / length - offset) * normal
        return np.asarray((middle + sides * np.array([foot - along, foot + along])).T)

    axes.plot(*line_at(0), color=INK, lw=1.6, label="boundary")
    if half_width is not None:
        below, above = line_at(-half_width), line_at(half_width)
        axes.fill(*np.hstack([below, above[:, ::-1]]), color=GREY, alpha=0.12, lw=0, zorder=0)
        axes.plot(*below, *above, color=GREY, lw=1, ls="--")
        axes.lines[-1].set_label("margin")
    tail = middle - sides * offset * normal
    head = tail + 0.16 * sides * normal
    arrow = {"arrowstyle": "-|>", "color": COLOURS[5], "lw": 2, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow)
    axes.annotate(
        "w", tuple(tail + 0.185 * sides * normal), color=COLOURS[5], size=13, weight="bold",
        ha="center", va="center",
    )  # fmt: skip
