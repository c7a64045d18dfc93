import json
import re

import pytest

import termino
from termino.lexicon.additions import AddedTerm, Additions

MARK = re.compile(r"\[(.+?)\|(\w+)\|(.*?)\]")
NOTES = [
    "A [coronary|Disease|D003327] last year. An ache to go home.",
    "[Chest infections|Disease|233604007] and [pneumonia|Disease|PNA]. The ache of parting.",
    "A [chest infection|Disease|233604007], a [chill|Disease|RIGOR] and [pain|Disease|PAIN]. Took [zolam|Chemical|Z].",
    "Had a [fit|Disease|FIT]. Now fit to fly, and fit to drive. Has [gout|Disease|]. Her lung is clear.",
    "Has [pneumonia|Disease|PNA] and [multiple sclerosis|Disease|MS]. Has [QRX|Disease|MS].",
]


@pytest.fixture
def corpus(tmp_path):
    with (tmp_path / "gold.jsonl").open("w") as stream:
        for number, text in enumerate(NOTES):
            entities = []
            while mark := MARK.search(text):
                span = {"start": mark.start(), "end": mark.start() + len(mark[1])}
                entities.append({"id": f"T{len(entities)}", **span, "type": mark[2], "concept": mark[3] or None})
                text = MARK.sub(r"\1", text, 1)
            print(json.dumps({"id": number, "text": text, "entities": entities}), file=stream)
    return tmp_path / "gold.jsonl"


@pytest.fixture
def tune(run, tiny, corpus):
    return lambda *arguments: run("lexicon", "tune", corpus, "--lexicon", tiny.path, "--mode", "exact", *arguments)


def test_missed_terms_are_added_and_misleading_ones_blocked(tune, tiny, tmp_path):
    result = tune("-o", tmp_path / "out.txt", "--add-count", 1)
    assert result.stderr == "Terms added: 4. Terms blocked: 1. Labels used: Disease as Condition.\n"
    assert Additions.read(tmp_path / "out.txt") == Additions(
        terms=[
            AddedTerm("chest infection", "PNA"),  # the corpus knows it by a code
            AddedTerm("chill", "RIGOR"),
            AddedTerm("coronary", "D003327", "Condition"),
            AddedTerm("gout", "LOCAL:gout", "Condition"),
        ],
        blocked=["ache"],
    )
    assert "ache  # right 0 of 2\n" in (tmp_path / "out.txt").read_text()
    tuned = termino.Lexicon(tiny.path, tmp_path / "out.txt")
    assert list(termino.Matcher(tuned).match("gout, aches, chest infection").concept) == ["LOCAL:gout", "PNA"]


def test_thresholds(tune):
    assert tune("--block-count", 3).stdout == "[terms]\nchest infection = PNA  # right 2 of 2\n"
    assert "fit = FIT | Condition  # right 1 of 3" in tune("--add-precision", 0.3, "--add-count", 1).stdout


def test_the_users_own_entries_are_kept_and_never_overruled(tune, tmp_path):
    (tmp_path / "own.txt").write_text("[terms]\nache = PAIN\n[blocked]\ngout\n[words]\nzolam")
    tune("--additions", tmp_path / "own.txt", "-o", tmp_path / "out.txt")
    out = Additions.read(tmp_path / "out.txt")
    assert (out.terms[0], len(out.terms), out.blocked) == (AddedTerm("ache", "PAIN"), 2, ["gout"])
    assert out.words == {"zolam": 1}


def test_an_existing_file_is_not_replaced_unasked(tune, tmp_path):
    (tmp_path / "own.txt").write_text("# mine")
    assert "--force" in tune("-o", tmp_path / "own.txt").stderr
    assert (tmp_path / "own.txt").read_text() == "# mine"
    assert tune("-o", tmp_path / "own.txt", "--force").exit_code == 0


def test_labels_that_cannot_be_used(tune):
    assert "no label Illness; the choices are Chemical, Disease" in tune("--types", "Illness").stderr
    assert "finds too little of the corpus's labels (Chemical)" in tune("--types", "Chemical").stderr
