import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from termino.cli import main
from termino.corpora import read_corpus

NOTE = {
    "id": "../ward 1",
    "text": "No lung\r\ncancer. Takes co-codamol.",
    "entities": [
        {"id": "T1", "start": 3, "end": 15, "type": "Condition", "concept": "D1|MESH:D2", "negated": True},
        {"id": "T2", "start": 3, "end": 7, "type": "Locus", "attributes": {"side": "not given"}},
        {"id": "T3", "start": 23, "end": 33, "type": "Drug"},
    ],
    "relations": [{"type": "has_location", "arg1": "T1", "arg2": "T2"}],
}


def run(*arguments):
    return CliRunner().invoke(main, ["corpus", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.jsonl").write_text(json.dumps(NOTE))
    return tmp_path / "gold.jsonl"


@pytest.mark.parametrize("name", ["brat", "out.jsonl"])
def test_brat_and_json_lines_keep_everything(gold, tmp_path, name):
    assert "Dropped" not in run("convert", gold, "-o", tmp_path / name).output
    [before], [after] = read_corpus(gold).documents, read_corpus(tmp_path / name).documents
    assert (after.text, after.entities, after.relations) == (before.text, before.entities, before.relations)
    assert {path.name for path in tmp_path.iterdir()} == {"gold.jsonl", name}


def test_pubtator_keeps_offsets_and_ids(gold, tmp_path):
    assert "Dropped 1 relation" in run("convert", gold, "-o", tmp_path / "out.pubtator").stderr
    [after] = read_corpus(tmp_path / "out.pubtator").documents
    assert after.text == "No lung  cancer. Takes co-codamol."
    assert [(each.start, each.end, each.concept) for each in after.entities] == [
        (3, 15, "D1|MESH:D2"),
        (3, 7, None),
        (23, 33, None),
    ]


def test_conll_keeps_outer_entities_whole(gold, tmp_path):
    assert "Dropped 1 overlapping entity" in run("convert", gold, "-o", tmp_path / "out", "--to", "conll").stderr
    [after] = read_corpus(tmp_path / "out").documents
    assert after.text == "No lung cancer .\nTakes co - codamol ."
    assert [entity.text for entity in after.entities] == ["lung cancer", "co - codamol"]


def test_stats(gold):
    figures = json.loads(run("stats", gold, "--json").stdout)
    assert figures["total"] == {"outer": 2, "inner": 1, "all": 3, "with_id": 1, "discontinuous": 0}
    assert (figures["words"], figures["concept_density"], figures["words_per_outer_entity"]) == (5, 0.6, 1.5)
    assert ["Locus", "0", "1", "1", "0", "0"] in [line.split() for line in run("stats", gold).stdout.splitlines()]


def test_check_fails_on_a_bad_offset(gold):
    assert run("check", gold).exit_code == 0
    gold.write_text("\n" + json.dumps(NOTE | {"text": "No lung  cancer."}))
    result = run("check", gold)
    assert result.exit_code == 1
    assert f"{gold}, line 2: entity Drug dropped: its offsets are outside" in result.stdout


def test_corrected_agreement_forgives_a_missing_argument(gold, tmp_path):
    entities = [NOTE["entities"][0], NOTE["entities"][2], {"id": "T9", "start": 0, "end": 2, "type": "Negation"}]
    shared = {"type": "takes", "arg1": "T1", "arg2": "T3"}
    gold.write_text(json.dumps(NOTE | {"relations": [*NOTE["relations"], shared]}))
    (tmp_path / "other.jsonl").write_text(json.dumps(NOTE | {"id": "x", "entities": entities, "relations": [shared]}))
    for pair in ((gold, tmp_path / "other.jsonl"), (tmp_path / "other.jsonl", gold)):
        scores = json.loads(run("agreement", *pair, "--json").stdout)["scores"]
        f1 = [scores[name]["overall"]["f1"] for name in ("exact", "relations", "relations_corrected")]
        assert f1 == pytest.approx([2 / 3, 2 / 3, 1])
    assert "Relations, corrected" in run("agreement", gold, tmp_path / "other.jsonl").stdout


def test_unannotated_documents_and_lookalike_labels_are_pointed_out(tmp_path):
    entities = [{"id": f"T{n}", "start": n, "end": n + 1, "type": label} for n, label in enumerate(["Sign", "sign"])]
    rows = [{"id": "1", "text": "ab", "entities": entities}, {"id": "2", "text": "cd", "entities": []}]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))
    messages = CliRunner().invoke(main, ["corpus", "check", str(tmp_path / "gold.jsonl")]).stderr
    assert "1 of 2 documents have no entities" in messages
    assert "'sign' is kept apart from 'Sign'" in messages


def test_an_unreadable_subdirectory_is_reported_and_the_rest_is_read(gold, monkeypatch):
    (gold.parent / "lost+found").mkdir()
    list_directory = Path.iterdir

    def deny_subdirectory(path):
        if path.name == "lost+found":
            raise PermissionError
        return list_directory(path)

    monkeypatch.setattr(Path, "iterdir", deny_subdirectory)
    result = run("check", gold.parent)
    assert (result.exit_code, "Documents: 1." in result.stdout) == (0, True)
    assert "a directory that cannot be read" in result.stderr
