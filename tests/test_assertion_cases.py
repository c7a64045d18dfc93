"""The sentences of assertion_cases.txt, with their mentions given, so that no lexicon stands in the way."""

import re
from pathlib import Path

import pytest

import termino
from termino.document import FLAGS, Document, Entity

LINES = Path(__file__).with_name("assertion_cases.txt").read_text(encoding="utf-8").splitlines()
CASES = [line for line in LINES if line and not line.startswith("#")]
TYPES = {
    "drug": "DrugOrDevice",
    "test": "Investigation",
    "procedure": "Intervention",
    "site": "Locus",
    "result": "Result",
}


def parse(case):
    """The note with its mentions, and the flags that each should get."""
    text, entities, expected = "", [], []
    for place, part in enumerate(re.split(r"[{}]", case.replace("⏎", "\n"))):
        if place % 2:
            part, _, labels = part.partition("|")
            kind = next((TYPES[label] for label in labels.split() if label in TYPES), "Condition")
            entities.append(Entity(f"G{place}", len(text), len(text) + len(part), part, kind))
            expected.append((part, set(labels.split()) - set(TYPES)))
        text += part
    return Document(case, text, entities), expected


def flags_of(document):
    given = [entity for entity in document.entities if entity.id.startswith("G")]
    return [(entity.text, {flag for flag in FLAGS if getattr(entity, flag)}) for entity in given]


@pytest.fixture(scope="module")
def pipeline(make_lexicon):
    return termino.Pipeline(make_lexicon(("C1", "fever")), mode="rules", given_entities=True)


@pytest.fixture(scope="module")
def annotated(pipeline):
    return {document.id: document for document in pipeline.pipe(parse(case)[0] for case in CASES)}


@pytest.mark.parametrize("case", CASES)
def test_flags(case, annotated):
    assert flags_of(annotated[case]) == parse(case)[1]


def test_a_note_alone_gets_the_same_as_among_others(pipeline, annotated):
    for case in CASES[::4]:
        assert pipeline(parse(case)[0]) == annotated[case]
