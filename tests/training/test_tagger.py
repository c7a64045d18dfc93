import numpy as np
import pycrfsuite
import pytest

import termino
from termino.lexicon.additions import Additions
from termino.model import Model
from termino.schema import Schema
from termino.tagging.crf import Crf
from termino.tagging.spans import to_labels
from termino.training.crfsuite import item_sequences, read_weights, write_crfsuite_model
from termino.training.run import tagger_data, train
from termino.training.settings import Settings

NOTE = "She has severe eczema today. We gave insulin at once. The knee is well. No purple toes before."


@pytest.fixture(scope="module")
def pipeline(tiny, model_file):
    return termino.Pipeline(tiny, model_file)


def found(document):
    return [(entity.text, entity.type, entity.concept) for entity in document.entities]


def test_a_model_follows_its_corpus_and_links_by_head_lexicon_and_training_mention(pipeline):
    document = pipeline(NOTE)
    assert pipeline.mode == "hybrid"
    assert found(document) == [
        ("severe eczema", "Illness", "C5"),
        ("insulin", "Medicine", "D3"),
        ("purple toes", "Illness", "X9"),
    ]
    assert [entity.negated for entity in document.entities] == [False, False, True]
    assert all(0.5 < entity.score <= 1 and entity.method == "crf" for entity in document.entities)


@pytest.mark.parametrize("scheme", ["bio", "bioes"])
def test_decoding_agrees_with_crfsuite(notes, tiny, tmp_path, scheme):
    rules, settings = (
        termino.Pipeline(tiny),
        Settings(scheme=scheme, decoding="path", least_confidence=0).without("network"),
    )
    data = tagger_data(notes, rules, settings)
    write_crfsuite_model(item_sequences(data.attributes, data.evidence), data.labels, settings, tmp_path / "m")
    crf, tagger = Crf(data.part(read_weights(tmp_path / "m", data.attributes, data.label_count))), pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "m"))
    batch = rules.matched([termino.Document("", text) for text in (NOTE, "Gout.", "aspirin and severe asthma")])
    evidence = crf.evidence(batch, crf.gazetteer.find(batch))
    labels = to_labels(crf.spans(evidence), evidence.size, scheme)
    assert labels.tolist() == [
        int(label) for row in item_sequences(data.attributes, evidence) for label in tagger.tag(row)
    ]
    assert np.count_nonzero(labels) == 7


def test_results_do_not_depend_on_neighbours(pipeline):
    texts = ["", "severe", NOTE, " ", "gout", "(", NOTE[:40]]
    assert [each.entities for each in pipeline.pipe(texts)] == [pipeline(text).entities for text in texts]


def test_a_note_with_no_punctuation_is_tagged_throughout(pipeline):
    document = pipeline("she has angina today we gave heparin at once " * 3000)
    assert sum(entity.text == "heparin" for entity in document.entities) == 3000


def test_results_do_not_depend_on_blocks(pipeline, monkeypatch):
    whole = pipeline(f"{NOTE} " * 40).entities
    monkeypatch.setattr("termino.tagging.evidence._BLOCK", 50)
    assert pipeline(f"{NOTE} " * 40).entities == whole


@pytest.mark.parametrize("groups", [(), ("network",), ("words", "network", "vectors"), ("lexicon", "vectors")])
def test_any_choice_of_groups_gives_a_model_that_runs(notes, tiny, inferred, groups):
    model = train(notes, inferred, Settings(groups=groups), lexicon=tiny)
    assert (("insulin", "Medicine", "D3") in found(termino.Pipeline(tiny, model)(NOTE))) == (len(groups) > 1)


def test_training_is_repeatable(notes, tiny, inferred, model_file, tmp_path):
    train(notes, inferred, lexicon=tiny).save(tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == model_file.read_bytes()


def test_blocked_terms_stay_blocked(tiny, model_file):
    pipeline = termino.Pipeline(tiny, model_file, additions=Additions(blocked=["purple toes"]))
    assert [entity.text for entity in pipeline(NOTE).entities] == ["severe eczema", "insulin"]


def test_inner_mentions_come_back_where_the_corpus_nests(notes, tiny, inferred):
    nested = [termino.Document(each.id, each.text, list(each.entities)) for each in notes]
    for document in nested:
        for outer in [entity for entity in document.entities if entity.text.startswith("severe ")]:
            document.entities.append(termino.Entity(f"{outer.id}i", outer.start + 7, outer.end, "", "Illness"))
    outer, inner, *_ = termino.Pipeline(tiny, train(nested, inferred, lexicon=tiny))(NOTE).entities
    assert (outer.text, inner.text, inner.type, inner.parent) == ("severe eczema", "eczema", "Illness", outer.id)


def test_types_that_the_corpus_does_not_label_are_left_to_the_rules(marked_note, tiny):
    notes = [marked_note(name, f"She has [{name}|Condition] today.") for name in ("gout", "asthma", "angina")]
    document = termino.Pipeline(tiny, train(notes, Schema.load(), lexicon=tiny))("She has eczema today. On insulin.")
    assert found(document) == [("eczema", "Condition", "C5"), ("insulin", "DrugOrDevice", "D3")]


def test_a_model_names_the_lexicon_that_it_needs(tiny, tiny_terms, model_file, make_lexicon, builtin):
    for lexicon in (builtin, make_lexicon(("C1", "gout"))):
        with pytest.raises(termino.TerminoError, match=f"trained with the lexicon {tiny.path.name}"):
            termino.Pipeline(lexicon, model_file)
    newer = make_lexicon(("C6", "psoriasis"), *tiny_terms)
    assert found(termino.Pipeline(newer, model_file)("She has psoriasis today.")) == [("psoriasis", "Illness", "C6")]


@pytest.mark.parametrize("damage", [lambda data: data[:-100], lambda data: b"", lambda data: b"x" + data[1:]])
def test_a_damaged_model_is_refused(model_file, tmp_path, damage):
    (tmp_path / "bad.model").write_bytes(damage(model_file.read_bytes()))
    with pytest.raises(termino.TerminoError, match=r"bad\.model: this is not a termino model, or it is damaged"):
        Model.load(tmp_path / "bad.model")
