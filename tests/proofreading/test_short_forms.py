import pytest

import termino
from termino.lexicon.additions import Additions
from termino.proofreading.definitions import definitions
from termino.proofreading.short_forms import inventory


def concepts_at(pipeline, text, mention):
    start = text.rindex(mention)
    return [
        e.concept for e in pipeline(text).entities if (e.start, e.end) == (start, start + len(mention)) and e.concept
    ]


@pytest.mark.parametrize(
    ("text", "mention", "term"),
    [
        ("Admitted with #NOF.", "#NOF", "fractured neck of femur"),
        ("Known copd.", "copd", "chronic obstructive pulmonary disease"),
        ("Her RA flared despite methotrexate.", "RA", "rheumatoid arthritis"),
        ("Relapsing MS, on natalizumab.", "MS", "multiple sclerosis"),
        ("Echo shows severe MS of rheumatic origin.", "MS", "mitral stenosis"),
        ("Worried about lung Ca.", "lung Ca", "lung cancer"),
        ("A pleural effusion (PE) was tapped.\n\nOn heparin, the PE is smaller.", "PE", "pleural effusion"),
        ("AF (amniotic fluid) was clear. The AF was sent.", "AF", "amniotic fluid"),
        ("Known C.O.P.D. and gout.", "C.O.P.D", "chronic obstructive pulmonary disease"),
        ("pmh: htn, af, mi 2019", "mi", "myocardial infarction"),
        ("in af, on warfarin", "af", "atrial fibrillation"),
        ("bp 130/80", "bp", "blood pressure"),
        ("Had covid in May.", "covid", "COVID-19"),
        ("He has a cold.", "cold", "common cold"),
    ],
)
def test_context_gives_the_sense(rules, text, mention, term):
    assert concepts_at(rules, text, mention) == [rules.lexicon.lookup(term).concept]


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("Mentioned MS.", "MS"),
        ("Sats 98% on RA.", "RA"),
        ("The pt is well.", "pt"),
        ("Walks 2 mi a day.", "mi"),
        ("Seen by M.I. Jones.", "M.I"),
        ("Salbutamol inh prn.", "inh"),
        ("Referred to ENT.", "ENT"),
        ("Use a cold compress.", "cold"),
        ("Discharge home today.", "Discharge"),
        ("This may lead to delay.", "lead"),
        ("HE WEARS HEARING AIDS AT HOME", "AIDS"),
        ("We took the Clinical Outcome Practice Diploma (COPD). The COPD is hard.", "COPD"),
    ],
)
def test_what_nothing_decides_is_not_linked(rules, text, mention):
    assert concepts_at(rules, text, mention) == []


def test_a_slashed_list_gives_each_finding_and_may_end_a_sentence(rules):
    findings = [entity for entity in rules("No n/v/d. h/o gout").entities if entity.type == "Condition"]
    assert [(entity.name, entity.negated) for entity in findings] == [
        ("Nausea", True),
        ("Vomiting", True),
        ("Diarrhea", True),
        ("Gout", False),
    ]


def test_a_definition_holds_only_for_its_own_note(rules):
    _, second = rules.pipe(["pleural effusion (ZE) and pleural effusion (PE)", "PE on CTPA, heparin started"])
    assert second.entities[0].concept == rules.lexicon.lookup("pulmonary embolism").concept


def test_the_inventory_works_with_any_lexicon(make_lexicon):
    pipeline = termino.Pipeline(make_lexicon(("N", "nausea"), ("V", "vomiting"), ("S", "shortness of breath")))
    assert [(e.text, e.concept) for e in pipeline("N+V, SOB").entities] == [("N+V", "N"), ("N+V", "V"), ("SOB", "S")]
    assert len(inventory()) > 1000


def test_a_lexicons_ambiguous_acronym_follows_the_note(make_lexicon):
    pipeline = termino.Pipeline(make_lexicon(("A", "quiet zoster"), ("A", "QZ"), ("B", "quick zits"), ("B", "QZ")))
    assert concepts_at(pipeline, "Has quick zits. QZ is worse.", "QZ") == ["B"]
    (undecided,) = pipeline("QZ is worse.").entities
    assert (undecided.concept, undecided.candidates) == (None, ("A", "B"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("had a transient ischaemic attack (TIA) in May", [("TIA", "transient ischaemic attack")]),
        ("raised interleukin-6 [IL-6; twice]", [("IL-6", "interleukin-6")]),
        ("CKD (chronic kidney disease)", [("CKD", "chronic kidney disease")]),
        ("pain in the leg (left) and a rash (n = 3)", []),
    ],
)
def test_definitions(text, expected):
    assert [(text[slice(*short)], text[slice(*long)]) for short, long in definitions(text)] == expected


def test_the_users_short_forms_count_as_precise(builtin):
    additions = Additions(abbreviations={"SOBOE": "dyspnea"})
    (entity,) = termino.Pipeline(builtin, mode="rules", additions=additions, min_score=0.96)("Has SOBOE.").entities
    assert (entity.text, entity.name) == ("SOBOE", "Dyspnea")
