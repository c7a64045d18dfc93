import pytest

from build_lexicon.hierarchy import NearestAncestors
from build_lexicon.options import Options, Tally
from build_lexicon.pruning import Pruner
from build_lexicon.records import ConceptRecord, Source, Term
from termino.schema import Schema

SOURCE = Source("test")


@pytest.fixture(scope="module")
def prune():
    pruner = Pruner(Schema.load("snomed"), Options(), Tally())

    def run(*texts, tui="T047"):
        terms = [Term(text, SOURCE) for text in texts]
        return next(pruner([ConceptRecord("1", "name", SOURCE, terms, semantic_types=[f"UMLS:{tui}"])])).terms

    return run


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("Anemia, NOS", "Anemia"),
        ("Anemia NOS (disorder)", "Anemia"),
        ("Anemia, unspecified", "Anemia"),
        ("Anemia, not elsewhere classified", "Anemia"),
        ("[D]Chest pain", "Chest pain"),
        ("Asthma [Disease/Finding]", "Asthma"),
        ("Fracture (closed)", "Fracture (closed)"),
        ("NOSE BLEED", "NOSE BLEED"),
        ("Cancer, Lung", "Lung Cancer"),
        ("Leukemia, Myeloid, Acute", "Leukemia, Myeloid, Acute|Acute Myeloid Leukemia"),
        ("Diabetes, Type 2", "Diabetes, Type 2|Diabetes Type 2"),
        ("Hand, Foot and Mouth Disease", "Hand, Foot and Mouth Disease"),
        ("MI - Myocardial infarction", "Myocardial infarction|MI"),
        ("CT - abdomen", "CT - abdomen"),
        ("GOUT|Gout|gout", "Gout"),
        ("aids|AIDS", "AIDS"),
        ("Diseases|123|x|Sodium:SCnc:Pt:Ser:Qn|RETIRED - Ague|Ague", "Ague"),
    ],
)
def test_strings_are_cleaned(prune, given, kept):
    assert [term.text for term in prune(*given.split("|"))] == kept.split("|")


def test_everyday_words_are_held_back(prune):
    terms = prune("Falls", "Yes", "Pain", "Common cold", "SAD")
    assert [term.text for term in terms if term.held_back] == ["Falls", "Yes"]
    assert not prune("Severe", tui="T080")[0].held_back


def test_nearest_ancestors_survive_loops():
    above = NearestAncestors({"a": ["b"], "b": ["a", "c", "x"], "c": ["y"], "x": ["z"]}, {"x", "y", "z"})
    assert (above("a"), above("b"), above("x"), above("none")) == (("x", "y"), ("x", "y"), ("x",), ())


def test_the_snomed_schema_has_wangs_eleven_categories():
    schema = Schema.load("snomed")
    assert len(schema.entities) == 11
    assert schema.type_for(["SNOMED:404684003", "SNOMED:844005"]) == "BEHAVIOR"
