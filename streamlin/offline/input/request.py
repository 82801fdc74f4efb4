"""What a reader is told, beside the file's content."""

from dataclasses import dataclass

from streamlin.offline.input.file_error import locate
from streamlin.offline.input.message_batch import Warn
from streamlin.offline.input.options import FileOptions
from streamlin.settings import LearningSettings


@dataclass(frozen=True)
class Request:
    """One pass over the file called `name`."""

    name: str
    options: FileOptions
    settings: LearningSettings
    needs_label: bool
    warn: Warn

    def remark(self, text: str, line: int | None = None) -> None:
        self.warn(locate(self.name, line, text))
