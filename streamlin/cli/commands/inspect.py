"""`streamlin inspect`."""

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

from streamlin.cli import terminal
from streamlin.cli.flags import ApplicationFlags
from streamlin.cli.views.thresholds import present_thresholds
from streamlin.errors import SettingsError

if TYPE_CHECKING:
    from streamlin.settings import Settings

_CONTENDERS = ("served", "baseline")


def inspect(
    file: Path | None = None,
    /,
    *,
    explain: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    model: str | None = None,
    top: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 15,
    snapshots: bool = False,
    shard: int = 0,
    at: str | None = None,
    json: bool = False,
    flags: ApplicationFlags | None = None,
) -> None:
    """Show the weights and tallies of a saved model, or of an application, without disturbing it.

    Example: streamlin inspect --name fraud --explain '{"amount": 950, "country": "FR"}'

    Parameters
    ----------
    file
        A model from export or evaluate --save. Default: the application's current model.
    explain
        Show each feature's part in the prediction for this JSON example; - reads standard input.
    model
        Whose weights to show. Default: the model that serves.
    top
        How many features to list.
    snapshots
        List the application's rollback points.
    shard
        Whose model, if there are several shards.
    at
        Inspect this rollback point instead: an id from --snapshots, or a time.
    json
        Print it all as JSON.
    """
    from streamlin.admin import inspection
    from streamlin.daemon.recovery.stored import current_state
    from streamlin.engine.assemble import restore_engine
    from streamlin.state.export import read_model, signing_key

    settings = (flags or ApplicationFlags()).settings()
    if file and (snapshots or shard or at):
        raise SettingsError("--snapshots, --shard and --at are for an application, not for a file")
    if snapshots and (explain or at):
        raise SettingsError("--snapshots only lists; give --explain or --at without it")
    if snapshots:
        _list_snapshots(settings, shard, json)
        return
    place = str(file) if file else f"{settings.name}, shard {shard}"
    with terminal.progress() as show:
        show(f"reading {place}")
        state = read_model(file) if file else current_state(settings, shard, at)
        engine = restore_engine(state, signing_key(settings))

    if explain is None:
        report = inspection.overview(engine, model, top)
        taken = state.get("snapshot_time")
        report["snapshot_age_seconds"] = taken and max(0.0, time.time() - taken / 1000)
    else:
        example = sys.stdin.buffer.read() if explain == "-" else os.fsencode(explain)
        report = inspection.explain(engine, model, example)
    if json:
        terminal.print_json(report)
    elif explain is None:
        _present_tallies(place, report)
        _present_weights(report)
    else:
        _present_explanation(report, top)


def _list_snapshots(settings: Settings, shard: int, json: bool) -> None:
    import msgspec

    from streamlin.daemon.recovery.stored import rollback_points
    from streamlin.state.points import iso_time

    points = rollback_points(settings, shard)
    if json:
        terminal.print_json({"snapshots": msgspec.to_builtins(points)})
        return
    rows = [(p.id, iso_time(p.time), p.version, p.mistakes, p.size, p.reason) for p in points]
    terminal.print_table(("id", "time", "version", "mistakes", "bytes", "reason"), rows)


def _present_tallies(place: str, report: dict[str, Any]) -> None:
    tallies = report["tallies"]
    terminal.say(
        f"{place}: {report['version']:,} examples learned, {report['features']:,} features, "
        f"{report['serving']} serves"
    )
    if tallies["task"] == "regression":
        served, baseline = (_mean(tallies, f"{who}_absolute_error") for who in _CONTENDERS)
        quality = f"MAE {served or 0:,.6g} (the running mean: {baseline or 0:,.6g})"
        header, digits = ("MAE", "RMSE"), ",.6g"
    else:
        served, baseline = (tallies[f"{who}_mistakes"] for who in _CONTENDERS)
        quality = f"{served:,} mistakes (the majority class: {baseline:,})"
        header, digits = ("mistakes", "log loss"), ".4f"
    terminal.say(
        f"{tallies['predictions']:,} predictions, {tallies['scored']:,} scored, {quality}, "
        f"{report['waiting_examples']:,} waiting for a label, "
        f"{sum(tallies['rejected'].values()):,} rejected"
    )
    if report["sampling"]:
        terminal.say(f"labels.max_bytes is too small: {report['sampling']}")
    if (age := report["snapshot_age_seconds"]) is not None:
        terminal.say(f"The weights are those of the last snapshot, {age:,.0f} s old.")
    terminal.say()
    rows = [
        (name, *_losses(m, tallies["task"]), *map(m.get, ("updates", "l1", "l2")))
        for name, m in report["models"].items()
    ]
    terminal.print_table(("model", *header, "updates", "L1 norm", "L2 norm"), rows, digits)
    present_thresholds(report["thresholds"])


def _losses(tally: dict[str, Any], task: str) -> tuple[float | None, float | None]:
    if task != "regression":
        return tally["mistakes"], _mean(tally, "log_loss")
    square = _mean(tally, "squared_error")
    return _mean(tally, "absolute_error"), square and square**0.5


def _mean(tally: dict[str, Any], total: str) -> float | None:
    return tally[total] / tally["scored"] if tally["scored"] else None


def _present_weights(report: dict[str, Any]) -> None:
    for label, weights in report["weights"].items():
        terminal.say()
        effect = f"speaks for {label}" if report["classes"] else "raises the prediction"
        terminal.say(f"Strongest features of {report['model']}; above 0 {effect}")
        rows = [(f["name"], f["weight"], f["raw"]) for f in weights["features"]]
        rows.append(("(bias)", weights["bias"], weights["raw_bias"]))
        terminal.print_table(("feature", "standardised", "raw"), rows, "+.4g")
    if not report["weights"]:
        terminal.say(f"{report['model']} has no weights to show.")
    elif report["curved"]:
        terminal.say()
        terminal.say(
            "This model fits a curve to each number; the weight is that curve's mean slope."
        )


def _present_explanation(report: dict[str, Any], top: int) -> None:
    import json

    line = f"{report['model']} predicts {json.dumps(report['prediction'], ensure_ascii=False)}"
    if "probability" in report:
        line += f": probability {report['probability']:.4g}, score {report['score']:+.4g}"
    if report.get("distance") is not None:
        line += f", distance {report['distance']:+.4g}"
    terminal.say(line)
    if report["bias"] is None:
        return
    parts = list(report["contributions"].items())
    rows = parts[:top]
    if others := parts[top:]:
        rows.append((f"({len(others):,} more)", sum(part for _, part in others)))
    terminal.say()
    rows += [("(bias)", report["bias"]), ("(score)", report["score"])]
    terminal.print_table(("feature", "contribution"), rows, "+.4f")
