"""How the file commands show progress, remarks, tables and JSON."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from streamlin.errors import UserError, printable

if TYPE_CHECKING:
    from streamlin.offline.input.byte_stream import ByteStream

Cell = str | int | float | None


def warn(message: str) -> None:
    print(f"streamlin: {printable(message)}", file=sys.stderr)


def say(line: str = "") -> None:
    _print(printable(line))


def print_json(value: object) -> None:
    _print(json.dumps(value, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], digits: str = ".4f") -> None:
    """Nothing is cut to fit the terminal. Text is aligned left, and figures right."""
    from rich.cells import cell_len

    table = [header, *rows]
    is_text = [all(isinstance(cell, str) for cell in column) for column in zip(*table, strict=True)]
    shown = [[_show(cell, digits) for cell in row] for row in table]
    widths = [max(map(cell_len, column)) for column in zip(*shown, strict=True)]
    for row in shown:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (
            c + gap if left else gap + c for c, gap, left in zip(row, gaps, is_text, strict=True)
        )
        _print("  ".join(cells).rstrip())


@contextmanager
def progress(source: ByteStream | None = None) -> Iterator[Callable[[str], None]]:
    """A bar on standard error, if that is a terminal. Call the result with what is going on."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=source.size if source else None)
        yield lambda doing: bar.update(
            task, completed=source.position if source else 0, description=printable(doing)
        )


def check_outputs(source: Path | None, *paths: Path | None) -> None:
    """Refuses, before any work, to write over the input or into a folder that is not there."""
    taken = [source.resolve()] if source else []
    for path in filter(None, paths):
        if path.resolve() in taken:
            raise UserError(f"{path}: the command already uses this file; choose another name")
        if path.is_dir() or not path.parent.is_dir():
            raise UserError(f"{path}: this is not a file in a folder that exists")
        taken.append(path.resolve())


@contextmanager
def writing(path: Path | None) -> Iterator[None]:
    """Turns a failure to write into one line."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def _print(line: str) -> None:
    try:
        print(line, flush=True)
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python would try to flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)


def _show(cell: Cell, digits: str) -> str:
    if isinstance(cell, str):
        return printable(cell)
    if cell is None:
        return "-"
    return format(cell, "," if isinstance(cell, int) else digits)
