"""`streamlin dead-letters`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from streamlin.cli import terminal
from streamlin.cli.flags import ApplicationFlags
from streamlin.errors import REASONS, SettingsError, quoted

if TYPE_CHECKING:
    from streamlin.admin.dead_letters.replay import Outcome
    from streamlin.admin.dead_letters.summary import Group


def dead_letters(
    *,
    replay: str | None = None,
    reason: str | None = None,
    samples: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 3,
    json: bool = False,
    flags: ApplicationFlags | None = None,
) -> None:
    """Group the messages that an application refused by reason, or send them again.

    Example: streamlin dead-letters --name fraud --replay payments --reason bad_label

    Parameters
    ----------
    replay
        Send them to this input topic, once the cause is mended. None is ever sent twice.
    reason
        Only those with this reason.
    samples
        How many to show of each reason.
    json
        Print the result as JSON.
    """
    settings = (flags or ApplicationFlags()).settings()
    if reason is not None and reason not in REASONS:
        raise SettingsError(f"--reason: {quoted(reason)} is not one of {', '.join(REASONS)}")
    from msgspec import to_builtins

    from streamlin.admin.dead_letters import replay as replaying
    from streamlin.admin.dead_letters.summary import summarize

    if replay is not None:
        with terminal.progress() as show:
            show(f"replaying to {replay}")
            outcome = replaying.replay(settings, replay, reason)
        return terminal.print_json(to_builtins(outcome)) if json else _show_outcome(outcome)
    with terminal.progress() as show:
        show(f"reading the dead letters of {settings.name}")
        groups = summarize(settings, reason, samples)
    if json:
        total = sum(group.count for group in groups)
        terminal.print_json({"total": total, "reasons": to_builtins(groups)})
    elif groups:
        _show_groups(groups)
    else:
        terminal.say(f"{settings.name} has no dead letters{f' for {reason}' if reason else ''}.")


def _show_groups(groups: list[Group]) -> None:
    rows = [(group.reason, group.count, group.replayed) for group in groups]
    terminal.print_table(["reason", "dead letters", "replayed"], rows)
    for group in groups:
        for sample in group.samples:
            source = f"{sample.source_topic}[{sample.source_partition}]"
            terminal.say()
            terminal.say(f"{group.reason}: {sample.detail}")
            terminal.say(f"  from {source} offset {sample.source_offset}, at {sample.time}")
            if sample.key is not None:
                terminal.say(f"  key: {sample.key}")
            terminal.say(f"  value: {sample.value}")
    if any(group.count > group.replayed for group in groups):
        terminal.say()
        terminal.say(
            "Once a cause is mended, add --replay TOPIC --reason REASON to send them again."
        )


def _show_outcome(outcome: Outcome) -> None:
    counts = ", ".join(f"{count:,} {reason}" for reason, count in outcome.by_reason.items())
    terminal.say(f"Sent to {outcome.topic}: {counts or 'nothing'}.")
    if outcome.already_replayed:
        terminal.say(f"Dealt with by an earlier replay: {outcome.already_replayed:,}.")
    if outcome.unusable:
        terminal.say(
            f"Left out: {outcome.unusable:,} that hold a corrupt batch, or only the start of a "
            "message that its topic no longer has."
        )
