"""JSON Lines on standard input is streamed, and any other pipe is bounded."""

import io
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import termino
from termino.errors import InputError

NOTE = {"id": "1", "text": "Ménière’s disease, with gout."}


class EndlessStream(io.RawIOBase):
    def __init__(self, first_line, line):
        self.pending, self.line, self.byte_count = first_line, line, 0

    def read(self, size):
        block, self.pending = self.pending[:size], self.pending[size:] or self.line * 500
        self.byte_count += len(block)
        return block


@pytest.fixture
def set_stdin(monkeypatch):
    def set_stream(stream):
        monkeypatch.setattr(sys, "stdin", type("Stdin", (), {"buffer": stream}))
        return stream

    return set_stream


@pytest.mark.parametrize("options", ["", "--input-format jsonl", "--jobs 2"])
def test_each_result_arrives_while_the_pipe_is_open(start_process, options):
    with start_process(f"annotate - {options}", stdin=subprocess.PIPE) as process:
        for index in range(3):
            print(json.dumps({"id": index, "text": "Cough."}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == str(index)
        assert process.communicate() == ("", "")
    assert process.returncode == 0


def test_an_error_ends_the_run_while_the_pipe_is_open(start_process):
    with start_process("annotate - --lexicon missing.db", stdin=subprocess.PIPE) as process:
        print(json.dumps(NOTE), file=process.stdin, flush=True)
        assert process.wait() == 1
        assert process.stderr.read().startswith("Error: missing.db: no such lexicon")


def test_endless_json_lines_are_read_lazily(set_stdin, monkeypatch):
    monkeypatch.delattr(tempfile, "SpooledTemporaryFile")
    line = f"{json.dumps(NOTE, ensure_ascii=False)}\r\n".encode()
    stream = set_stdin(EndlessStream(b"\xef\xbb\xbf" + line, line))
    assert [note.text for note in itertools.islice(termino.read_notes("-"), 1000)] == [NOTE["text"]] * 1000
    assert stream.byte_count < 200_000


@pytest.mark.parametrize(
    ("first_line", "input_format", "limit"),
    [
        (b"Cough.\n", None, "40,000,000"),
        (b"\n", "text", "40,000,000"),
        (b"[\n", None, "50,000"),
        (b"id,text\n", "csv", "50,000"),
    ],
)
def test_any_other_endless_pipe_is_rejected(set_stdin, monkeypatch, first_line, input_format, limit):
    for module in ("termino.io.pipes", "termino.inputs.pipe_limits"):
        monkeypatch.setattr(f"{module}.MAX_PIPE_BYTES", 50_000)
    set_stdin(EndlessStream(first_line, b"1,Cough.\n"))
    with pytest.raises(InputError, match=f"past the limit of {limit} bytes"):
        list(termino.read_notes("-", input_format=input_format))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(NOTE, ensure_ascii=False).encode(),
        json.dumps(NOTE, ensure_ascii=False).encode("utf-16"),
        json.dumps(NOTE, ensure_ascii=False).encode("cp1252"),
        f"\n\n{json.dumps(NOTE)}\n".encode(),
        json.dumps(NOTE, indent=2).encode(),
        json.dumps(NOTE, separators=(",\n", ":")).encode(),
        json.dumps([NOTE]).encode(),
    ],
)
def test_json_in_any_layout_gives_the_same_note(set_stdin, content):
    set_stdin(io.BytesIO(content))
    assert [(note.id, note.text) for note in termino.read_notes("-")] == [tuple(NOTE.values())]


def test_a_bad_line_in_a_stream_is_skipped(run_command):
    result = run_command("annotate - -o out.jsonl", stdin=f"{json.dumps(NOTE)}\nnot json\n{json.dumps(NOTE)}\n")
    assert (result.exit_code, "line 2" in result.stderr) == (3, True)
    assert Path("out.jsonl").read_bytes().count(b"\n") == 2
