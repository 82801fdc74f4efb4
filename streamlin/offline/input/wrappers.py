"""Takes off the compression or the zip archive around a data file."""

import io
import re
import shutil
import tempfile
import zipfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any

from streamlin.errors import quoted
from streamlin.offline.input.file_error import FileError, reading

MOST_WRAPPERS = 4
_COMPRESSIONS = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d(?:1AY|\x17rE)",
    "xz": rb"\xfd7zXZ",
    "zstd": rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
    "lz4": rb"\x04\x22\x4d\x18",
}
_MODULES = {
    "gzip": "gzip",
    "bzip2": "bz2",
    "xz": "lzma",
    "zstd": "compression.zstd",
    "lz4": "lz4.frame",
}
_WRAPPER_SUFFIX = re.compile(r"\.(?:gz|gzip|bz2|xz|zst|zstd|lz4)$", re.IGNORECASE)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# Workbooks and other documents are zip archives too, and have one of these in them.
_OF_DOCUMENTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_NO_DATA = re.compile(
    r"(?:.*/)?(?:__MACOSX/.*|\.[^/]*|(?:readme|licen[cs]e|index)(?:\.txt)?|[^/]*\.(?:md|names|pdf))",
    re.IGNORECASE,
)


class Unwrapped:
    """The bytes inside all wrappers. `inner_name` is what a file of those would be called."""

    def __init__(
        self, name: str, file: io.BufferedReader, member: str | None, closing: ExitStack
    ) -> None:
        self.name = self.inner_name = name
        self.file = file
        self._member = member
        self._closing = closing
        for _ in range(MOST_WRAPPERS + 1):
            if not (self._decompress() or self._unzip()):
                return
        raise FileError(name, f"it is packed more than {MOST_WRAPPERS} times over")

    def seekable(self) -> io.BufferedReader:
        """For formats that are read from the end. A stream is first copied to a temporary file."""
        if not self.file.seekable():
            try:
                copy = self._closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                shutil.copyfileobj(self.file, copy)
                copy.seek(0)
            except OSError as error:
                cause = f"it cannot be unpacked into {tempfile.gettempdir()}: {error.strerror}"
                raise FileError(self.name, f"{cause}; TMPDIR names another folder") from None
            self.file = io.BufferedReader(copy.raw)
        self.file.seek(0)
        return self.file

    def _decompress(self) -> bool:
        opening = self.file.peek(10)
        for kind, signature in _COMPRESSIONS.items():
            if re.match(signature, opening):
                stream = import_module(_MODULES[kind]).open(self.file)
                self._enter(stream, kind, _WRAPPER_SUFFIX.sub("", self.inner_name))
                return True
        return False

    def _unzip(self) -> bool:
        if not self.file.peek(4).startswith(_ZIP):
            return False
        with reading(self.name, "zip"):
            archive = zipfile.ZipFile(self.seekable())
            if _OF_DOCUMENTS.intersection(archive.namelist()):
                # calamine checks no checksum, and would take damage for other cells.
                if damaged := archive.testzip():
                    raise zipfile.BadZipFile(f"bad checksum in {damaged}")
                self.file.seek(0)
                return False
            member = self._choose([each for each in archive.infolist() if not each.is_dir()])
            try:
                stream = archive.open(member)
            except RuntimeError as error:
                cause = "it is encrypted" if member.flag_bits & 1 else str(error).lower()
                raise FileError(self.name, f"unpack this zip archive first: {cause}") from None
        self._enter(stream, "zip", member.filename)
        return True

    def _choose(self, members: list[zipfile.ZipInfo]) -> zipfile.ZipInfo:
        wanted, self._member = self._member, None
        if not members:
            raise FileError(self.name, "the zip archive is empty")
        data = [each for each in members if not _NO_DATA.fullmatch(each.filename)] or members
        chosen = data
        if wanted is not None:
            chosen = [each for each in members if each.filename == wanted] or [
                each for each in members if PurePosixPath(each.filename).name == wanted
            ]
        # NumPy's archives have a file for each array, and any of them gets the right refusal.
        if len(chosen) == 1 or (chosen and all(each.filename.endswith(".npy") for each in chosen)):
            return chosen[0]
        names = quoted(", ".join(each.filename for each in data[:100]), 200)
        raise FileError(self.name, f"the zip archive holds {names}; name one with --member")

    def _enter(self, stream: Any, kind: str, inner_name: str) -> None:
        self._closing.callback(stream.close)
        self.file = io.BufferedReader(_Unpacking(self.name, kind, stream))
        self.inner_name = inner_name


class _Unpacking(io.RawIOBase):
    """Blames a failure on the wrapper, whichever library is reading what is inside it."""

    def __init__(self, name: str, kind: str, stream: Any) -> None:
        self._name, self._kind, self._stream = name, kind, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reading(self._name, self._kind):
            return int(self._stream.readinto(buffer))
