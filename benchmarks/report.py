"""Turns, spreads and Markdown.

Contenders take turns, and a ratio is formed within each turn, so a slow minute on the machine
falls on both of its sides. A figure is the median over the turns, then the lowest and highest.
"""

import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median

import psutil

import streamlin
from streamlin.demo.java import KAFKA_VERSION
from streamlin.engine import records

NOT_RUN = "not run"
MEGABYTE = 1e6
#: The headings of the cells that `at_least`, `at_most` and `untargeted` give, after the first.
JUDGED = ("target", "met")


def take_turns[T](runs: Mapping[str, Callable[[], T]], repeats: int) -> dict[str, list[T]]:
    """Every run's results. The order is reversed in every other turn."""
    results: dict[str, list[T]] = {name: [] for name in runs}
    for turn in range(repeats):
        for name in list(runs)[:: -1 if turn % 2 else 1]:
            results[name].append(runs[name]())
            print(f"  {name}: {results[name][-1]}", file=sys.stderr, flush=True)
    return results


def figure(value: float) -> str:
    """Three significant digits, or the whole number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def spread(values: Iterable[float], unit: str = "") -> str:
    ordered = sorted(values)
    if not ordered:
        return NOT_RUN
    extremes = f" ({figure(ordered[0])}–{figure(ordered[-1])})" if len(ordered) > 1 else ""
    return f"{figure(median(ordered))}{unit}{extremes}"


def ratios(tops: Iterable[float], bottoms: Iterable[float]) -> list[float]:
    """Empty if either side was not run."""
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=False)]


def at_least(target: float, values: Sequence[float], unit: str = "×") -> list[str]:
    """Three cells: the figure, the target, and whether the median meets it."""
    met = _verdict(median(values) >= target) if values else ""
    return [spread(values, unit), f"≥ {figure(target)}{unit}", met]


def at_most(target: float, values: Sequence[float], unit: str) -> list[str]:
    met = _verdict(median(values) <= target) if values else ""
    return [spread(values, unit), f"≤ {figure(target)}{unit}", met]


def untargeted(values: Iterable[float], unit: str) -> list[str]:
    return [spread(values, unit), "", ""]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = "") -> None:
    print(f"### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(cell.replace("|", r"\|") for cell in row), "|")
    print(f"\n{note}\n" if note else "", flush=True)


def machine() -> str:
    """The hardware and software that the figures belong to."""
    cpus = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    build = "NOT COMPILED" if records.__file__.endswith(".py") else "compiled"
    peers = ("kafka-python", "confluent-kafka", "river", "vowpalwabbit")
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"load {psutil.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        f"streamlin {streamlin.__version__} ({build}), "
        f"{', '.join(f'{name} {version(name)}' for name in peers)}. "
        f"Apache Kafka {KAFKA_VERSION}, one node on the same machine."
    )


def _verdict(met: bool) -> str:
    return "yes" if met else "**no**"
