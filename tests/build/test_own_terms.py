"""A user's table is taken as meant, in the modes that treat a release's strings with suspicion."""

import openpyxl
import pytest

import termino

TABLE = """id,term,type
1,cold,Condition
2,fall,Event
3,relapse,Condition
4,depression,Condition
5,DM,Condition
6,diabetes mellitus,Condition
7,CHF,Condition
8,MS,Condition
8,multiple sclerosis,Condition
9,A,Grade
10,plan,Topic
11,allergies,Condition
12,FH,Condition
13,with,Word
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "terms.csv").write_text(TABLE)
    return termino.build_lexicon(folder / "terms.csv", folder / "terms.db"), termino.Pipeline(folder / "terms.db")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Seen about cold today, and about falls.", [("cold", "1"), ("falls", "2")]),
        ("This is her second relapse.", [("relapse", "3")]),
        ("Has depression. Lateral ST depression.", [("depression", "4")]),
        ("Known DM, on metformin.", [("DM", "5")]),
        ("Congestive heart failure (CHF). CHF is stable.", [("CHF", "7"), ("CHF", "7")]),
        ("Known MS.", [("MS", "8")]),
        ("Mitral stenosis (MS). MS is mild.", []),
        ("A man with a grade A lesion.", [("A", "9")]),
        ("THIS IS A SMALL LESION.", []),
        ("Plan: review.", [("Plan", "10")]),
        ("Allergies: none", []),
        ("allergies", [("allergies", "11")]),
        ("FH: nothing of note", []),
    ],
)
def test_listed_terms_keep_their_ids(built, text, expected):
    assert [(entity.text, entity.concept) for entity in built[1](text).entities if entity.concept] == expected


def test_a_term_that_can_never_match_is_reported(built):
    (warning,) = built[0].tally.warnings
    assert "line 15: 'with' is a word of grammar" in warning


def test_build_lexicon_takes_a_schema_name_and_single_values(tmp_path):
    rows = [("C1", "MSH", "Gout"), ("C2", "NCI", "Asthma")]
    (tmp_path / "MRCONSO.RRF").write_text("".join(f"{c}|ENG|P|L|PF|S|Y|A||||{v}|PT|1|{t}|0|N||\n" for c, v, t in rows))
    (tmp_path / "MRSTY.RRF").write_text("C1|T047|||||\nC2|T047|||||\n")
    report = termino.build_lexicon(str(tmp_path), tmp_path / "umls.db", schema="snomed", vocabularies="MSH")
    assert report.strings == 1
    (entity,) = termino.Pipeline(tmp_path / "umls.db", codes="MSH")("Gout and asthma.").entities
    assert (entity.concept, entity.codes) == ("C1", {"MESH": ["1"]})


def test_an_added_everyday_word_has_the_users_meaning(make_lexicon, tmp_path):
    (tmp_path / "additions.txt").write_text("[terms]\ncold = LOCAL:1 | Condition\n")
    pipeline = termino.Pipeline(make_lexicon(("C1", "common cold")), additions=tmp_path / "additions.txt")
    assert [entity.concept for entity in pipeline("Has a cold. Seen about cold.").entities] == ["LOCAL:1"] * 2


def test_a_general_word_of_a_very_large_table_is_not_found(built, monkeypatch):
    monkeypatch.setattr("termino.lexicon.own_terms._MOST_CHOSEN", 5)
    assert [entity.text for entity in termino.Pipeline(built[1].lexicon)("A relapse with cold.").entities] == ["cold"]


def test_usual_type_names_have_their_roles(build, write):
    folder = write({"terms.csv": "id,term,type\n1,warfarin,Medications\n2,bleeding,problem\n3,gout,Other\n"})
    document = termino.Pipeline(build(folder / "terms.csv").path)("No bleeding or gout on warfarin 5 mg.")
    found = [(entity.text, entity.negated, entity.dose) for entity in document.entities if entity.concept]
    assert found == [("bleeding", True, None), ("gout", True, None), ("warfarin", False, "5 mg")]


def test_a_concept_that_hides_one_of_a_release_stays_in_its_hierarchy(build, write):
    obo = "format-version: 1.2\n\n[Term]\nid: X:1\nname: arrhythmia\n\n[Term]\nid: X:2\nname: Atrial fibrillation\n"
    obo += 'synonym: "auricular fibrillation" EXACT []\nis_a: X:1\n'
    folder = write({"terms.csv": "id,term,type\nL1,atrial fibrillation,Condition\n", "x.obo": obo})
    built = build(folder / "terms.csv", folder / "x.obo", type="Condition")
    for root in ("arrhythmia", "atrial fibrillation"):
        document = termino.Pipeline(built.path, under=root)("Atrial fibrillation. Auricular fibrillation.")
        assert [entity.concept for entity in document.entities] == ["L1", "X:2"]


def test_each_sheet_of_a_workbook_gives_terms(build, tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in (
        (book.active, [["id", "term", "type"], ["1", "gout", "Condition"]]),
        (book.create_sheet("Drugs"), [["Category", "Local Code", "Description"], ["Drug", "2", "aspirin"]]),
    ):
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert build(tmp_path / "terms.xlsx").concepts == {"1": ("gout", "Condition"), "2": ("aspirin", "Drug")}
