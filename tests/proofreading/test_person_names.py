"""`lexicon learn` and `lexicon tune` leave out what is written like a person's name."""

import json
import re

import pytest
from click.testing import CliRunner

from termino.cli import main

NAME_MENTIONS = [
    ("Seen with Margaret Thornton today.", "Margaret Thornton"),
    ("Margaret Thornton has a cough.", "Margaret Thornton"),
    ("Thornton has a cough.", "Thornton"),
    ("Discussed with Okonkwo today.", "Okonkwo"),
    ("THORNTON, MARGARET\nHas a cough.", "THORNTON, MARGARET"),
    ("Patient: NKEM\nHas a cough.", "NKEM"),
    ("Seen with NKEM ADEBAYO today.", "NKEM ADEBAYO"),
    ("seen by dr okonkwo today", "okonkwo"),
    ("daughter oyelaran visited today", "oyelaran"),
    ("Discussed Adeyemi's test results.", "Adeyemi"),
    ("Seen by Dr. Rose-Baker today.", "Rose-Baker"),
    ("Seen with Siobhán O'Rourke today.", "Siobhán O'Rourke"),
    ("Seen with Anneke van der Berg today.", "Anneke van der Berg"),
    ("Seen with Margaret Thornton (MKT) today. MKT is well.", "Margaret Thornton"),
    ("Write to margaret.thornton@example.org today.", "margaret.thornton"),
]


@pytest.fixture
def run_on_notes(tmp_path):
    """Runs a `lexicon` command on three notes with this text, in which `phrase` is labelled."""

    def run(command, text, phrase, *options, entity_type="Condition"):
        start = text.index(phrase)
        entities = [{"id": "T1", "start": start, "end": start + len(phrase), "type": entity_type}]
        notes = [{"id": day, "text": f"{text} It is day {day}.", "entities": entities} for day in range(3)]
        (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
        mode = ["--mode", "rules", "--add-precision", "0.5"] if command == "tune" else []
        result = CliRunner().invoke(main, ["lexicon", command, str(tmp_path / "notes.jsonl"), *mode, *options])
        assert result.exit_code == 0, result.output
        return set(re.findall(r"\w+", result.stdout.lower()))

    return run


@pytest.mark.parametrize("command", ["learn", "tune"])
@pytest.mark.parametrize(("text", "name"), NAME_MENTIONS)
def test_a_name_in_many_notes_is_left_out(run_on_notes, command, text, name):
    name_words = set(re.findall(r"\w{4,}", name.lower()))
    assert run_on_notes(command, text, name) & name_words == set()
    assert run_on_notes(command, text, name, "--keep-names") & name_words


def test_the_initials_of_a_name_are_left_out(run_on_notes):
    assert "mkt" not in run_on_notes("learn", "Seen with Margaret Kay Thornton (MKT) today. MKT is well.", "MKT")


@pytest.mark.parametrize("command", ["learn", "tune"])
@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("She has collywobbles today.", "collywobbles"),
        ("Collywobbles again, as the collywobbles never left.", "Collywobbles"),
        ("She has Qwizzlewick syndrome today.", "Qwizzlewick syndrome"),
        ("She takes Zentrivax 5 mg daily.", "Zentrivax"),
        ("She has WRQC today.", "WRQC"),
    ],
)
def test_clinical_words_are_not_taken_for_names(run_on_notes, command, text, phrase):
    assert phrase.split()[0].lower() in run_on_notes(command, text, phrase)


def test_a_capitalised_word_labelled_as_a_drug_is_added(run_on_notes):
    assert "zentrivax" in run_on_notes("tune", "She takes Zentrivax daily.", "Zentrivax", entity_type="DrugOrDevice")


def test_a_surname_that_is_a_term_is_not_blocked(run_on_notes):
    arguments = "tune", "Mrs Crohn has gout.", "gout"
    assert ["crohn" in run_on_notes(*arguments, *options) for options in ([], ["--keep-names"])] == [False, True]
