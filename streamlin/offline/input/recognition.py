"""Names a file's format by how it begins, and refuses by name those that cannot be read."""

import re
from itertools import islice
from pathlib import PurePath
from typing import Literal

from streamlin.offline.input.file_error import FileError
from streamlin.offline.input.options import FileOptions

BinaryFormat = Literal["Parquet", "Arrow", "Avro", "Excel"]
TextFormat = Literal["JSON Lines", "prefixed JSON", "JSON", "ARFF", "LIBSVM", "CSV"]

#: So many bytes are enough to know a format by.
OPENING_BYTES = 2**12
_READ_INSTEAD = (
    "which streamlin does not read; save the data as CSV, JSON Lines, Parquet, Arrow, Avro, Excel, "
    "ARFF or LIBSVM"
)
# A signature of letters alone would also match a table whose first column has such a name.
_BINARY: dict[BinaryFormat, bytes] = {
    "Parquet": rb"PAR1[\x00-\x08\x15]",
    "Arrow": rb"ARROW1\0|\xff\xff\xff\xff",
    "Avro": rb"Obj\x01",
    "Excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
}
_FOREIGN = {
    "an ORC file": rb"ORC.{0,64}[\x00-\x08]",
    "a Feather file of version 1": rb"FEA1.{0,256}\0",
    "an encrypted Parquet file": rb"PARE.{0,4}\0",
    "an HDF5 file": rb"\x89HDF",
    "a NetCDF file": rb"CDF[\x01\x02\x05]",
    "a NumPy file": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (?:Jet|ACE)",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an R data file": rb"RD[XAB]\d\n|X\n\0\0",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0",
    "a Hadoop sequence file": rb"SEQ[\x04-\x06]",
    "a tar archive": rb".{257}ustar(?:\0|  \0)",
    "a 7z archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "compressed with Snappy": rb"\xff\x06\0\0sNaPpY|\x82SNAPPY",
    "compressed with compress (.Z)": rb"\x1f\x9d",
    "a PDF document": rb"%PDF-",
    "an RTF document": rb"\{\\rtf",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
}
_FOREIGN_TEXT = {
    "HTML": rb"(?i)<(?:!doctype html|(?:html|table|head|body|meta|div)(?: \w+=|>\s*<))",
    "XML": rb"<(?:\?xml|!--|!DOCTYPE|[\w:.-]+(?:\s+[\w:]+=\S+)*>\s*<\w)",
    "Vowpal Wabbit's text": rb"(?:[-+.\d]+ +){1,3}[^\s|]*\|[A-Za-z]\w* [^|\n]*\w:-?[\d.]",
    "fastText's labelled text": rb"__label__\S+ ",
    "LIBFFM's text": rb"[-+.\d]+(?: \d+:\d+:[-+.\de]+){2,} *[\r\n]",
    "Python's notation for values, not JSON": rb"\[?\s*\{\s*'[^'\n]*':",
    "an SQL script": rb"(?:--.*\n|/\*.*\n|\s)*+(?:CREATE TABLE|INSERT INTO|BEGIN TRANSACTION)\b",
    "YAML": rb"(?:%YAML|---\n(?:- )?\w+: |- \w+: .*\n  \w+: )",
    "a Git LFS pointer to a file that has not been fetched": rb"version \S+git-lfs",
}
_FOREIGN_SUFFIXES = {
    ".vw": "Vowpal Wabbit's text",
    ".xml": "XML",
    ".html": "HTML",
    ".yaml": "YAML",
    ".yml": "YAML",
    ".toml": "TOML",
    ".sql": "an SQL script",
    ".docx": "a Word document",
    ".doc": "a Word document",
    ".odt": "a text document",
    ".pptx": "a presentation",
}
# These have no signature, and are known by their names once they turn out to be binary.
_BINARY_SUFFIXES = {
    ".bson": "a BSON file",
    ".msgpack": "a MessagePack file",
    ".tfrecord": "a TFRecord file",
    ".dbf": "a dBASE file",
    ".pb": "a Protobuf file",
}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_PRELUDE = rb"(?:\s|\xef\xbb\xbf|//.*|```.*)*+"
_JSON_ON_LINES = re.compile(rb'%b\{[ \t]*["}]' % _JSON_PRELUDE)
_JSON_SPREAD = re.compile(rb"%b(?:\[\s*[\[\]{]|\{[ \t]*[\r\n])" % _JSON_PRELUDE)
_PREFIXED_JSON = re.compile(rb'\0.{4}\{\s*["}]', re.DOTALL)
_ARFF = re.compile(rb"(?:\s|%[^\r\n]*)*+@(?:relation|attribute)\s", re.IGNORECASE)
_LIBSVM_ROW = re.compile(rb"[-+.\d][-+.,\deE]*(?:[ \t]+\w+:[-+.\deE]+)*+")
_VOWPAL_ROW = re.compile(rb"(?:[-+.\d][-+.\d:,e]* +){1,3}(?:[^\s|]+ ?)?\|.*")
_SAMPLE_LINES = 20
_SAMPLE_BYTES = 2**21


def binary_format(name: str, inner_name: str, opening: bytes) -> BinaryFormat | None:
    """None for what may be text. `inner_name` is the file's name without its wrappers."""
    for what, signature in _FOREIGN.items():
        if re.match(signature, opening, re.DOTALL):
            raise _refusal(name, what)
    found = next((kind for kind, sign in _BINARY.items() if re.match(sign, opening)), None)
    if found == "Excel" and (document := _FOREIGN_SUFFIXES.get(_suffix(inner_name))):
        raise _refusal(name, document)
    return found


def text_format(name: str, inner_name: str, start: bytes, options: FileOptions) -> TextFormat:
    """`start` is the first of the text, in UTF-8."""
    suffix, opening = _suffix(inner_name), start.lstrip()[:OPENING_BYTES]
    if not opening:
        raise FileError(name, "it is empty")
    # A list on the first of a file's JSON lines is one bad message, and no array of them.
    if suffix in _JSON_SUFFIXES[1:] and re.match(rb"\[(?!\s*\{)", opening):
        return "JSON Lines"
    if _JSON_SPREAD.match(start):
        return "JSON"
    if _JSON_ON_LINES.match(start):
        return "JSON Lines"
    if _ARFF.match(start):
        return "ARFF"
    if _PREFIXED_JSON.match(start):
        return "prefixed JSON"
    _check_is_text(name, suffix, opening)
    lines = (start[:_SAMPLE_BYTES].rpartition(b"\n")[0] or start[:_SAMPLE_BYTES]).splitlines()
    filled = filter(None, (line.partition(b"#")[0].strip() for line in lines))
    rows = list(islice(filled, _SAMPLE_LINES))
    # Two columns, one of which holds times such as 10:30, would pass for LIBSVM.
    is_table = options.columns is not None or (options.no_header and b"\t" in opening)
    if not is_table and _are_libsvm(rows):
        return "LIBSVM"
    for what, signature in _FOREIGN_TEXT.items():
        if re.match(signature, opening):
            raise _refusal(name, what)
    if not (is_table or options.no_header) and rows and all(map(_VOWPAL_ROW.fullmatch, rows)):
        raise _refusal(name, _FOREIGN_SUFFIXES[".vw"])
    if suffix in _FOREIGN_SUFFIXES:
        raise _refusal(name, _FOREIGN_SUFFIXES[suffix])
    if suffix in _JSON_SUFFIXES:
        return "JSON" if opening.startswith(b"[") else "JSON Lines"
    return "CSV"


def can_be_named(start: bytes) -> bool:
    """Whether enough of a text has come, as a slow pipe may bring less than a line."""
    openings = _JSON_ON_LINES, _JSON_SPREAD, _PREFIXED_JSON
    if any(opening.match(start) for opening in openings) or len(start) > 2**20:
        return True
    filled = [line for line in start.splitlines()[:-1] if line.lstrip()[:1] not in b"%#"]
    return len(filled) > 1


def _check_is_text(name: str, suffix: str, opening: bytes) -> None:
    for order, zeros in (("le", opening[1::2]), ("be", opening[::2])):
        if zeros.count(0) > 0.9 * len(zeros) and opening.count(0) < 0.55 * len(opening):
            cause = f"this is UTF-16 without a byte-order mark; give --encoding utf-16-{order}"
            raise FileError(name, cause)
    controls = re.findall(rb"[\x02-\x08\x0e-\x1a]", opening)
    if len(set(controls)) > 3 or opening.startswith(b"\0"):
        raise _refusal(name, _BINARY_SUFFIXES.get(suffix, "a binary file of an unknown format"))


def _are_libsvm(rows: list[bytes]) -> bool:
    """The first row and most others must be, as a table's first is its header."""
    fitting = [row for row in rows if _LIBSVM_ROW.fullmatch(row)]
    return 2 * len(fitting) > len(rows) and fitting[0] == rows[0] and b":" in b"".join(fitting)


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def _refusal(name: str, what: str) -> FileError:
    return FileError(name, f"this is {what}, {_READ_INSTEAD}")
