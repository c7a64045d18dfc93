"""Input past a stated limit is refused by name, and input just inside one is read."""

import gzip
import io
import json
import zipfile

import pytest

import termino
from termino import limits
from termino.corpora import read_corpus
from termino.errors import InputError
from termino.schema import Schema


def notes(path):
    return list(termino.read_notes(path))


def build(path):
    return termino.build_lexicon([path], path.with_name("out.db"))


def zipped(name, content, times=1):
    for _ in range(times):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content)
        name, content = "inner.zip", packed.getvalue()
    return content


def nested_note(levels):
    return '{"text": "a", "more": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


def repeated_gzip(unit, megabytes):
    return gzip.compress(unit * (1_000_000 // len(unit))) * megabytes


OVERLAPPING = {"text": "a" * 300, "label": [[start, start + 150, "A"] for start in range(101)]}
PAST_A_LIMIT = {
    "json-lines": (notes, "a.jsonl", lambda: nested_note(101), "line 1: .*100 levels"),
    "json-list": (notes, "a.json", lambda: f"[\n{nested_note(50_000)}]", "line 2: .*100 levels"),
    "json-corpus": (read_corpus, "a.jsonl", lambda: nested_note(101), "line 1: .*100 levels"),
    "xml": (read_corpus, "a.xml", lambda: "<collection><document>" + "<a>" * 50_000, "line 1: .*100 levels"),
    "toml-list": (Schema.load, "a.toml", lambda: "a = " + "[" * 50_000, "100 levels"),
    "toml-key": (Schema.load, "a.toml", lambda: "a." * 500_000 + "a = 1", "100 levels"),
    "entities": (read_corpus, "a.jsonl", lambda: json.dumps(OVERLAPPING), "overlap here past the limit of 100"),
    "archives": (build, "a.zip", lambda: zipped("MRCONSO.RRF", "", 4), "nested past the limit of 3"),
    "note": (notes, "a.txt", lambda: "a" * 10_000_001, "limit of 10,000,000 characters"),
    "release-line": (build, "a.obo", lambda: "[Term]\n" + "a" * 12_000_000, "line 2: .*10,000,000 characters"),
    "gzip": (notes, "a.jsonl.gz", lambda: repeated_gzip(b"\n", 5000), "500 times its size"),
    "gzip-accents": (read_corpus, "a.txt.gz", lambda: repeated_gzip("é".encode(), 5000), "500 times its size"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_past_a_limit(tmp_path, case):
    read, name, make, message = PAST_A_LIMIT[case]
    content = make()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(("read", "name"), [(build, "a.zip"), (notes, "a.xlsx")])
def test_a_zip_that_expands_enormously(tmp_path, monkeypatch, read, name):
    monkeypatch.setattr(limits, "_UNCHECKED_BYTES", 1_000_000)
    (tmp_path / name).write_bytes(zipped("MRCONSO.RRF", "a" * 2_000_000))
    with pytest.raises(InputError, match="500 times its size"):
        read(tmp_path / name)


def test_a_line_is_refused_as_soon_as_it_is_too_long(tmp_path):
    stream = io.StringIO("four\n" + "a" * 100)
    with pytest.raises(InputError, match=r"line 2: .*limit of 5 characters"):
        list(limits.bounded_lines(tmp_path, stream, 5))
    assert stream.tell() == 11


def test_nesting_at_the_limit_is_read(tmp_path):
    (tmp_path / "a.jsonl").write_text(nested_note(100))
    expected = {"more": json.loads(nested_note(100))["more"]}
    assert notes(tmp_path / "a.jsonl")[0].metadata == expected
    assert read_corpus(tmp_path / "a.jsonl").documents[0].metadata == expected
