"""What is wrong with a file, said in one line that names the file and the place."""

from collections.abc import Iterator
from contextlib import contextmanager

from streamlin.errors import UserError, how_to_install, quoted


class FileError(UserError):
    def __init__(self, name: str, cause: str, line: int | None = None) -> None:
        super().__init__(locate(name, line, cause))


def locate(name: str, line: int | None, cause: str) -> str:
    return f"{name}: {cause}" if line is None else f"{name}, line {line}: {cause}"


@contextmanager
def reading(name: str, format_name: str) -> Iterator[None]:
    """Turns a library's failure into one line. Damaged data makes them raise almost anything."""
    try:
        yield
    except UserError:
        raise
    except ModuleNotFoundError as error:
        cause = f"reading {format_name} needs {error.name}: {how_to_install('files')}"
        raise FileError(name, cause) from None
    except Exception as error:
        cause = f"the {format_name} data is damaged or cut short: {quoted(str(error), 200)}"
        raise FileError(name, cause) from None
