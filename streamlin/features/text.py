# mypyc: compiled
"""Text to words."""

from typing import Final, final

from librt.strings import BytesWriter, read_u64_be
from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from streamlin.features.codes import LONGEST_PACKED
from streamlin.features.index import Index
from streamlin.features.lookups import Lookups

# What a character does.
_JOINS: Final = 0
_SEPARATES: Final = 1
_STANDS_ALONE: Final = 2

_WINDOW: Final = 4096  # characters, which bounds the memory that a long text takes
_PADDING: Final = bytes(LONGEST_PACKED)
_HIGH_BITS: Final[u64] = 0x8080808080808080
# In a text's letters, a separator is 0, and these stand for all beyond ASCII.
_FOREIGN: Final = 0x80
_ALONE: Final = 0x81


@final
class Words:
    """Lower-cased runs of letters and digits. An emoji or a Chinese character is a word too.

    Most are short and known, so they are packed into codes as they are found, and never made.
    """

    def __init__(self, index: Index) -> None:
        self.text = ""
        self.letters = b""
        self.searched: i64 = 0
        self.start: i64 = 0  # of the next word
        # Of the words that `advance` found last.
        self.count: i64 = 0
        self.spans = vec[i64]()  # start << 32 | end
        self.lookups = Lookups(index)

    def begin(self, text: str) -> None:
        # Compiled, `lower` never gives the sigma that ends a word; so it must not uncompiled.
        text = (text if text.isascii() else text.replace("Σ", "σ")).lower()
        narrow = text.encode() if text.isascii() else _narrowed(text)
        if not text.isascii() and _ALONE in narrow:
            text = "".join([f" {c} " if _role(ord(c)) == _STANDS_ALONE else c for c in text])
            narrow = _narrowed(text)
        self.text, self.letters = text, (narrow + _PADDING).translate(_LETTERS)
        self.searched = self.start = 0

    def advance(self, owner: u64) -> bool:
        """False at the end. `lookups.entries` has the slot of each word that is short and known."""
        stop = min(self.searched + _WINDOW, i64(len(self.text)) + 1)
        if stop == self.searched:
            return False
        separators = self._find_separators(stop)
        self.lookups.make_room(separators)
        letters, spans = self.letters, self.spans
        codes, owners = self.lookups.codes, self.lookups.owners
        count: i64 = 0
        start = self.start
        for n in range(separators):
            end = spans[n]
            size = end - start
            code = read_u64_be(letters, start) >> u64(64 - 8 * size & 63)
            # No word is stored under the code 0.
            code *= u64(size <= LONGEST_PACKED) & u64(code & _HIGH_BITS == 0)
            spans[count], codes[count], owners[count] = start << 32 | end, code, owner
            count += i64(size > 0)
            start = end + 1
        self.start, self.count = start, count
        self.lookups.find(count)
        return True

    def word(self, n: i64) -> str:
        span = self.spans[n]
        return self.text[span >> 32 : span & 0xFFFFFFFF]

    def _find_separators(self, stop: i64) -> i64:
        """Puts their places in `spans`. A branch would be mispredicted at every word's end."""
        if len(self.spans) < stop - self.searched:
            self.spans = vec[i64]([0] * (2 * (stop - self.searched)))
        letters, spans = self.letters, self.spans
        count: i64 = 0
        for position in range(self.searched, stop):
            spans[count] = position
            count += i64(letters[position] == 0)
        self.searched = stop
        return count


def _narrowed(text: str) -> bytes:
    """A byte for each character."""
    narrow = BytesWriter()
    for position in range(i64(len(text))):
        point: i64 = ord(text[position])
        if point > 127:
            role = _role(point)
            point = _FOREIGN * i64(role == _JOINS) + _ALONE * i64(role == _STANDS_ALONE)
        narrow.append(u8(point))
    return narrow.getvalue()


def _role(code: i64) -> i64:
    if code < 0xC0:
        alphanumeric = ord("a") <= code <= ord("z") or ord("0") <= code <= ord("9")
        return _JOINS if alphanumeric else _SEPARATES
    if (
        0x2000 <= code <= 0x206F  # general punctuation
        or 0x3000 <= code <= 0x303F  # Chinese and Japanese punctuation
        or 0xFE00 <= code <= 0xFE0F  # emoji styles
        or 0xFF01 <= code <= 0xFF0F  # full-width punctuation
        or 0xFF1A <= code <= 0xFF20
    ):
        return _SEPARATES
    if (
        0x20A0 <= code <= 0x20CF  # currencies
        or 0x2190 <= code <= 0x2BFF  # arrows and symbols
        or 0x3400 <= code <= 0x9FFF  # Chinese characters, which are written without spaces
        or 0x1F000 <= code <= 0x1FAFF  # emoji
    ):
        return _STANDS_ALONE
    # Not isalnum, which would break Indic and Thai words at their vowel signs.
    return _JOINS


_LETTERS: Final = bytes(
    [byte * (_role(byte) == _JOINS) for byte in range(128)] + list(range(128, 256))
)
