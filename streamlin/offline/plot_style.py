"""The look that all plots share. matplotlib is an extra, so it is imported only here."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from streamlin.errors import SettingsError, UserError, how_to_install

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C6D31")
INK = "#222222"
GREY = "#888888"
_FORMATS = (".png", ".svg", ".pdf", ".jpg")


def check_can_plot(path: Path) -> None:
    """To be called before the work whose result is to be drawn."""
    if find_spec("matplotlib") is None:
        raise UserError(f"--plot needs matplotlib: {how_to_install('plot')}")
    if path.suffix.lower() not in _FORMATS:
        raise SettingsError(f"--plot: the name must end in one of {', '.join(_FORMATS)}")


@contextmanager
def figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Saved when the block ends."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with (
        rc_context(
            {
                "text.parse_math": False,  # users' names may hold dollar signs
                "font.size": 10,
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.edgecolor": GREY,
                "axes.titlelocation": "left",
                "axes.titlesize": 11,
                "axes.axisbelow": True,
                "axes.grid": True,
                "grid.color": "#ececec",
                "legend.frameon": False,
            }
        ),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        drawing.savefig(path, dpi=130)
