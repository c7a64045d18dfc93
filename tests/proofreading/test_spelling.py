import pytest

import termino
from termino.lexicon.additions import Additions


def readings(pipeline, text):
    return {word.text: word.reading for word in next(pipeline.proofread([text]))}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pnuemonia", "pneumonia"),
        ("amoxicilin", "amoxicillin"),
        ("dolaseteron", "dolasetron"),
        ("hypotention", "hypotension"),
        ("Diabeties", "diabetes"),
        ("APPENDICITS", "appendicitis"),
        ("chestpain", "chest pain"),
        ("shortnessofbreath", "shortness of breath"),
    ],
)
def test_a_mistyped_term_gets_the_concept_of_the_right_one(rules, typed, meant):
    (entity,) = [entity for entity in rules(f"She had {typed} today.").entities if entity.text == typed]
    assert (entity.start, entity.method) == (8, "spelling")
    assert entity.concept == rules.lexicon.lookup(meant).concept
    assert entity.score < 1


@pytest.mark.parametrize(
    "word", ["hypetension", "hyprtension", "afebrile", "nonfocal", "endometrioma", "tracheoscopy", "ilium", "weather"]
)
def test_a_real_or_doubtful_word_is_left_alone(rules, word):
    assert next(rules.proofread([word]))[0].resolution in (None, "correct word")


@pytest.mark.parametrize(
    ("listed", "written"),
    [
        ("hypertension", "hypotension"),
        ("ileum", "ilium"),
        ("prednisone", "prednisolone"),
        ("hydralazine", "hydroxyzine"),
    ],
)
def test_a_word_that_the_lexicon_lacks_is_not_turned_into_one_that_it_has(make_lexicon, listed, written):
    assert termino.Pipeline(make_lexicon(("C1", listed, "DrugOrDevice")))(written).entities == []


def test_a_lexicons_own_word_is_a_correction(make_lexicon):
    (entity,) = termino.Pipeline(make_lexicon(("D1", "zorblaxitide", "DrugOrDevice")))("on zorblaxitdie").entities
    assert (entity.text, entity.concept, entity.term) == ("zorblaxitdie", "D1", "zorblaxitide")


def test_a_name_after_a_title_is_not_corrected(rules):
    assert readings(rules, "Seen by Dr. Amoxicilin")["Amoxicilin"] is None


def test_a_users_word_is_not_corrected(builtin):
    pipeline = termino.Pipeline(builtin, mode="rules", additions=Additions(words={"amoxicilin": 1}))
    assert pipeline("amoxicilin").entities == []


def test_proofreading_can_be_turned_off(builtin):
    assert termino.Pipeline(builtin, mode="rules", proofread=False)("pnuemonia and #NOF").entities == []


def test_every_kind_of_unknown_token_in_wangs_table_3_is_resolved(rules):
    text = "bibasally heartfailure dolaseteron BP N+V h'serous e4v1m6 cough/fever 7mg/hr 3/7 qwxzt"
    assert [(word.text, word.kind, word.resolution, word.reading) for word in next(rules.proofread([text]))] == [
        ("bibasally", "medical", "correct word", "bibasally"),
        ("heartfailure", "unknown", "missing space", "heart failure"),
        ("dolaseteron", "unknown", "spelling", "dolasetron"),
        ("BP", "abbreviation", "acronym", "blood pressure"),
        ("N+V", "abbreviation", "abbreviation", "nausea and vomiting"),
        ("h'serous", "abbreviation", "shorthand", "haemoserous"),
        ("e4v1m6", "number", "measurement", "Glasgow Coma Scale: eye 4, verbal 1, motor 6"),
        ("cough", "english", "slash word", "cough"),
        ("fever", "english", "slash word", "fever"),
        ("7mg/hr", "number", "reading", "7 mg per hour"),
        ("3/7", "number", "shorthand", "3 days"),
        ("qwxzt", "unknown", None, None),
    ]


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("She deines fever.", "negated"),
        ("Negitive for fever.", "negated"),
        ("She doesn't have fever.", "negated"),
        ("She doesnt have fever.", "negated"),
        ("Posible fever.", "uncertain"),
        ("Famliy history of fever.", "family"),
    ],
)
def test_a_cue_is_read_as_it_is_corrected(rules, text, flag):
    (fever,) = (entity for entity in rules(text).entities if entity.text == "fever")
    assert getattr(fever, flag)


def test_a_contraction_is_not_corrected(rules):
    (words,) = rules.proofread(["She doesn't and shouldn’t."])
    assert not any(word.reading for word in words if word.resolution == "spelling")
