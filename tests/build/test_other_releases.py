import gzip

import pytest

from termino.errors import InputError


def tabbed(*rows):
    return "".join(row.replace("|", "\t") + "\n" for row in rows)


OMOP = {
    "CONCEPT.csv": tabbed(
        "concept_id|concept_name|domain_id|vocabulary_id|standard_concept|concept_code|invalid_reason",
        "1|Lung infection, unspecified|Condition|ICD10CM||J18.9|",
        "2|Pneumonia|Condition|SNOMED|S|233604007|",
        "3|Lung disorder|Condition|SNOMED|S|19829001|",
        "4|Peripneumony|Condition|SNOMED||5|U",
        '5|"Zalotab|Drug|RxNorm||007|',
        "6|Lisbon|Geography|OSM|S|9|",
        "7|Pneumonia with lung disorder|Condition|ICD10CM||J99|",
    ),
    "CONCEPT_SYNONYM.csv": tabbed(
        "concept_id|concept_synonym_name|language_concept_id", "2|Lung fever (disorder)|4180186", "2|Neumonía|4182511"
    ),
    "CONCEPT_RELATIONSHIP.csv": tabbed(
        "concept_id_1|concept_id_2|relationship_id|invalid_reason",
        *("1|2|Maps to|", "2|2|Maps to|", "4|2|Maps to|", "7|2|Maps to|", "7|3|Maps to|", "5|3|Maps to|D"),
        *("2|3|Is a|", "3|2|Subsumes|"),
    ),
}

OBO = """format-version: 1.2
data-version: hp/releases/2026-01-01
ontology: hp

[Term]
id: HP:0000118
name: Phenotypic abnormality

[Term]
id: HP:0000005
name: Mode of inheritance
is_a: HP:0000001

[Term]
id: HP:0000010
name: Short fingers
alt_id: HP:0000011
def: "An unclosed definition [
synonym: "\\"Stubby\\" digits" EXACT layperson [not an id]
synonym: "Small hands" BROAD []
xref: SNOMEDCT_US:0123 {source="x"}
is_a: HP:0000118 ! Phenotypic abnormality

[Term]
id: HP:0000012
name: obsolete Tiny fingers
is_obsolete: true
replaced_by: HP:0000010

[Typedef]
id: part_of
name: part of
"""


def descriptor(id_, tree, *terms):
    listed = "".join(f"<Term><String>{term}</String></Term>" for term in terms)
    return f"""<DescriptorRecord><DescriptorUI>{id_}</DescriptorUI>
      <DescriptorName><String>{terms[0]}</String></DescriptorName>
      <SeeRelatedList><DescriptorUI>D9</DescriptorUI><DescriptorName><String>No</String></DescriptorName></SeeRelatedList>
      <TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList>
      <ConceptList><Concept><TermList>{listed}</TermList></Concept></ConceptList></DescriptorRecord>"""


MESH = f"""<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset_20260101.dtd">
<DescriptorRecordSet>{descriptor("D2", "C04.588", "Lung Neoplasms", "Cancer, Lung")}
{descriptor("D1", "C04", "Neoplasms")}{descriptor("D3", "Z01", "Portugal")}</DescriptorRecordSet>"""


def test_omop(build, write):
    built = build(write(OMOP))
    assert list(built.concepts) == ["2", "3", "5", "7"]
    assert built.strings("2") == ["Lung fever", "Lung infection", "Pneumonia"]
    assert built.codes("2") == ["ICD10CM:J18.9", "ICD10CM:J99", "OMOP:2", "SNOMED:233604007", "SNOMED:5"]
    assert (built.parents("2"), built.retired("2")) == (["3"], ["1", "4"])
    assert (built.concepts["5"], built.codes("5")) == (('"Zalotab', "DrugOrDevice"), ["OMOP:5", "RXNORM:007"])


def test_omop_vocabulary_filter_and_short_row(build, write):
    built = build(write(OMOP) / "CONCEPT.csv", vocabularies=("SNOMED",))
    assert (list(built.concepts), built.strings("2")) == (["2", "3"], ["Lung fever", "Pneumonia"])
    with pytest.raises(InputError, match=r"CONCEPT.csv, line 9: 2 fields where 7"):
        build(write(OMOP | {"CONCEPT.csv": OMOP["CONCEPT.csv"] + "8\tCut"}))


def test_obo(build, write):
    path = write({"download.gz": gzip.compress(OBO.encode())}) / "download.gz"
    built = build(path)
    assert list(built.concepts) == ["HP:0000118", "HP:0000010"]
    assert built.strings("HP:0000010") == ['"Stubby" digits', "Short fingers"]
    assert built.codes("HP:0000010") == ["HP:0000010", "SNOMED:0123"]
    assert (built.parents("HP:0000010"), built.retired("HP:0000010")) == (["HP:0000118"], ["HP:0000011", "HP:0000012"])
    assert built.rows("SELECT name, version FROM sources") == [("hp", "2026-01-01")]
    assert build(path, related_synonyms=True).found("small hands") == ["HP:0000010"]


def test_unknown_ontology_is_typed_by_namespace_or_option(build, write):
    folder = write({"own.obo": "[Term]\nid: OWN:1\nname: Wobble\nnamespace: gait\n"})
    assert build(folder).concepts == {"OWN:1": ("Wobble", "gait")}
    assert build(folder, type="Condition").concepts == {"OWN:1": ("Wobble", "Condition")}


def test_mesh(build, write):
    built = build(write({"mesh.xml": MESH}) / "mesh.xml")
    assert built.concepts == {"MESH:D2": ("Lung Neoplasms", "Condition"), "MESH:D1": ("Neoplasms", "Condition")}
    assert (built.strings("MESH:D2"), built.parents("MESH:D2")) == (["Lung Cancer", "Lung Neoplasms"], ["MESH:D1"])
    assert built.rows("SELECT name, version FROM sources") == [("MeSH", "2026")]


def test_mesh_supplement(build, write):
    text = """<SupplementalRecordSet><SupplementalRecord SCRClass="3"><SupplementalRecordUI>C5</SupplementalRecordUI>
      <SupplementalRecordName><String>Rare lump</String></SupplementalRecordName><HeadingMappedToList><HeadingMappedTo>
      <DescriptorReferredTo><DescriptorUI>*D1</DescriptorUI></DescriptorReferredTo></HeadingMappedTo>
      </HeadingMappedToList></SupplementalRecord></SupplementalRecordSet>"""
    built = build(write({"desc.xml": MESH, "supp.xml": text}))
    assert (built.concepts["MESH:C5"], built.parents("MESH:C5")) == (("Rare lump", "Condition"), ["MESH:D1"])


def test_medic(build, write):
    header = "# Fields:\n# DiseaseName\tDiseaseID\tAltDiseaseIDs\tParentIDs\tTreeNumbers\tSynonyms\n#\n"
    row = "Palsy, Shaking\tMESH:D1\tOMIM:16|DO:DOID:3\tMESH:D2\tC10.1/C5\tPARK ONE;PK1  JUVENILE TREMOR, INCLUDED\n"
    built = build(write({"d.tsv": header + row}) / "d.tsv")
    assert built.strings("MESH:D1") == ["JUVENILE TREMOR", "PARK ONE", "PK1", "Shaking Palsy"]
    assert built.retired("MESH:D1") == ["DOID:3", "OMIM:16"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obo", OBO.replace('hands"', "hands"), "a.obo, line 20: not valid OBO"),
        ("a.xml", MESH[:-30], r"a.xml, line \d+: not valid XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><DescriptorRecordSet>&b;</DescriptorRecordSet>', "declares XML ent"),
        ("a.owl", "<rdf/>", "this format is not read"),
    ],
)
def test_faults(build, write, name, text, message):
    with pytest.raises(InputError, match=message):
        build(write({name: text}) / name)


def test_omop_exported_with_tabs_and_quotes(build, write):
    rows = (
        "concept_id|concept_name|domain_id|vocabulary_id|concept_code|invalid_reason",
        "2|Gout|Condition|SNOMED|09|",
    )
    quoted = ['"' + row.replace("|", '"|"') + '"' for row in rows]
    built = build(write({"CONCEPT.csv": tabbed(*quoted, "  ")}))
    assert (built.concepts, built.codes("2")) == ({"2": ("Gout", "Condition")}, ["OMOP:2", "SNOMED:09"])


def test_omop_after_a_database_or_a_spreadsheet(build, write):
    concepts = (
        "CONCEPT_ID;CONCEPT_NAME;DOMAIN_ID;VOCABULARY_ID;CONCEPT_CODE;INVALID_REASON\n"
        "1;Zalotab; DRUG ;RxNorm;1;NULL\n2;zalomycin;drug;RxNorm;2;\\N\n3;Oldamycin;Drug;RxNorm;3;d\n;;;;;\n"
    )
    links = "concept_id_1,concept_id_2,relationship_id,invalid_reason\n1,2,Tradename of,NULL\n"
    built = build(write({"concept.csv": concepts, "concept_relationship.csv": links}))
    assert built.concepts == {"1": ("Zalotab", "DrugOrDevice"), "2": ("zalomycin", "DrugOrDevice")}
    assert built.parents("1") == ["2"]


@pytest.mark.parametrize(
    ("content", "message"), [(OMOP["CONCEPT.csv"].encode("utf-16"), "this is not UTF-8"), (b"", "the file is empty")]
)
def test_a_release_file_saved_badly_names_the_cause(build, write, content, message):
    with pytest.raises(InputError, match=message):
        build(write({"CONCEPT.csv": content}) / "CONCEPT.csv")
