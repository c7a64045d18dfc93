import json

import pytest
from click.testing import CliRunner

from termino.cli import main

GOLD = """1|t|Gout and asthma.
1|a|Then zorbitis.
1\t0\t4\tGout\tDisease\tD1
1\t9\t15\tasthma\tDisease\tD9
1\t22\t30\tzorbitis\tDisease\t-1

2|t|More gout.
2|a|
2\t5\t9\tgout\tDisease\tD1
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "gold.txt").write_text(GOLD)
    return lambda *more: CliRunner().invoke(main, ["evaluate", *map(str, [tmp_path / "gold.txt", *more])])


@pytest.fixture(scope="module")
def exact(make_lexicon):
    return "--lexicon", make_lexicon(("MESH:D1", "gout"), ("MESH:D2", "asthma")).path, "--mode", "exact"


def test_scores_the_pipeline(run, exact):
    result = json.loads(run(*exact, "--rename", "Condition=Disease", "--json", "--errors").stdout)
    assert [result["scores"][name]["overall"]["recall"] for name in ("exact", "exact_id")] == [0.75, 0.5]
    assert [error["kind"] for error in result["errors"]] == ["wrong id", "missed"]


def test_the_table_quotes_no_note(run, exact):
    output = run(*exact, "--ignore-types").output
    assert output.splitlines()[2].split()[:4] == ["any", "100.0", "75.0", "85.7"]
    assert "zorbitis" not in output


def test_says_when_no_type_is_shared(run, exact):
    assert "No predicted type (Condition) is among those scored (Disease)" in run(*exact).stdout


def test_given_spans_are_not_scored(run, exact):
    assert list(json.loads(run(*exact, "--given-entities", "--json").stdout)["scores"]) == ["exact_id"]


def test_scores_a_file_of_predictions(run, tmp_path):
    path = tmp_path / "predicted.jsonl"
    note = {"id": "other", "text": "More gout.", "entities": [{"start": 5, "end": 9, "type": "Disease"}]}
    path.write_text(json.dumps(note))
    result = json.loads(run("--predictions", path, "--json").stdout)
    assert (result["scores"]["exact"]["overall"]["recall"], len(result["remarks"])) == (0.25, 1)
    assert "--mode has no effect" in run("--predictions", path, "--mode", "exact").stderr
    path.write_text(json.dumps(note | {"id": "2", "text": "More  gout."}))
    assert "document 2 has a different text" in run("--predictions", path).stderr
