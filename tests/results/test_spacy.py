import pickle
import subprocess
import sys

import pytest

import termino

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")

TEXT = "😀 No pneumonia.\r\nMorphine was given for chest pain."


@pytest.fixture
def make(tree):
    def with_termino(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("termino", config={"lexicon": str(tree), **config})
        return nlp

    return with_termino


def test_the_results_are_the_pipelines(make, tree_pipeline):
    doc, expected = make()(TEXT), tree_pipeline(TEXT)
    assert [(span.text, span.label_, span.kb_id_, span._.termino.negated) for span in doc.ents] == [
        ("pneumonia", "Condition", "C6", True),
        ("Morphine", "DrugOrDevice", "D2", False),
        ("chest pain", "Condition", "C5", False),
    ]
    assert [span._.termino for span in doc.spans["termino"]] == expected.entities
    assert doc._.termino == expected
    assert doc[:1]._.termino is None


def test_results_survive_serialising(make, tree_pipeline):
    nlp = make()
    stored = spacy.tokens.DocBin(docs=nlp.pipe([TEXT, "", "Pain."], batch_size=2), store_user_data=True).to_bytes()
    docs = list(spacy.tokens.DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab))
    assert [doc._.termino for doc in docs] == [tree_pipeline(text) for text in (TEXT, "", "Pain.")]
    assert docs[0].spans["termino"][1]._.termino.negated


def test_another_process_can_take_the_component(make):
    component = pickle.loads(pickle.dumps(make().get_pipe("termino")))  # as spaCy does where processes are spawned
    assert component(spacy.blank("en")("Pain.")).ents[0].kb_id_ == "C4"


def test_earlier_entities_are_kept_or_linked(make):
    for options, expected in [
        ({}, [("pneumonia", ""), ("pain", "C4")]),
        ({"given_entities": True}, [("pneumonia", "C6")]),
    ]:
        nlp = make(options=options)
        nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "Condition", "pattern": "pneumonia"}])
        assert [(span.text, span.kb_id_) for span in nlp("No pneumonia or pain.").ents] == expected
    assert not make(set_ents=False)(TEXT).ents


def test_a_bad_setting_is_refused_at_once(make):
    with pytest.raises(termino.TerminoError, match="no mode"):
        make(mode="fast")


def test_a_saved_pipeline_loads_with_no_import(make, tmp_path):
    make().to_disk(tmp_path / "saved")
    code = "import spacy, sys; print([d.ents[0].kb_id_ for d in spacy.load(sys.argv[1]).pipe(['Pain.', 'Cancer.'])])"
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "saved"], text=True) == "['C4', 'C1']\n"
