"""The term database, and the compiled data that follows it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import termino
from build_lexicon import builtin
from build_lexicon.writer import write_lexicon
from termino.errors import InputError
from termino.lexicon import cache, store
from termino.lexicon.database import FORMAT_VERSION
from termino.pipeline import lexicon as lexicon_module
from termino.schema import Schema


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMINO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def path(tiny, tmp_path, cache_folder):
    (tmp_path / "my lexicons #1?").mkdir()
    return shutil.copy(tiny.path, tmp_path / "my lexicons #1?" / "tiny.db")


@pytest.fixture
def compiles(monkeypatch):
    calls, real = [], store.compile_terms
    monkeypatch.setattr(store, "compile_terms", lambda *rows: calls.append(1) or real(*rows))
    return calls


def found(path, text="heart attack or flu"):
    return list(termino.Matcher(termino.Lexicon(path)).match([text]).concept)


def edit(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_any_sqlite_tool_reads_it(path):
    with closing(sqlite3.connect(path)) as connection:
        query = """SELECT text, case_sensitive, concepts.name, type, sources.name, version FROM strings
                   JOIN concepts ON concepts.id = concept JOIN sources ON sources.id = strings.source
                   WHERE concept = 'MS'"""
        assert connection.execute(query).fetchall() == [
            ("Multiple sclerosis", 0, "Multiple sclerosis", "Condition", "Tiny", "2026"),
            ("MS", 1, "Multiple sclerosis", "Condition", "Tiny", "2026"),
        ]
        assert connection.execute("SELECT code FROM codes WHERE concept = 'ASA'").fetchall() == [("1191",)]
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


def test_missing_compiled_data_is_made_once(path, compiles):
    assert found(path) == found(path) == ["MI"]
    assert len(compiles) == 1
    path.with_name("tiny.db.compiled").unlink()
    assert found(path) == ["MI"]
    assert len(compiles) == 2


def test_a_copied_folder_is_not_compiled_again(path, tmp_path, compiles):
    found(path)
    assert found(shutil.copytree(path.parent, tmp_path / "copy") / "tiny.db") == ["MI"]
    assert len(compiles) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"MI\t", b"XX\t"),
        lambda data: data + b"\n",
        lambda data: bytes(len(data)),
    ],
)
def test_damaged_compiled_data_is_remade(path, damage):
    found(path)
    compiled = path.with_name("tiny.db.compiled")
    compiled.write_bytes(damage(compiled.read_bytes()))
    assert found(path) == ["MI"]


def test_data_from_another_compiler_is_remade(path, compiles, monkeypatch):
    found(path)
    monkeypatch.setattr(cache, "compiler_fingerprint", lambda: "another")
    assert found(path) == ["MI"]
    assert len(compiles) == 2


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("INSERT INTO strings (concept, text) VALUES ('URI', 'flu')", ["MI", "URI"]),
        ("UPDATE strings SET concept = 'CP' WHERE text = 'heart attack'", ["CP"]),
        ("DELETE FROM concepts WHERE id = 'RESP'", ["MI"]),
        ("DELETE FROM concepts WHERE id = 'RESP'; VACUUM", ["MI"]),
        ("DELETE FROM concepts WHERE id = 'MI'", []),
        (
            "INSERT INTO concepts (id) VALUES ('F'); INSERT INTO strings (concept, text) VALUES ('F', 'flu')",
            ["MI", "F"],
        ),
        ("INSERT INTO strings (concept, text) VALUES ('URI', NULL), ('URI', ' '), ('NONE', 'flu')", ["MI"]),
        ("INSERT INTO strings VALUES ('URI', CAST('flu' AS BLOB), '', '', '', '')", ["MI", "URI"]),
        ("UPDATE concepts SET type = 'a' || char(9) || 'b', name = char(9) WHERE id = 'MI'", ["MI"]),
    ],
)
def test_an_edit_with_a_sqlite_tool_takes_effect(path, script, expected):
    found(path)
    before = path.stat()
    edit(path, script)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    hits = termino.Matcher(termino.Lexicon(path)).match(["heart attack or flu"])
    assert list(hits.concept) == [candidates[0] for candidates in hits.candidates] == expected


def test_an_edit_in_a_tool_that_is_still_open_takes_effect(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        assert found(path) == ["MI"]
        connection.execute("INSERT INTO strings (concept, text) VALUES ('URI', 'flu')")
        assert found(path) == ["MI", "URI"]


def test_a_rebuild_takes_effect_and_leaves_an_open_lexicon_working(path, tiny_records):
    matcher = termino.Matcher(termino.Lexicon(path))
    write_lexicon([tiny_records["PNA"]], path, Schema.load())
    assert found(path, "heart attack, pneumonia") == ["PNA"]
    assert list(matcher.match(["heart attack, pneumonia"]).concept) == ["MI", "PNA"]


def test_a_failed_build_leaves_the_previous_lexicon(path, tiny_records):
    def failing():
        yield tiny_records["PNA"]
        raise InputError("release.zip", "cut short")

    with pytest.raises(InputError):
        write_lexicon(failing(), path, Schema.load())
    assert [each.name for each in path.parent.iterdir()] == ["tiny.db"]
    assert found(path) == ["MI"]


def test_the_draft_of_a_killed_compile_is_cleared_away(path):
    draft = path.with_name(".tiny.db.compiled.0a1b2c3d.partial")
    draft.touch()
    found(path)
    assert not draft.exists()


def test_processes_that_start_together_compile_once(path):
    script = """
import sys, time, termino
from termino.lexicon import store
real = store.compile_terms
store.compile_terms = lambda *rows: print("compiled") or time.sleep(0.2) or real(*rows)
lexicon = termino.Lexicon(sys.argv[1])
print(flush=True), input()
print(*termino.Matcher(lexicon).match(["heart attack"]).concept)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script, path], **pipes) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert sorted(process.communicate()[0].split() for process in processes) == [["MI"], ["compiled", "MI"]]


def test_a_read_only_folder_is_compiled_into_the_cache(path, cache_folder, compiles, monkeypatch):
    # The superuser can write anywhere, so the answer is faked.
    monkeypatch.setattr(os, "access", lambda folder, mode, **_: folder != path.parent)
    assert found(path) == found(path) == ["MI"]
    assert len(compiles) == len(list(cache_folder.glob("*tiny.db.compiled"))) == 1
    assert list(path.parent.iterdir()) == [path]
    edit(path, "INSERT INTO strings (concept, text) VALUES ('URI', 'flu')")
    assert found(path) == ["MI", "URI"]


def test_compiled_data_that_cannot_be_replaced_goes_to_the_cache(path, cache_folder):
    path.with_name("tiny.db.compiled").mkdir()
    assert found(path) == ["MI"]
    assert len(list(cache_folder.glob("*tiny.db.compiled"))) == 1


def test_a_newer_format_is_refused(path):
    edit(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(InputError, match=r"tiny\.db: lexicon format \d+ is from a newer termino.*upgrade"):
        termino.Lexicon(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "no such lexicon"),
        (lambda path: path.write_text("id,term,type\n" * 50), "not a termino lexicon"),
        (lambda path: path.write_bytes(b""), "not a termino lexicon"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: edit(path, "DROP TABLE strings"), "damaged"),
        (lambda path: edit(path, "DELETE FROM meta"), "damaged"),
    ],
)
def test_what_is_no_lexicon_is_refused_and_left_alone(path, spoil, cause):
    spoil(path)
    before = path.exists() and path.read_bytes()
    with pytest.raises(InputError, match=rf"tiny\.db: .*{cause}"):
        found(path)
    assert (path.exists() and path.read_bytes()) == before


@pytest.fixture
def builds(cache_folder, monkeypatch, tiny_records):
    calls = []
    monkeypatch.setattr(builtin, "read_builtin", lambda: calls.append(1) or tiny_records.values())
    return calls


@pytest.mark.parametrize("damage", [lambda data: data[:9000], lambda data: data.replace(b"attack", b"attach")])
def test_a_damaged_built_in_database_is_rebuilt(builds, damage):
    assert found(None) == found(None) == ["MI"]
    path = termino.Lexicon().path
    path.write_bytes(damage(path.read_bytes()))
    assert found(None) == ["MI"]
    assert len(builds) == 2


def test_superseded_built_in_databases_are_removed(builds, cache_folder, monkeypatch):
    for version in "1234":
        monkeypatch.setattr(lexicon_module, "VERSION", version)
        found(None)
    assert {path.name.split("-")[2] for path in cache_folder.iterdir()} == {"3", "4"}


def test_superseded_data_in_the_cache_is_removed(tmp_path, cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "_VERSIONS_KEPT", 2)
    for size in range(4):
        (tmp_path / "words.txt").write_text("x" * size)
        arrays = cache.compiled([tmp_path / "words.txt"], lambda size=size: {"a": np.arange(size)}, beside=False)
        assert arrays["a"].tolist() == list(range(size))
    assert len(list(cache_folder.glob("*.compiled"))) == 2
