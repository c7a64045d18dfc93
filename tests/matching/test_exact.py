import re

import pytest

import termino

TERMS = {
    "lung": "LUNG", "lung cancer": "LC", "cancer": "CA", "small cell lung cancer": "SCLC", "cancer pain": "CP",
    "vertebra": "VERT", "ovary": "OV", "metastasis": "MET", "tumor": "TUM", "anaemia": "AN", "diarrhea": "DIA",
    "Ménière disease": "MEN", "Sjogren syndrome": "SJO", "Crohn's disease": "CRO", "Graves disease": "GRA",
    "Parkinson's": "PD", "x-ray": "XR", "gastroenteritis": "GE", "beta blocker": "BB", "E. coli": "EC",
    "chest": "CH", "pain": "PAIN", "chest pain": "CHP", "CD4": "CD4", "type 2 diabetes": "T2",
    "ALL": "ALL", "WAS": "WAS", "AIDS": "AIDS", "COPD": "COPD", "UTI": "UTI",
}  # fmt: skip
MARK = re.compile(r"\[(.+?)\|(\w+)\]", re.DOTALL)


@pytest.fixture(scope="module")
def matcher(make_lexicon):
    return termino.Matcher(make_lexicon(*((concept, term) for term, concept in TERMS.items())))


def marked(matcher, text):
    hits = matcher.match([text])
    for start, end, concept in reversed(list(zip(hits.start, hits.end, hits.concept, strict=True))):
        text = f"{text[:start]}[{text[start:end]}|{concept}]{text[end:]}"
    return text


EXAMPLES = {
    "whole words": ["plunge, lungfish, painless", "CD40 and [CD4|CD4]", "([lung|LUNG])", "[lung|LUNG]/[chest|CH]"],
    "longest": ["[small cell lung cancer|SCLC]", "small cell [lung|LUNG]", "[lung cancer|LC] [pain|PAIN]"],
    "case": ["[LUNG CANCER|LC], [Lung Cancer|LC]"],
    "accents": ["[Meniere disease|MEN]", "[Sjögren syndrome|SJO]", "[Sjo\u0308gren syndrome|SJO]", "[β-blocker|BB]"],
    "plurals": ["[vertebrae|VERT], [ovaries|OV], [metastases|MET], [lungs|LUNG], [UTIs|UTI]"],
    "UK and US": ["[tumours|TUM], [anemia|AN], [diarrhoea|DIA]"],
    "hyphens": ["[x ray|XR], [xray|XR], [X‑rays|XR]", "[gastro-enteritis|GE]", "[type-2 diabetes|T2]", "[E coli|EC]"],
    "possessives": [
        "[Crohn disease|CRO], [Crohns disease|CRO], [Crohn’s disease|CRO]",
        "[Graves' disease|GRA], [Sjogren's syndrome|SJO]",
        "[Parkinson's|PD], the [lung|LUNG]'s edge",
    ],
    "spaces": ["[lung\xa0cancer|LC]", "[lung \t cancer|LC]", "[lung\u202fcancer|LC]"],
    "wrapped": ["[lung\ncancer|LC]", "[lung \r\n  cancer|LC]", "[LUNG\nCANCER|LC]", "[gastro-\nenteritis|GE]"],
    "not joined": [
        "clear [chest|CH]. [Pain|PAIN] is less",
        "[chest|CH], [pain|PAIN]",
        "- [chest|CH]\n- [pain|PAIN]",
        "• [chest|CH]\n• [pain|PAIN]",
        "1. [chest|CH]\n2. [pain|PAIN]",
        "type\n2. diabetes",
        "[chest|CH]\n\n[pain|PAIN]",
        "clear [chest|CH]\n[Pain|PAIN] is less",
    ],
    "acronyms": [
        "all was well with her hearing aids. All clear. Was it?",
        "Treated for [ALL|ALL] as a child, then for [WAS|WAS], and now has [AIDS|AIDS].",
        "SHE WAS TOLD THAT ALL HER HEARING AIDS WORK. KNOWN [COPD|COPD].",
        "DIAGNOSIS: [ALL|ALL]",
    ],
    "offsets": ["İİ ß ﬁ 😀\r\n\ufeff[lung|LUNG] e\u0301 [pain|PAIN]", "\ud800 [lung|LUNG]\x00[pain|PAIN]"],
}


@pytest.mark.parametrize("example", [pytest.param(e, id=kind) for kind, some in EXAMPLES.items() for e in some])
def test_examples(matcher, example):
    assert marked(matcher, MARK.sub(r"\1", example)) == example


def test_overlapping_matches_on_request(matcher):
    hits = matcher.match(["small cell lung cancer pain"], overlapping=True)
    assert list(hits.concept) == ["SCLC", "LC", "LUNG", "CP", "CA", "PAIN"]
    assert list(hits.start) == [0, 11, 11, 16, 16, 23]


def test_terms_do_not_run_from_one_text_into_the_next(matcher):
    hits = matcher.match(iter(["lung", "cancer", "", "a lung"]))
    assert list(zip(hits.doc, hits.start, hits.concept, strict=True)) == [(0, 0, "LUNG"), (1, 0, "CA"), (3, 2, "LUNG")]


@pytest.mark.parametrize("texts", [[], [""], ["  \n"], ["nothing here"]])
def test_no_matches(matcher, texts):
    hits = matcher.match(texts)
    assert [len(column) for column in (hits, hits.doc, hits.start, hits.end, hits.concept)] == [0] * 5


def test_an_empty_lexicon_finds_nothing(make_lexicon):
    assert len(termino.Matcher(make_lexicon()).match(["lung cancer"])) == 0


def test_a_note_must_be_text(matcher):
    with pytest.raises(termino.TerminoError, match="must be a string, not NoneType"):
        matcher.match(["lung", None])


def test_an_ambiguous_string_keeps_its_candidates_with_the_named_one_first(make_lexicon):
    lexicon = make_lexicon(("Z", "coryza"), ("Z", "chill"), ("M", "chill"), ("A", "rigor"), ("A", "chill"))
    hits = termino.Matcher(lexicon).match(["chills", "Chill", "coryza"])
    assert list(hits.candidates) == [("M", "Z", "A"), ("M", "Z", "A"), ("Z",)]
    assert list(hits.concept) == ["M", "M", "Z"]


def test_the_string_spelt_like_the_text_comes_first(make_lexicon):
    hits = termino.Matcher(make_lexicon(("ONE", "cramp"), ("MANY", "cramps"))).match(["cramps", "cramp"])
    assert list(hits.candidates) == [("MANY", "ONE"), ("ONE", "MANY")]
