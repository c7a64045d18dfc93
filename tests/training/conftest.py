import itertools
import re

import pytest

from termino import Document, Entity
from termino.schema import Schema
from termino.training.run import train

ILLNESSES = ["gout", "asthma", "severe anemia", "angina", "severe gout", "purple toes"]
DRUGS = ["aspirin", "heparin", "warfarin"]
TERMS = [("C1", "gout"), ("C2", "asthma"), ("C3", "anemia"), ("C4", "angina"), ("C5", "eczema")]
TERMS += [(f"D{number}", name, "DrugOrDevice") for number, name in enumerate([*DRUGS, "insulin"])]
TERMS += [("L1", "knee", "Locus")]


def note(name, marked):
    """From text such as "She has [gout|Illness]", with an optional concept after another bar."""
    text, entities = "", []
    for place, part in enumerate(re.split(r"[\[\]]", marked)):
        words, *labels = part.split("|")
        if place % 2:
            entities.append(Entity(f"T{place}", len(text), len(text) + len(words), words, *labels))
        text += words
    return Document(name, text, entities)


@pytest.fixture(scope="session")
def marked_note():
    return note


@pytest.fixture(scope="session")
def notes():
    found = []
    for number, (illness, drug) in enumerate(itertools.product(ILLNESSES, DRUGS)):
        labelled = f"[{illness}|Illness{'|X9' if illness == 'purple toes' else ''}]"
        text = f"She has {labelled} today. We gave [{drug}|Medicine] at once. The knee is well on day {number}."
        found.append(note(f"n{number}", f"{text} No {labelled} before."))
    return [*found, note("named", "She has [Qwizzlewick syndrome|Illness] today.")]


@pytest.fixture(scope="session")
def tiny(make_lexicon):
    return make_lexicon(*TERMS)


@pytest.fixture(scope="session")
def tiny_terms():
    return TERMS


@pytest.fixture(scope="session")
def inferred():
    return Schema.infer(["Illness", "Medicine"], [])


@pytest.fixture(scope="session")
def model_file(notes, tiny, inferred, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "tiny.model"
    train(notes, inferred, lexicon=tiny).save(path)
    return path
