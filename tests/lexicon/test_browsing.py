import json

import pytest

import termino
from build_lexicon.writer import write_lexicon
from termino.errors import TerminoError
from termino.lexicon import search
from termino.schema import Schema


def test_info(tiny, run):
    info = tiny.info()
    assert (info.concepts, info.strings, info.parent_links, info.sources) == (13, 21, 7, ["Tiny 2026"])
    assert info.types == {"Condition": 11, "DrugOrDevice": 1, "Locus": 1}
    assert json.loads(run("lexicon", "info", tiny.path, "--json").stdout)["code_systems"]["ICD10CM"] == 3
    assert "sources       Tiny 2026\n" in run("lexicon", "info", "--lexicon", tiny.path).stdout


@pytest.mark.parametrize(
    ("query", "method", "expected"),
    [
        ("HEART-ATTACKS", "exact", ["MI"]),
        ("ms", "exact", ["MS"]),
        ("chill", "exact", ["URI", "RIGOR"]),
        ("heart", "exact", []),
        ("LUN", "prefix", ["LUNG", "PNA"]),
        ("m", "prefix", ["MI", "MS", "MEN"]),
        ("menie", "prefix", ["MEN"]),
        ("Méniè", "prefix", ["MEN"]),
        ("lungs", "prefix", []),
        ("%", "prefix", []),
        ("肺", "prefix", []),
        ("pnuemonia", "fuzzy", ["PNA", "VP"]),
        ("myocardal infraction", "fuzzy", ["MI"]),
        ("sclerosis multiple", "fuzzy", ["MS"]),
        ("menier disease", "fuzzy", ["MEN", "RESP"]),
        ("qqqq' OR 1=1", "fuzzy", []),
        (" ", "fuzzy", []),
    ],
)
def test_search(tiny, monkeypatch, query, method, expected):
    monkeypatch.setattr(search, "_SCAN_BYTES", 7)  # so that words straddle the chunks
    assert [hit.concept for hit in tiny.search(query, method)] == expected
    assert [hit.concept for hit in tiny.search(query, method, limit=1)] == expected[:1]


def test_the_search_command_widens_until_it_finds(tiny, run):
    def searched(*words):
        return run("lexicon", "search", *words, "--lexicon", tiny.path)

    assert searched("cold").stdout == "URI\tCommon cold\tCondition\tcold\t1.0\theld back\n"
    assert searched("heart", "att").stdout.startswith("MI\t")
    assert json.loads(searched("asprin", "--json").stdout)["concept"] == "ASA"
    missed = searched("asprin", "--exact")
    assert (missed.exit_code, missed.stderr) == (1, "Error: no term fits; try --fuzzy\n")


@pytest.mark.parametrize("name", ["PNA", "OLD-PNA", "lung infections", "J18.9", "ICD-10:j18.9", "233604007"])
def test_show(tiny, name):
    concept = tiny.show(name)
    assert (concept.id, concept.name, concept.synonyms) == ("PNA", "Pneumonia", ["lung infection"])
    assert concept.codes == {"ICD10CM": ["J18.9", "J18"], "SNOMED": ["233604007"]}
    assert (concept.parents, concept.children) == ({"RESP": "Respiratory disease"}, {"VP": "Viral pneumonia"})


def test_the_show_command(tiny, run):
    shown = run("lexicon", "show", "viral", "pneumonia", "--lexicon", tiny.path).stdout
    assert "ICD10CM J12.9\n" in shown
    assert "PNA Pneumonia\n" in shown


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nothing", "no id, term or code"), ("RxNorm:J18", "no id"), ("chill", "several"), ("LEFT-OUT", "left out")],
)
def test_show_refuses(tiny, name, cause):
    with pytest.raises(TerminoError, match=cause):
        tiny.show(name)


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        ("RESP", ["PNA", "URI", "VP"]),
        ("OLD-PNA", ["VP"]),
        ("LEFT-OUT", ["RESP", "PNA", "URI", "VP"]),
        ("ACHE", ["PAIN", "CP"]),
        ("CP", []),
    ],
)
def test_descendants(tiny, run, root, expected):
    assert list(tiny.descendants(root)) == expected
    listed = run("lexicon", "descendants", root, "--lexicon", tiny.path).stdout
    assert [line.split("\t")[0] for line in listed.splitlines()] == expected


NOTE = "Aspirin for chest pain. No viral pneumonia. Pneumonia in the left lung. Heart attack."


@pytest.mark.parametrize(
    ("under", "expected"),
    [
        ("respiratory disease", [("VP", True), ("PNA", False)]),
        (["ACHE", "MI"], [("CP", False), ("MI", False)]),
        (["MS"], []),
    ],
)
def test_annotating_under_concepts(tiny, under, expected):
    document = termino.Pipeline(tiny, mode="exact", under=under)(NOTE)
    assert [(entity.concept, entity.negated) for entity in document.entities] == expected


def test_relations_between_kept_entities_stay(tiny):
    document = termino.Pipeline(tiny, under=["PNA", "LUNG"])(NOTE)
    concepts = {entity.id: entity.concept for entity in document.entities}
    assert [(r.type, concepts[r.arg1], concepts[r.arg2]) for r in document.relations] == [
        ("has_location", "PNA", "LUNG")
    ]


def test_under_warns_of_a_lexicon_with_no_hierarchy(make_lexicon):
    with pytest.warns(UserWarning, match="no parent links"):
        termino.Pipeline(make_lexicon(("A", "asthma")), under="A")


def test_codes_by_the_names_that_users_type(tiny, run, tmp_path):
    entities = termino.Pipeline(tiny, codes=["icd-10", "SNOMED CT,RxNorm"])("Pneumonia, aspirin, rigor").entities
    assert [entity.codes for entity in entities] == [
        {"ICD10CM": ["J18.9", "J18"], "SNOMED": ["233604007"]},
        {"RXNORM": ["1191"]},
        {},
    ]
    (tmp_path / "a.jsonl").write_text('{"id": "1", "text": "Pneumonia and pain"}\n')
    result = run("annotate", tmp_path / "a.jsonl", "--lexicon", tiny.path, "--codes", "sct", "--under", "RESP")
    assert [entity["codes"] for entity in json.loads(result.stdout)["entities"]] == [{"SNOMED": ["233604007"]}]


@pytest.mark.parametrize("name", ["LOINC", "ICD-1", "-"])
def test_an_absent_code_system_is_refused(tiny, name):
    with pytest.raises(TerminoError, match=f"no {name} codes; it has ICD10CM, RXNORM, SNOMED"):
        termino.Pipeline(tiny, codes=[name])


def test_diff(tiny, tiny_records, tmp_path, run):
    del tiny_records["MEN"]
    tiny_records["MS"].id, tiny_records["MS"].replaces = "MS2", ["MS"]
    tiny_records["RIGOR"].name, tiny_records["LUNG"].type = "Rigors", "Condition"
    tiny_records["MI"].terms[1] = tiny_records["MI"].terms[1]._replace(text="coronary")
    tiny_records["ASA"].codes, tiny_records["CP"].parents = [], ["PAIN", "ACHE"]
    write_lexicon(tiny_records.values(), tmp_path / "new.db", Schema.load())
    assert list(tiny.diff(tmp_path / "new.db")) == [
        ("concept added", "MS2", None, "Multiple sclerosis"),
        ("concept removed", "MEN", "Ménière disease", None),
        ("concept replaced", "MS", "Multiple sclerosis", "MS2"),
        ("name changed", "RIGOR", "Rigor", "Rigors"),
        ("type changed", "LUNG", "Locus", "Condition"),
        ("term added", "MI", None, "coronary"),
        ("term removed", "MI", "heart attack", None),
        ("code removed", "ASA", "RXNORM:1191", None),
        ("parent added", "CP", None, "ACHE"),
    ]
    assert list(tiny.diff(tiny)) == []
    assert "term added\tMI\t\tcoronary\n" in run("lexicon", "diff", tiny.path, tmp_path / "new.db").stdout
    assert (
        json.loads(run("lexicon", "diff", tiny.path, tmp_path / "new.db", "--summary", "--json").stdout)["term added"]
        == 1
    )
