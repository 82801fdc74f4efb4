import gzip
import os
import sys

import pytest

from streamlin.errors import UserError
from streamlin.offline.input.data_file import DataFile
from streamlin.offline.input.options import FileOptions
from streamlin.settings import LearningSettings

LINES = [b'{"x": {"a": 1.50},  "y": true}', b"not json \xff", b' {"id":7,"y":"NA"} ']


def blocks_of(path):
    return DataFile(str(path), FileOptions(), LearningSettings(), pytest.fail).blocks()


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lines_pass_untouched_with_their_numbers(write, small_chunks, pack, end, size):
    small_chunks(size)
    content = b"\xef\xbb\xbf" + end.join([LINES[0], b"", b" \t", *LINES[1:]])
    records = [r for block in blocks_of(write(pack(content), "data")) for r in block.records()]
    assert [(r.offset, r.value) for r in records] == list(zip((1, 4, 5), LINES, strict=True))


@pytest.mark.parametrize("size", [1, 1000])
def test_a_registrys_prefix_stays_whole_whatever_its_id(write, small_chunks, size):
    small_chunks(size)
    values = [b"\0" + id.to_bytes(4) + LINES[0] for id in (10, 1, 13, 0x0D0A, 200)]
    blocks = blocks_of(write(b"\n".join(values), "data"))
    assert [value for block in blocks for value in block.values] == values


def test_a_list_on_the_first_line_is_one_more_line(write):
    [block] = blocks_of(write(b"[1, 2]\n" + LINES[0] + b"\n", "data.jsonl"))
    assert block.values == [b"[1, 2]", LINES[0]]


def test_an_endless_line_is_refused(write, small_chunks, monkeypatch):
    small_chunks(100)
    monkeypatch.setattr("streamlin.offline.input.text.LONGEST_LINE", 1000)
    with pytest.raises(UserError, match="line 2: the line is over"):
        list(blocks_of(write(b"{}\n" + b"x" * 5000, "data.jsonl")))


def test_a_pipe_is_read_while_it_is_still_open(monkeypatch):
    outlet, inlet = os.pipe()
    with open(outlet) as stdin, open(inlet, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        writer.write(LINES[0] + b"\n" + LINES[2][:5])
        blocks = blocks_of("-")
        assert next(blocks).values == [LINES[0]]
        assert next(blocks).values == []
        writer.write(LINES[2][5:])
        writer.close()
        assert [value for block in blocks for value in block.values] == [LINES[2]]


def test_joined_files_may_each_have_a_byte_order_mark(write):
    content = b"\xef\xbb\xbf\r\n" + (b"\xef\xbb\xbf" + LINES[0] + b"\r\n\r\n") * 2
    values = [value for block in blocks_of(write(content, "data")) for value in block.values]
    assert values == [LINES[0]] * 2
