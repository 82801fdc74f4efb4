"""Prints streamlin's absolute error as a ratio to the best peer's, in Markdown."""

import math
from pathlib import Path
from statistics import fmean, geometric_mean

import cyclopts

from benchmarks.quality.ours import published
from benchmarks.quality.regression.peers import run_peers
from benchmarks.quality.regression.sets import Rows, load_sets
from benchmarks.report import table
from streamlin.settings import LearningSettings

HEADER = ["set", "rows", "MAE", "best peer", "ratio", "covered by 90%"]


def main(*, data: Path | None = None) -> None:
    """Test, then train, in one pass. The best peer is picked in hindsight for each set.

    Args:
        data: A folder of NAME.jsonl.gz, each line {"x": {...}, "y": a number}, with flat features.
            By default, held-out sets from statsmodels, scikit-learn and River.
    """
    lines, ratios = [], []
    for name, rows in load_sets(data):
        answers = published(rows, LearningSettings(task="regression", interval=0.9))
        ours = mean_error([answer["prediction"] for answer in answers], rows)
        covered = fmean(a["low"] <= y <= a["high"] for a, (_, y) in zip(answers, rows, strict=True))
        least, peer = min((mean_error(each, rows), peer) for peer, each in run_peers(rows).items())
        ratios.append(ours / least)
        figures = f"{ours:.4g}", f"{least:.4g} ({peer})", f"{ratios[-1]:.2f}", f"{covered:.1%}"
        lines.append([name, f"{len(rows):,}", *figures])
    summary = f"MAE: geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}."
    table("Served numbers against the best of 16 peers", HEADER, lines, summary)


def mean_error(predictions: list[float], rows: Rows) -> float:
    """It leaves out the first row, of which nobody can know anything. Divergence is infinite."""
    errors = [abs(number - y) for number, (_, y) in zip(predictions, rows, strict=True)][1:]
    error = sum(errors) / len(errors)
    return math.inf if math.isnan(error) else error


if __name__ == "__main__":
    cyclopts.run(main)
