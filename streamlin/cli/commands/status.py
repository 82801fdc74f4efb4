"""`streamlin status`."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from streamlin.cli import terminal
from streamlin.cli.flags import ApplicationFlags
from streamlin.cli.interrupt import until_interrupted

if TYPE_CHECKING:
    from streamlin.admin.status.report import Report

_SECONDS_BETWEEN_REPORTS = 1


def status(
    *, watch: bool = False, json: bool = False, flags: ApplicationFlags | None = None
) -> None:
    """Show how an application is doing, and anything that is wrong, with its remedy.

    It needs only the brokers and the application's name, and ends with status 1 if something is
    wrong.

    Example: streamlin status --brokers kafka:9092 --name fraud

    Parameters
    ----------
    watch
        Keep the view up to date until Ctrl-C.
    json
        Print the report as JSON; with --watch, one a line.
    """
    settings = (flags or ApplicationFlags()).settings()
    from streamlin.admin.status.reader import StatusReader
    from streamlin.cli.views.status import print_lines, print_report

    with closing(StatusReader(settings)) as reader:
        if not watch:
            report = reader.read()
            (_print_json if json else print_report)(report)
            sys.exit(bool(report.problems))
        with until_interrupted(), ExitStack() as resources:
            show = _print_json if json else _live_view(settings.name, resources) or print_lines
            while True:
                show(reader.read())
                time.sleep(_SECONDS_BETWEEN_REPORTS)


def _print_json(report: Report) -> None:
    from msgspec import to_builtins

    terminal.print_json(to_builtins(report))


def _live_view(name: str, resources: ExitStack) -> Callable[[Report], None] | None:
    """Returns what draws a report in place, or None if the output is not a terminal."""
    from rich.console import Console
    from rich.live import Live

    from streamlin.cli.views.live import status_panel

    console = Console(highlight=False)
    if not console.is_interactive:
        return None
    live = resources.enter_context(Live(console=console, auto_refresh=False))
    return lambda report: live.update(status_panel(name, report, console.width), refresh=True)
