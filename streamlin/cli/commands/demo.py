"""`streamlin demo`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators
from rich.console import Console
from rich.live import Live

from streamlin.cli.interrupt import keep_running, until_interrupted
from streamlin.demo.broker import LocalKafka
from streamlin.demo.java import KAFKA_VERSION

if TYPE_CHECKING:
    from streamlin.demo.session import Frame, Session

_SECONDS_BETWEEN_LINES = 2


def demo(
    *,
    rate: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 2500,
    keep: bool = False,
) -> None:
    """Start a local Apache Kafka, feed it real data, run the daemon and watch it learn.

    The data is Statlog Shuttle (NASA, through UCI and River): 49,097 sensor readings, of which 7%
    are anomalies. It needs the demo extra, and fetches Kafka from Maven Central the first time.

    Example: streamlin demo --keep

    Parameters
    ----------
    rate
        Examples a second to feed. The default is slow enough to watch.
    keep
        Leave Kafka and the daemon running after the data ends, until Ctrl-C.
    """
    console = Console(highlight=False, soft_wrap=True)
    console.print(f"Starting Apache Kafka {KAFKA_VERSION} and streamlin...")
    with until_interrupted(), LocalKafka() as kafka:
        from streamlin.cli.views import demo as view
        from streamlin.demo.session import Session

        session = Session(kafka, rate)
        addresses = {
            "Kafka": f"{kafka.bootstrap}, topics {session.route}",
            "metrics": session.metrics_url,
        }
        show = _show_live if console.is_interactive else _show_lines
        console.print(view.summary(show(console, session, addresses)))
        if keep:
            console.print(
                "Kafka and the daemon keep running until Ctrl-C. In another terminal, try:"
            )
            for command in ("status", "inspect"):
                console.print(f"  streamlin {command} --brokers {kafka.bootstrap}")
            keep_running(session.check)


def _show_live(console: Console, session: Session, addresses: dict[str, str]) -> Frame:
    from streamlin.cli.views import demo as view

    with Live(console=console, auto_refresh=False) as live:
        for frame in session.frames():
            live.update(view.panel(frame, session.total, addresses, console.width), refresh=True)
    return frame


def _show_lines(console: Console, session: Session, addresses: dict[str, str]) -> Frame:
    from streamlin.cli.views import demo as view

    for name, address in addresses.items():
        console.print(f"{name}: {address}")
    due = 0.0
    for frame in session.frames():
        if frame.seconds >= due or frame.shard.predictions >= session.total:
            console.print(view.line(frame, session.total))
            due = frame.seconds + _SECONDS_BETWEEN_LINES
    return frame
