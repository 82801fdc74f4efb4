"""`streamlin analyze`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from streamlin.cli import terminal
from streamlin.cli.flags import MessageFlags
from streamlin.errors import SettingsError
from streamlin.offline.input.options import FileName, FileOptions

if TYPE_CHECKING:
    from streamlin.offline.analyze.analysis import Analysis

_Count = Parameter(validator=validators.Number(gte=1))
_ADVICE = """
What to try:
  If the classes overlap, use a model that expects noise: streamlin evaluate --model adaptive
  If the boundary is curved, add products of features in the --config file:
      [features]
      cross = [["*", "*"]]
  or, for any smooth shape, random Fourier features:
      [features.fourier]
      components = 300"""


def analyze(
    file: FileName,
    /,
    *,
    plot: Path | None = None,
    axes: str | None = None,
    positive: str | None = None,
    scale: bool = False,
    epochs: Annotated[int | None, _Count] = None,
    max_examples: Annotated[int, _Count] = 200_000,
    json: bool = False,
    flags: MessageFlags | None = None,
    options: FileOptions | None = None,
) -> None:
    """Say whether a line separates the classes, by what margin, and how the perceptron fares.

    Example: streamlin analyze river:Bananas --plot bananas.png

    Parameters
    ----------
    plot
        Draw two features, the boundary and the weight vector in this PNG, SVG or PDF file.
    axes
        The two features to draw, as a,b. Default: the two that best part the classes.
    positive
        The class to set against all others. Default: each in turn.
    scale
        Standardise the numbers first. Default: they stay in their own units.
    epochs
        The most passes that the perceptron may take. Default: as many as take a few seconds.
    max_examples
        Use only the first so many examples, since all are held in memory.
    json
        Print the answers as JSON.
    """
    from streamlin.offline.analyze.analysis import analyse
    from streamlin.offline.analyze.boundary import draw_boundary
    from streamlin.offline.analyze.geometry import Standardised
    from streamlin.offline.analyze.points import read_points
    from streamlin.offline.input.data_file import DataFile
    from streamlin.offline.plot_style import check_can_plot

    settings = (flags or MessageFlags()).settings()
    if settings.task == "regression":
        raise SettingsError(
            "analyze parts classes, so it does not apply to regression; use evaluate"
        )
    data = DataFile(file, options or FileOptions(), settings, terminal.warn)
    if plot:
        check_can_plot(plot)
    terminal.check_outputs(Path(file), plot)

    with terminal.progress(data.source) as show:
        points = read_points(data, max_examples, lambda count: show(f"{count:,} examples read"))
        if scale:
            points.matrix = Standardised(points.matrix).points
        chosen = points.positive_classes(positive)
        if plot and len(chosen) > 1:
            raise SettingsError("--plot draws one class against the rest; name it with --positive")
        drawn = points.pair(axes, chosen[0]) if plot else []
        results = [
            analyse(points.matrix, points.signs(name), points.names, name, epochs, show)
            for name in chosen
        ]
        if plot:
            signs = points.signs(chosen[0])
            others = [name for name in points.classes if name != chosen[0]]
            with terminal.writing(plot):
                draw_boundary(
                    points.matrix[:, drawn],
                    signs,
                    [points.names[feature] for feature in drawn],
                    [others[0] if len(others) == 1 else "the rest", chosen[0]],
                    plot,
                )

    examples, features = points.matrix.shape
    if json:
        sizes = {"examples": examples, "features": features, "rejected": points.rejected}
        answers = [asdict(result) for result in results]
        whole = answers[0] if len(answers) == 1 else {"classes": answers}
        terminal.print_json(sizes | {"complete": points.complete} | whole)
        return
    units = "standardised" if scale else "in their own units"
    terminal.say(f"{data.name}: {examples:,} examples, {features:,} features, {units}")
    for result in results:
        _present(result, examples, scale)
    if not all(result.separable for result in results):
        for line in _ADVICE.splitlines():
            terminal.say(line)


def _present(result: Analysis, examples: int, scaled: bool) -> None:
    run = result.perceptron
    outcome = "converged" if run.converged else "not converged"
    rows = [("radius R", f"{result.radius:.6g}", "the greatest length of (x, 1)")]
    if result.margin is not None:
        least, most = ("", "") if result.margin_is_exact else ("≥ ", "≤ ")
        rows += [
            ("margin γ", f"{least}{result.margin:.6g}", "with the bias as one more weight"),
            (
                "geometric margin",
                f"{least}{result.geometric_margin:.6g}",
                "from the boundary to the nearest point",
            ),
            (
                "bound (R/γ)²",
                f"{most}{result.bound:,.6g}",
                "the most updates that the perceptron can need",
            ),
        ]
    rows.append(
        ("perceptron updates", f"{run.updates:,}", f"{outcome} after {run.passes:,} passes")
    )
    verdict = "linearly separable" if result.separable else "not linearly separable"
    terminal.say()
    terminal.print_table((f"Class {result.positive}", "", verdict), rows)
    if result.separable and not run.converged:
        sooner = "" if scaled else ", and maybe sooner with --scale"
        terminal.say(f"It will converge with more --epochs{sooner}.")
    if not result.separable:
        wrong = result.mistakes_of_plane
        terminal.say(f"A fitted boundary gets {wrong:,} examples wrong ({wrong / examples:.1%}).")
    if result.contradictions:
        terminal.say(
            f"{result.contradictions:,} point(s) occur in both classes: "
            "no boundary of any shape parts those without a new feature."
        )
