"""What users stored with a release opens in every later one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import termino
from termino import model


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "stored", tmp_path / "stored")


def test_lexicon_format_1(stored):
    lexicon = termino.Lexicon(stored / "lexicon-1.db")
    assert list(termino.Matcher(lexicon).match("Heart attacks, MI, mi and aspirin").concept) == ["007", "007", "D1"]
    concept = lexicon.show("007")
    assert (concept.name, concept.type, concept.codes) == ("heart attack", "Condition", {"ICD10": ["I21.9"]})
    assert lexicon.descendants("heart disease") == {"007": "heart attack"}


@pytest.mark.parametrize("name", ["model-1.model", "model-2.model"])
def test_model_formats(stored, name):
    pipeline = termino.Pipeline(stored / "lexicon-1.db", stored / name)
    document = pipeline(
        "She takes aspirin for heart attack. All is well. All is well. He takes warfarin for thrombosis."
    )
    texts = {entity.id: entity.text for entity in document.entities}
    assert [(entity.text, entity.type, entity.concept) for entity in document.entities] == [
        ("aspirin", "Drug", "D1"),
        ("heart attack", "Problem", "007"),
        ("warfarin", "Drug", None),
        ("thrombosis", "Problem", None),
    ]
    assert [(relation.type, texts[relation.arg1], texts[relation.arg2]) for relation in document.relations] == [
        ("treats", "aspirin", "heart attack"),
        ("treats", "warfarin", "thrombosis"),
    ]


def test_model_format_2_keeps_its_network(stored):
    document = termino.Pipeline(stored / "lexicon-1.db", stored / "model-2.model")("Insulin, then bronchitis.")
    assert [(each.text, each.type, each.score) for each in document.entities] == [
        ("Insulin", "Drug", 0.584),
        ("bronchitis", "Problem", 0.996),
    ]


def test_results_format_1(stored, builtin):
    with pytest.warns(UserWarning, match="the results are from the lexicon built-in@"):
        (answer,) = termino.Results(stored / "results-1.db").reasons("morphine")
    assert (answer.note_id, answer.mention.text, answer.related.text) == ("n1", "Morphine", "pain")


@pytest.mark.parametrize(("name", "reader"), [("lexicon-1.db", termino.Lexicon), ("results-1.db", termino.Results)])
def test_a_newer_database_is_refused_by_name(stored, name, reader):
    with closing(sqlite3.connect(stored / name)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(termino.TerminoError, match=f"{name}.*newer"):
        reader(stored / name)


def test_a_newer_model_is_refused_by_name(stored, monkeypatch):
    with monkeypatch.context() as patch:
        loaded = model.Model.load(stored / "model-1.model")
        patch.setattr(model, "FORMAT_VERSION", 99)
        loaded.save(stored / "later.model")
    with pytest.raises(termino.TerminoError, match=r"later\.model: model format 99 is from a newer termino"):
        termino.Pipeline(stored / "lexicon-1.db", stored / "later.model")
