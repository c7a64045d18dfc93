import lzma
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from build_lexicon.builtin import read_builtin
from build_lexicon.wording import term_key
from termino.errors import InputError
from termino.resources import DATA, data_lines
from termino.schema import Schema


@pytest.fixture(scope="module")
def records():
    return {record.id: record for record in read_builtin()}


@pytest.fixture(scope="module")
def owners(records):
    found = defaultdict(list)
    for record in records.values():
        for term in record.terms:
            found[term_key(term.text)].append(record)
    return lambda text: found.get(term_key(text), [])


def ancestors(records, record):
    found = list(record.parents)
    for id_ in found:
        found += [parent for parent in records[id_].parents if parent not in found]
    return found


def test_size(records):
    assert len({term.text.lower() for record in records.values() for term in record.terms}) > 200_000
    assert sum(path.stat().st_size for path in (DATA / "open").iterdir()) < 10_000_000


@pytest.mark.parametrize(
    ("text", "id_", "type_"),
    [
        ("pneumonia", "MESH:D011014", "Condition"),
        ("lung cancer", "MESH:D008175", "Condition"),
        ("heart attack", "MESH:D009203", "Condition"),
        ("type 2 diabetes mellitus", "MESH:D003924", "Condition"),
        ("anxiety", "MESH:D001007", "Condition"),
        ("Lasix", "MESH:D005665", "DrugOrDevice"),
        ("apixaban", "MESH:C522181", "DrugOrDevice"),
        ("CT scan", "MESH:D014057", "Investigation"),
        ("alkaline phosphatase", "MESH:D000469", "Investigation"),
        ("appendectomy", "MESH:D001062", "Intervention"),
        ("pituitary gland", "MESH:D010902", "Locus"),
        ("blood", "MESH:D001769", "Locus"),
    ],
)
def test_common_wording(owners, text, id_, type_):
    record = owners(text)[0]
    assert (record.id, Schema.load().type_for(record.semantic_types)) == (id_, type_)


def test_one_idea_has_the_codes_of_every_source(records):
    expected = {("MESH", "D011014"), ("MONDO", "0005249"), ("HP", "0002090"), ("ICD10CM", "J18.9")}
    assert expected <= set(records["MESH:D011014"].codes)


@pytest.mark.parametrize(
    ("one", "other"),
    [("cancer", "tumor"), ("seizure", "epilepsy"), ("hypertension", "pulmonary hypertension"), ("ileum", "ilium")],
)
def test_different_ideas_stay_apart(owners, one, other):
    assert owners(one)[0] is not owners(other)[0]


def test_kinds_of_lung_cancer(records, owners):
    for text in ("small cell lung cancer", "lung adenocarcinoma", "non-small cell lung carcinoma"):
        assert "MESH:D008175" in ancestors(records, owners(text)[0])
    for text in ("pneumonia", "breast cancer", "lung hamartoma", "peritoneal mesothelioma"):
        assert "MESH:D008175" not in ancestors(records, owners(text)[0])


def test_every_concept_has_a_tree_and_known_parents_with_no_loop(records):
    assert all(record.semantic_types[0].startswith("MESH:") and record.type is None for record in records.values())
    order = TopologicalSorter({id_: record.parents for id_, record in records.items()}).static_order()
    assert set(order) == records.keys()


@pytest.mark.parametrize("text", ["patient", "Diseases", "diagnosis", "let", "fed", "Hypertension, Renal"])
def test_junk_is_absent(owners, text):
    assert owners(text) == []


def test_everyday_words_are_held_back(records):
    held = {term.text.lower() for record in records.values() for term in record.terms if term.held_back}
    assert {"lead", "back"} <= held
    assert held.isdisjoint({"stroke", "pain", "cough", "back pain", "liver"})
    assert all(word.isalpha() and word.islower() for word in data_lines("everyday_words.txt"))


def with_list(folder, rows):
    table = [
        "id\tname\ttrees\tcodes\tparents\tMeSH 2024",
        "MESH:D1\tFurosemide\tD02\tMESH:D1\t\tFurosemide",
        "MESH:D2\tLoop Diuretics\tD27\tMESH:D2\t\tLoop Diuretics|water tablet",
        "MESH:D3\tSodium\tD01\tMESH:D3\t\tSodium|natrium",
    ]
    (folder / "terms.tsv.xz").write_bytes(lzma.compress("\n".join(table).encode()))
    (folder / "added_some.tsv").write_text("# A comment\n" + rows, encoding="utf-8")
    return {record.id: record for record in read_builtin(folder)}


def texts(record):
    return [term.text for term in record.terms]


def test_synonyms_join_their_anchor_and_leave_other_concepts(tmp_path):
    found = with_list(tmp_path, "furosemide\tdrug\tLasix|water tablets\n")
    assert texts(found["MESH:D1"]) == ["Furosemide", "Lasix", "water tablets"]
    assert texts(found["MESH:D2"]) == ["Loop Diuretics"]


def test_an_anchor_may_be_an_inverted_heading(tmp_path):
    found = with_list(tmp_path, "diuretics, loop\tdrug\tloop agent\n")
    assert texts(found["MESH:D2"]) == ["Loop Diuretics", "water tablet", "loop agent"]


def test_an_unknown_anchor_makes_a_concept(tmp_path):
    record = with_list(tmp_path, "co-amilofruse\tdrug\t\tloop diuretic\n")["TERMINO:co-amilofruse"]
    assert (record.name, record.parents, record.semantic_types) == ("co-amilofruse", ["MESH:D2"], ["MESH:D26"])


def test_another_kind_wins_the_string(tmp_path):
    found = with_list(tmp_path, "sodium\ttest\n")
    assert (texts(found["TERMINO:sodium"]), texts(found["MESH:D3"])) == (["sodium"], ["natrium"])


def test_a_bad_row_is_named(tmp_path):
    with pytest.raises(InputError, match=r"added_some\.tsv, line 2: expected a term, a kind"):
        with_list(tmp_path, "sodium\tmineral\n")
