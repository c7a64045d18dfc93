import csv
import io
import json
import shutil

import pytest

import termino

NOTES = [
    {"id": "a", "patient": "p1", "text": "Seen today 😀. She has lung cancer. Morphine was given for chest pain."},
    {"id": "b", "patient": "p1", "text": "History of pancoast tumor. Chest radiograph showed no pneumonia."},
    {"id": "c", "patient": "p2", "text": "No lung cancer. Her mother had lung cancer."},
    {"id": "d", "patient": "p3", "text": "Possible lung cancer. Radiograph showed pneumonia."},
    {"id": "=e", "patient": None, "text": "=1+1 cancer \x1b[2J here."},
]


@pytest.fixture(scope="module")
def database(annotated):
    return annotated("results.db", NOTES)


@pytest.fixture
def results(database):
    return termino.Results(database)


@pytest.mark.parametrize(
    ("concept", "flags", "expected"),
    [
        ("lung cancer", {}, ["a", "b"]),
        ("C3", {}, ["b"]),
        ("J18.9", {}, ["d"]),
        (["morphine", "pneumonia"], {}, ["a", "d"]),
        ("lung cancer", {"historical": False}, ["a"]),
        ("lung cancer", {"uncertain": None}, ["a", "b", "d"]),
        ("lung cancer", {"negated": True}, ["c"]),
        ("lung cancer", {"negated": True, "family": True}, []),
    ],
)
def test_notes_follow_the_hierarchy_and_the_flags(results, concept, flags, expected):
    assert list(results.notes(concept, **flags)) == expected


def test_a_mention_inside_another_of_its_kind_counts_once(results):
    assert [answer.mention.text for answer in results.mentions("cancer")] == ["lung cancer", "pancoast tumor", "cancer"]


def test_a_nested_mention_of_another_kind_counts(results):
    assert [answer.mention.text for answer in results.notes("lung")["a"]] == ["lung"]


def test_an_answer_has_its_sentence(results):
    assert [answer.sentence for answer in results.mentions("cancer", family=True)] == ["Her mother had lung cancer."]
    assert results.notes("cancer")["a"][0].sentence == "She has lung cancer."


def test_an_endless_sentence_is_cut(annotated):
    results = termino.Results(annotated("long.db", [{"id": "a", "text": "and so " * 200 + "pain" + " and so" * 200}]))
    (answer,) = results.mentions("pain")
    assert "so pain and" in answer.sentence
    assert len(answer.sentence) <= 606


def test_patients(results):
    with pytest.warns(UserWarning, match=r"have no patient are left out \(1\)"):
        patients = results.patients("cancer")
    assert {name: [answer.note_id for answer in found] for name, found in patients.items()} == {"p1": ["a", "b"]}


def test_why_a_drug_was_given(results):
    (answer,) = results.reasons("opioid")
    assert (answer.mention.text, answer.related.text) == ("Morphine", "chest pain")
    assert answer.sentence == "Morphine was given for chest pain."


def test_what_a_test_found_or_ruled_out(results):
    found = [(answer.note_id, answer.related.name, answer.related.flags) for answer in results.findings("radiograph")]
    assert found == [("b", "pneumonia", ("negated",)), ("d", "pneumonia", ())]


def test_the_command_groups_answers(command, database):
    result = command("ask", "patients", database, "lung", "cancer")
    assert result.stdout.splitlines() == [
        "p1",
        "  a | lung cancer | She has lung cancer.",
        "  b | pancoast tumor (historical) | History of pancoast tumor.",
    ]
    assert result.stderr == "Looking for any kind of lung cancer (C2).\nPatients: 1. Mentions: 2.\n"
    assert "a | Morphine -> chest pain | Morphine was" in command("ask", "why", database, "morphine").stdout


def test_the_command_counts(command, database):
    assert command("ask", "notes", database, "lung cancer", "--allow", "all", "--count").stdout == "4\n"
    assert command("ask", "notes", database, "C2", "--without", "historical", "--or", "C6", "--count").stdout == "2\n"
    assert command("ask", "found", database, "radiograph", "--count").stdout == "1\tpneumonia (negated)\n1\tpneumonia\n"


def test_json(command, database):
    row = json.loads(command("ask", "related", database, "C2", "--relation", "has_location", "--json").stdout)
    assert (row["note_id"], row["patient"], row["text"], row["related_concept"]) == ("a", "p1", "lung cancer", "L1")


def test_a_note_stays_text(command, database):
    last = list(csv.DictReader(io.StringIO(command("ask", "notes", database, "cancer", "--csv").stdout)))[-1]
    assert (last["note_id"], last["sentence"]) == ("'=e", "'=1+1 cancer ␛[2J here.")
    assert "␛[2J" in command("ask", "notes", database, "cancer").stdout


def test_faults_say_what_to_do(command, database, tree, annotated, tmp_path):
    exact = annotated("exact.db", [{"id": "a", "text": "pain"}], "--mode", "exact")
    cut = tmp_path / "cut.db"
    cut.write_bytes(database.read_bytes()[:20_000])
    for arguments, message in [
        (["notes", tmp_path / "none.db", "pain"], "no such results database"),
        (["notes", tree, "pain"], "not a results database"),
        (["notes", cut, "pain"], "it is damaged"),
        (["notes", database, "o'clock"], "no id, term or code"),
        (["notes", database, "pain", "--with", "family", "--without", "family"], "cannot be both"),
        (["patients", database, "pain", "--column", "mrn"], "give one of patient with --column"),
        (["patients", exact, "pain"], "no column of patients"),
        (["why", exact, "morphine"], "exact mode finds no relations"),
        (["related", database, "pain", "--relation", "causes"], "no relation causes; it has has_target"),
    ]:
        result = command("ask", *arguments)
        assert result.exit_code and message in result.stderr
    assert not (tmp_path / "none.db").exists()


def test_a_moved_or_different_lexicon(annotated, tree, tmp_path, make_lexicon):
    copy = shutil.copy(tree, tmp_path / "copy.db")
    database = annotated("results.db", NOTES, "--lexicon", copy)
    copy.unlink()
    with pytest.raises(termino.TerminoError, match="no longer at"):
        termino.Results(database).notes("cancer")
    assert list(termino.Results(database, tree).notes("C2")) == ["a", "b"]
    with pytest.warns(UserWarning, match="results are from the lexicon copy.db|no parent links"):
        assert list(termino.Results(database, make_lexicon(("C2", "lung cancer"))).notes("C2")) == ["a"]


def test_notes_that_share_an_id_are_counted_apart(annotated):
    database = annotated("repeats.db", [{"id": "1", "text": "Pneumonia."}, {"id": "1", "text": "Has pneumonia."}])
    assert list(termino.Results(database).notes("pneumonia")) == ["1", "1 (note 2)"]


def test_the_additions_of_the_run_are_used_again(annotated, tmp_path):
    (additions := tmp_path / "mine.txt").write_text("[terms]\nRockwood score = LOCAL:1 | Investigation\n")
    database = annotated("added.db", [{"id": "1", "text": "Rockwood score 5."}], "--additions", additions)
    assert list(termino.Results(database).notes("Rockwood score")) == ["1"]
    additions.unlink()
    with pytest.warns(UserWarning, match="--additions"):
        assert list(termino.Results(database).notes("LOCAL:1")) == ["1"]
