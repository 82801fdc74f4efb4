"""Decides what each column of a table is for."""

from collections import Counter
from dataclasses import dataclass

from streamlin.errors import quoted
from streamlin.features.field_lists import unknown_fields
from streamlin.offline.input.file_error import FileError
from streamlin.offline.input.request import Request
from streamlin.offline.input.table.layout import is_numeral
from streamlin.offline.input.table.rows import Table
from streamlin.settings import LearningSettings

DEFAULTS = LearningSettings()
MOST_COLUMNS = 100_000
_NO_HEADER = "name the columns with --columns, or give --no-header to call them c1, c2 and so on"


@dataclass(frozen=True)
class Roles:
    """Positions of columns."""

    label: int | None
    id: int | None
    weight: int | None
    time: int | None
    features: dict[str, int]


def assign_roles(table: Table, request: Request) -> Roles:
    file, settings, line = request.name, request.settings, table.header_line
    if (width := len(table.names)) > MOST_COLUMNS:
        raise FileError(file, f"a table may have {MOST_COLUMNS:,} columns, not {width:,}")
    names = _spelled_as_in(settings, table.names)
    if settings.label not in names:
        missing = f"no column is called {quoted(settings.label)} (--label)"
        if line is not None and any(map(is_numeral, names)):
            cause = f"this looks like data, not a header, and {missing}; {_NO_HEADER}"
            raise FileError(file, cause, line)
        cause = f"{missing}, only {quoted(','.join(names), 200)}"
        if len(names) == 1 and not table.is_typed:
            raise FileError(file, f"{cause}; if that is several, give --delimiter", line)
        if request.needs_label or settings.label != DEFAULTS.label:
            headless = "" if line is None else f". If that is no header, {_NO_HEADER}"
            raise FileError(file, cause + headless, line)
        request.remark(f"{cause}, so the examples have no labels", line)
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise FileError(file, f"{count} columns are called {quoted(name)}; rename one", line)

    positions = {name: position for position, name in enumerate(names) if name}
    for flag, wanted in (("id", settings.id), ("weight", settings.weight), ("time", settings.time)):
        if wanted not in (*positions, None, DEFAULTS.id):
            raise FileError(file, f"no column is called {quoted(wanted)}; see --{flag}", line)
    parts = settings.label, settings.id, settings.weight, settings.time
    label, id, weight, time = (positions.pop(name or "", None) for name in parts)
    path = settings.features.path
    if path in parts:
        raise FileError(
            file,
            f"messages hold their features under {quoted(path)}; "
            "choose another name for that with --features",
        )
    nested = {
        n.removeprefix(f"{path}."): p for n, p in positions.items() if n.startswith(f"{path}.")
    }
    features = nested if nested and path != DEFAULTS.features.path else positions
    if not features and time is None and (label is None or id is None):
        advice = "" if table.is_typed else "; see --delimiter"
        raise FileError(file, f"no column is left for features{advice}", line)
    for remark in unknown_fields(settings.features, [*features, settings.time]):
        request.remark(remark)
    return Roles(label, id, weight, time, features)


def _spelled_as_in(settings: LearningSettings, names: list[str]) -> list[str]:
    """A column that the settings name in another letter case takes their spelling."""
    features = settings.features
    wanted = [
        *features.numeric, *features.categorical, *features.text, *features.hashed,
        *features.ignore, *(name for cross in features.cross for name in cross),
        settings.weight or "", settings.time or "", settings.id, settings.label,
    ]  # fmt: skip
    spelling = {name.casefold(): name for name in wanted if name not in names}
    inside = f"{features.path}."

    def respelled(name: str) -> str:
        if name.casefold() not in spelling and name.startswith(inside):
            return inside + spelling.get((rest := name.removeprefix(inside)).casefold(), rest)
        return spelling.get(name.casefold(), name)

    return list(map(respelled, names))
