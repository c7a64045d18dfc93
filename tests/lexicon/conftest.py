import pytest
from click.testing import CliRunner

import termino
from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.writer import write_lexicon
from termino.cli import main
from termino.schema import Schema

SOURCE = Source("Tiny", "2026")


def concept(id_, *texts, type="Condition", held_back=(), **details):
    terms = [*(Term(text, SOURCE) for text in texts), *(Term(text, SOURCE, held_back=True) for text in held_back)]
    return ConceptRecord(id_, texts[0], SOURCE, terms, type, **details)


def records():
    return [
        concept("RESP", "Respiratory disease", parents=["LEFT-OUT"]),
        concept(
            "PNA",
            "Pneumonia",
            "lung infection",
            parents=["RESP"],
            codes=[("ICD10CM", "J18.9"), ("ICD10CM", "J18"), ("SNOMED", "233604007")],
            semantic_types=["UMLS:T047"],
            replaces=["OLD-PNA"],
        ),
        concept("VP", "Viral pneumonia", parents=["OLD-PNA"], codes=[("ICD10CM", "J12.9")]),
        concept("URI", "Common cold", "URI", "chill", held_back=["cold"], parents=["RESP"]),
        concept("RIGOR", "Rigor", "chill"),
        concept("MI", "Myocardial infarction", "heart attack", "MI"),
        concept("MS", "Multiple sclerosis", "MS"),
        concept("MEN", "Ménière disease"),
        concept("PAIN", "Pain", parents=["ACHE"]),
        concept("ACHE", "Ache", parents=["PAIN"]),
        concept("CP", "Chest pain", parents=["PAIN"]),
        concept("LUNG", "Lung", type="Locus"),
        concept("ASA", "Aspirin", type="DrugOrDevice", codes=[("RXNORM", "1191")]),
    ]


@pytest.fixture
def tiny_records():
    return {record.id: record for record in records()}


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiny") / "tiny.db"
    write_lexicon(records(), path, Schema.load())
    return termino.Lexicon(path)


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
