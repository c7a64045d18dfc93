import shutil

import pytest

from termino.errors import InputError, TerminoError

ROOT, FINDING, PROCEDURE, BODY, MORPHOLOGY, IMAGING = [
    "138875005",
    "404684003",
    "71388002",
    "123037004",
    "49755003",
    "363679005",
]
US, GB = "900000000000509007", "900000000000508004"
PREFERRED, ACCEPTABLE = "900000000000548007", "900000000000549004"
SENSITIVE, INSENSITIVE = "900000000000017005", "900000000000448009"
LONG_ID = "999000011000000103"
TABLES = {
    "Terminology/sct2_Concept_{}": "definitionStatusId",
    "Terminology/sct2_Description_{}-en": "conceptId languageCode typeId term caseSignificanceId",
    "Terminology/sct2_Relationship_{}": "sourceId destinationId relationshipGroup typeId",
    "Refset/Language/der2_cRefset_Language{}-en": "refsetId referencedComponentId acceptabilityId",
    "Refset/Content/der2_cRefset_Association{}": "refsetId referencedComponentId targetComponentId",
    "Refset/Map/der2_iisssccRefset_ExtendedMap{}": "refsetId referencedComponentId mapRule mapTarget",
}


class Package:
    def __init__(self, time="20240101"):
        self.time, self.rows = time, [[] for _ in TABLES]

    def row(self, table, id_, *cells, active=1):
        self.rows[table].append("\t".join([id_, self.time, str(active), "1", *cells]))

    def concept(self, id_, full_name, parent=None, active=1):
        self.row(0, id_, "1", active=active)
        self.term(id_, full_name, kind="900000000000003001", us=PREFERRED, gb=PREFERRED)
        if parent:
            self.row(2, f"{id_}-{parent}", id_, parent, "0", "116680003", active=active)

    def term(self, concept, text, kind="900000000000013009", us=ACCEPTABLE, gb=None, case=INSENSITIVE, active=(1, 1)):
        self.row(1, text, concept, "en", kind, text, case, active=active[0])
        for refset, grade in ((US, us), (GB, gb)):
            if grade:
                self.row(3, text + refset, refset, text, grade, active=active[1])

    def files(self, form="Snapshot"):
        return {
            f"{form}/{name.format(form)}_INT_{self.time}.txt": "".join(
                f"{line}\r\n" for line in [f"id effectiveTime active moduleId {columns}".replace(" ", "\t"), *rows]
            )
            for (name, columns), rows in zip(TABLES.items(), self.rows, strict=True)
        }


@pytest.fixture
def base():
    package = Package()
    package.concept(ROOT, "Root (SNOMED RT+CTV3)")
    package.concept(FINDING, "Clinical finding (finding)", ROOT)
    package.concept(PROCEDURE, "Procedure (procedure)", ROOT)
    package.concept(BODY, "Body structure (body structure)", ROOT)
    package.concept(MORPHOLOGY, "Abnormal form (morphologic abnormality)", BODY)
    package.concept(IMAGING, "Imaging (procedure)", PROCEDURE)
    package.concept("101", "Edema (of tissue) (disorder)", FINDING)
    package.term("101", "Edema", us=PREFERRED)
    package.term("101", "Oedema", us=None, gb=PREFERRED)
    package.term("101", 'Dropsy"')
    package.term("101", "Retired description", active=(0, 1))
    package.term("101", "Retired member", active=(1, 0))
    package.term("101", "Water in the tissue.", kind="900000000000550004")
    package.concept("102", "Granuloma (morphologic abnormality)", MORPHOLOGY)
    package.concept("103", "Chest film (procedure)", IMAGING)
    package.concept("104", "Old swelling (disorder)", FINDING, active=0)
    package.concept("105", "Older swelling (disorder)", FINDING, active=0)
    package.row(4, "a", "900000000000527005", "104", "101")
    package.row(4, "b", "900000000000526001", "105", "104")
    package.row(5, "a", "447562003", "101", "TRUE", "R60.9")
    package.row(5, "b", "447562003", "101", "IFA 248152002", "O12.0")
    return package


def test_snapshot(build, write, base):
    built = build(write(base.files()))
    assert {id_: built.concepts.get(id_) for id_ in ("101", "102", "103", "104", ROOT)} == {
        "101": ("Edema", "Condition"),
        "102": ("Granuloma", "Condition"),
        "103": ("Chest film", "Investigation"),
        "104": None,
        ROOT: None,
    }
    assert built.strings("101") == ['Dropsy"', "Edema", "Edema (of tissue)", "Oedema"]
    assert (built.parents("101"), built.retired("101")) == ([FINDING], ["104", "105"])
    assert built.codes("101") == ["ICD10:R60.9", "SNOMED:101"]
    assert built.rows("SELECT name, version FROM sources") == [("SNOMED CT", "20240101")]


def test_zip_with_several_forms_dialect_and_schema(build, write, base, tmp_path):
    folder = write(base.files() | dict.fromkeys(base.files("Full"), "unreadable"))
    built = build(shutil.make_archive(tmp_path / "release", "zip", folder), dialect="en-GB", schema="snomed")
    assert [built.concepts[id_] for id_ in ("101", "102", "103")] == [
        ("Oedema", "FINDING"),
        ("Granuloma", "ABNORMALITY"),
        ("Chest film", "PROCEDURE"),
    ]


def test_full_takes_the_latest_row_before_testing_active(build, write, base):
    base.time = "20250101"
    base.row(0, "103", "1", active=0)
    base.row(0, "104", "1")
    base.time = "20020101"
    base.row(0, "101", "1", active=0)
    concepts = build(write(base.files("Full"))).concepts
    assert ("101" in concepts, "103" in concepts) == (True, False)
    assert concepts["104"] == ("Old swelling", "Condition")  # placed by its tag, as it has no active parent


@pytest.mark.parametrize("form", ["Snapshot", "Delta"])
def test_extension_is_layered_on_its_base_and_refused_alone(build, write, base, form):
    extension = Package("20250101")
    extension.concept(LONG_ID, "Ankle puffiness (finding)", "101")
    extension.row(0, "102", "1", active=0)
    extension.row(3, "own", "999", 'Dropsy"', PREFERRED)
    folder = write(extension.files(form), "extension")
    built = build(folder, write(base.files()), dialect="999")
    assert (built.parents(LONG_ID), built.concepts["101"][0], "102" in built.concepts) == (["101"], 'Dropsy"', False)
    with pytest.raises(InputError, match="without its base" if form == "Snapshot" else "this is a Delta"):
        build(folder)


def test_case_matters_only_where_it_tells_a_term_from_a_word(build, write, base):
    for id_, text, case in [
        ("1", "Crohn's disease", SENSITIVE),
        ("2", "AIDS", SENSITIVE),
        ("3", "LEOPARD", SENSITIVE),
        ("4", "GOUT", INSENSITIVE),
    ]:
        base.concept(id_, f"Name {id_} (disorder)", FINDING)
        base.term(id_, text, case=case)
    built = build(write(base.files()))
    assert built.found("crohn's disease, gout, hearing aids, a leopard") == ["1", "4"]
    assert built.found("has AIDS and LEOPARD") == ["2", "3"]


def test_faults(build, write, base):
    with pytest.raises(TerminoError, match="no dialect 'xx'"):
        build(write(base.files()), dialect="xx")
    with pytest.raises(InputError, match="sct2_Description file is missing"):
        build(next(write(base.files()).rglob("sct2_Concept*")))
    base.rows[1].insert(1, "7\t20240101\t1")
    with pytest.raises(InputError, match=r"sct2_Description.*line 3: 3 fields where 9"):
        build(write(base.files()))


def test_a_concept_that_no_language_refset_names_is_reported(build, write, base):
    base.row(0, "106", "1")
    base.row(1, "d106", "106", "en", "900000000000003001", "Wobble (finding)", INSENSITIVE)
    folder = write(base.files())
    assert any("(1, such as 106); is a Language file missing?" in text for text in build(folder).tally.warnings)
    assert build(folder, prune=False).strings("106") == ["Wobble"]


def test_header_in_other_case(build, write, base):
    files = {name: text.replace("id\teffectiveTime", "ID\teffectivetime ") for name, text in base.files().items()}
    assert build(write(files)).concepts["101"] == ("Edema", "Condition")


def test_case_and_spaces_around_flags_do_not_matter(build, write, base):
    clean = build(write(base.files())).rows("SELECT * FROM strings")
    retyped = {
        name.upper(): text.replace("0101\t1\t", "0101\t TRUE\t").replace("\ten\t", "\tEN \t")
        for name, text in base.files().items()
    }
    assert build(write(retyped, "retyped")).rows("SELECT * FROM strings") == clean


def test_an_unknown_flag_is_refused(build, write, base):
    base.concept("106", "Lump (disorder)", FINDING, active="maybe")
    with pytest.raises(InputError, match="the id 106 has 'maybe' as active"):
        build(write(base.files()))
