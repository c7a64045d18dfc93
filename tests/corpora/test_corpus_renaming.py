import json

import pytest

from termino.errors import InputError, TerminoError
from termino.schema import Schema

CASE_REPORT = {
    "n.txt": "No mass in the liver on Monday",
    "n.ann": """T1\tSign_symptom 3 7\tmass
T2\tBiological_structure 15 20\tliver
T3\tDate 24 30\tMonday
T4\tDisease_disorder 3 7\tmass
E1\tDisease_disorder:T4
A1\tPOLARITY E1 NEG
R1\tMODIFY Arg1:T2 Arg2:E1
R2\tMODIFY Arg1:T3 Arg2:T1
R3\tBEFORE Arg1:T1 Arg2:T2
""",
}


def test_maccrobat_becomes_clef(read):
    corpus = read(CASE_REPORT, "maccrobat")
    [document] = corpus.documents
    assert [(each.type, each.negated) for each in document.entities] == [("Condition", True), ("Locus", False)]
    assert [(each.type, each.arg1, each.arg2) for each in document.relations] == [("has_location", "T1", "T2")]
    assert [(loss.line, loss.label) for loss in corpus.report.losses] == [
        (3, "Date"),
        (4, "Condition"),
        (8, "MODIFY"),
        (9, "BEFORE"),
    ]
    assert corpus.schema == Schema.load("clef")
    assert corpus.signatures == [("has_location", "Condition", "Locus")]


def test_phee_links_a_drug_to_its_disorder_but_not_its_effect(read):
    text = "Lithium for mania caused tremor"

    def span(word):
        return {"text": [[word]], "start": [[text.index(word)]]}

    treatment = span("Lithium") | {"Drug": span("Lithium"), "Disorder": span("mania")}
    event = {"event_type": "Adverse_event", "Trigger": span("caused"), "Treatment": treatment, "Effect": span("tremor")}
    record = {"id": "1", "context": text, "annotations": [{"events": [event]}]}
    [document] = read({"n.json": json.dumps(record)}, "phee").documents
    texts = {entity.id: entity.text for entity in document.entities}
    assert [entity.type for entity in document.entities] == ["DrugOrDevice", "Condition", "Condition"]
    assert [(each.type, texts[each.arg1], texts[each.arg2]) for each in document.relations] == [
        ("has_indication", "Lithium", "mania")
    ]


def test_chia_negation_is_swapped_and_sets_the_flag(read):
    annotations = "T1\tNegation 0 2\tNo\nT2\tCondition 3 7\tgout\nR1\tHas_negation Arg1:T2 Arg2:T1\n"
    [document] = read({"n.txt": "No gout", "n.ann": annotations}, "chia").documents
    assert [(each.type, each.arg1) for each in document.relations] == [("negation_modifies", "T1")]
    assert [entity.negated for entity in document.entities] == [False, True]


def test_with_no_schema_one_is_inferred(read):
    schema = read(CASE_REPORT).schema
    assert list(schema.entities) == ["Biological_structure", "Date", "Disease_disorder", "Sign_symptom"]
    assert schema.relations["MODIFY"].arg1 == ("Biological_structure", "Date")
    assert Schema.from_table(json.loads(json.dumps(schema.table))) == schema
    assert Schema.infer(["Condition", "Gene"], []).types_with("condition") == ("Condition",)


def test_a_schema_that_fits_no_label_is_refused(read):
    with pytest.raises(TerminoError, match=r"none of the corpus's labels .*Sign_symptom"):
        read(CASE_REPORT, "clef")


def test_a_users_schema_adds_types(read, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "clef"\n[entities.Time]\n[corpus.entities]\nDate = "Time"\n')
    corpus = read(CASE_REPORT, tmp_path / "mine.toml")
    assert (corpus.schema.name, corpus.entity_types) == ("mine", ["Time"])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('[corpus.entities]\nA = "Conditon"', "unknown 'Conditon'"),
        ('[[corpus.relations]]\nlabel = "A"', "needs a label and a name"),
        ('[corpus.flags]\ndenied = {A = ["B"]}', "unknown 'denied'"),
    ],
)
def test_mistakes_in_a_renaming_are_named(tmp_path, body, message):
    (tmp_path / "mine.toml").write_text(f'extends = "clef"\n{body}')
    with pytest.raises(InputError, match=message):
        Schema.load(tmp_path / "mine.toml")
