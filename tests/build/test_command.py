import sqlite3

import pytest
from click.testing import CliRunner

from build_lexicon import build as building
from build_lexicon.records import ConceptRecord, Source, Term
from termino.cli import main
from termino.errors import InputError, TerminoError

TABLE = "id,term,type\n1,gout,C\n"
OBO = '[Term]\nid: DOID:1\nname: Ague, NOS\nsynonym: "Chill" RELATED []\n'


def test_several_sources_and_the_closing_counts(write, tmp_path):
    folder = write({"own.csv": TABLE, "doid.obo": OBO})
    arguments = ["lexicon", "build", str(folder), "-o", str(tmp_path / "l.db")]
    result = CliRunner().invoke(main, [*arguments, "--licence-level", "0,9"])
    assert [" ".join(line.split()) for line in result.output.splitlines()] == [
        "Kept 2 concepts and 2 strings",
        "1 C",
        "1 Condition",
        "Strings dropped",
        "1 not an exact synonym",
        "Strings changed",
        "1 artefact removed",
    ]


def test_the_builtin_lexicon_comes_after_the_sources(build, write, monkeypatch):
    source = Source("open")
    records = [ConceptRecord(id_, "Gout", source, [Term("gout", source)], "Condition") for id_ in ("1", "MESH:1")]
    monkeypatch.setattr(building, "read_builtin", lambda: records)
    built = build(write({"own.csv": TABLE}), builtin=True)
    assert built.concepts == {"1": ("gout", "C"), "MESH:1": ("Gout", "Condition")}
    assert (built.strings("1"), built.found("gout")) == (["gout"], ["1"])


@pytest.mark.parametrize("fault", ["bad row", "no terms", "interrupt", "full disk"])
def test_a_failed_build_leaves_the_previous_lexicon(build, write, tmp_path, monkeypatch, fault):
    previous = build(write({"own.csv": TABLE}))
    before = sorted(tmp_path.iterdir())
    text = {"bad row": "2,ague,C\n3\n", "no terms": ""}.get(fault, "".join(f"{n},ague {n},C\n" for n in range(2000)))
    connect = sqlite3.connect

    def small_disk(*arguments):
        connection = connect(*arguments)
        connection.execute("PRAGMA max_page_count = 15")
        return connection

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises((TerminoError, KeyboardInterrupt)) as raised:
        if fault == "interrupt":
            patch.setattr(building.TermStore, "compile", interrupt)
        elif fault == "full disk":
            patch.setattr(sqlite3, "connect", small_disk)
        build(write({"own.csv": f"id,term,type\n{text}"}))
    assert fault != "full disk" or "lexicon.db: cannot be written: database or disk is full" in str(raised.value)
    assert (previous.found("gout"), sorted(tmp_path.iterdir())) == (["1"], before)


def test_a_file_in_a_source_directory_is_never_replaced(write):
    table = write({"own.csv": TABLE}) / "own.csv"
    with pytest.raises(InputError, match="an input is never replaced"):
        building.build_lexicon([table.parent], table, force=True)
    assert table.read_text() == TABLE


def test_missing_and_unknown_sources(build, write, tmp_path):
    with pytest.raises(InputError, match=r"absent\.zip: No such file"):
        build(tmp_path / "absent.zip")
    with pytest.raises(InputError, match="no terminology in it"):
        build(write({"readme.txt": "hello"}))
