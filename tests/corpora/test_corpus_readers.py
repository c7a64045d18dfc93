import gzip
import json

import pytest

from termino.corpora import read_corpus
from termino.errors import InputError

TEXT = "Aspirin eased the chest pain ."
PUBTATOR = "7|t|Aspirin eased\n7|a|the chest pain .\n7\t0\t7\tAspirin\tDrug\tD1\n7\t18\t28\tchest pain\tSign\t-1\n"
BIOC = """<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><document><id>7</id>
<passage><offset>0</offset><text>Aspirin eased</text>
<annotation id="a"><infon key="type">Drug</infon><infon key="MESH">D1</infon>
<location offset="0" length="7"/><text>Aspirin</text></annotation></passage>
<passage><offset>14</offset><sentence><offset>14</offset><text>the chest pain .</text>
<annotation id="b"><infon key="type">Sign</infon><location offset="18" length="10"/></annotation></sentence></passage>
<relation><infon key="type">treats</infon><node refid="a"/><node refid="b"/></relation></document></collection>"""
BIOC_PASSAGE = {
    "offset": 0,
    "text": TEXT,
    "annotations": [
        {"id": "a", "infons": {"type": "Drug"}, "locations": [{"offset": 0, "length": 7}]},
        {"id": "b", "infons": {"type": "Sign"}, "locations": [{"offset": 18, "length": 10}]},
    ],
    "relations": [{"infons": {"type": "treats"}, "nodes": [{"refid": "a"}, {"refid": "b"}]}],
}
GATE = """<GateDocument><TextWithNodes><Node id="0"/>Aspirin<Node id="7"/> eased the <Node id="18"/>chest pain<Node
id="28"/> .</TextWithNodes><AnnotationSet><Annotation Id="9" Type="Guess" StartNode="0" EndNode="18"/></AnnotationSet>
<AnnotationSet Name="Key"><Annotation Id="1" Type="Drug" StartNode="0" EndNode="7"/>
<Annotation Id="2" Type="Sign" StartNode="18" EndNode="28"/></AnnotationSet>
<RelationSet Name="Key"><Relation Id="3" Type="treats" Members="1;2"/></RelationSet></GateDocument>"""
DOCCANO = {
    "text": TEXT,
    "entities": [
        {"id": 0, "start_offset": 0, "end_offset": 7, "label": "Drug"},
        {"id": 1, "start_offset": 18, "end_offset": 28, "label": "Sign"},
    ],
    "relations": [{"from_id": 0, "to_id": 1, "type": "treats"}],
}
REGIONS = [
    {"start": 0, "end": 8, "text": "Aspirin ", "labels": ["Drug"]},
    {"start": 18, "end": 28, "text": "chest pain", "labels": ["Sign"]},
]
RESULTS = [
    *({"id": f"r{number}", "type": "labels", "value": value} for number, value in enumerate(REGIONS)),
    {"type": "relation", "from_id": "r1", "to_id": "r0", "direction": "left", "labels": ["treats"]},
]
TASK = {
    "data": {"ward": "4", "body": TEXT},
    "annotations": [{"result": RESULTS}, {"result": [], "was_cancelled": True}],
}
OURS = {
    "text": TEXT,
    "entities": [{"id": 1, "start": 0, "end": 7, "type": "Drug"}, {"id": 2, "start": 18, "end": 28, "type": "Sign"}],
    "relations": [{"type": "treats", "arg1": 1, "arg2": 2}],
}
WITH_RELATIONS = {
    "brat": {"n.txt": TEXT, "n.ann": "T1\tDrug 0 7\tAspirin\nT2\tSign 18 28\tchest pain\nR1\ttreats Arg2:T2 Arg1:T1\n"},
    "bioc-xml": {"n.xml": BIOC},
    "bioc-json": {"n.json": json.dumps({"documents": [{"id": "7", "passages": [BIOC_PASSAGE]}]})},
    "gate": {"n.xml": GATE},
    "i2b2": {
        "txt/n.txt": TEXT,
        "concept/n.con": 'c="aspirin" 1:0 1:0||t="Drug"\nc="chest pain" 1:3 1:4||t="Sign"\n',
        "rel/n.rel": 'c="aspirin" 1:0 1:0||r="treats"||c="chest pain" 1:3 1:4\n',
    },
    "doccano": {"n.jsonl": json.dumps(DOCCANO, indent=2)},
    "label-studio": {"n.json": json.dumps([TASK], indent=2)},
    "jsonl": {"n.txt": json.dumps(OURS) + "\n\n"},
}
SPANS_ONLY = {
    "pubtator": {"n.txt": PUBTATOR},
    "iob2": {"n.tsv": "Aspirin\tB-Drug\neased\tO\nthe\tO\nchest\tB-Sign\npain\tI-Sign\n.\tO\n"},
    "iob1": {"n": "-DOCSTART- -X- O\n\nAspirin N I-Drug\neased V O\nthe D O\nchest N I-Sign\npain N I-Sign\n. . O\n"},
    "bioes": {"n.conll": "# id = 1\nAspirin S-Drug\neased O\nthe O\nchest B-Sign\npain E-Sign\n. O"},
    "doccano-spans": {"n.jsonl": json.dumps({"text": TEXT, "label": [[0, 7, "Drug"], [18, 28, "Sign"]]})},
    "label-studio-min": {"n.json": json.dumps([{"text": TEXT, "label": REGIONS}])},
}
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


def found(document):
    return [(entity.text, entity.type) for entity in document.entities]


def links(document):
    texts = {entity.id: entity.text for entity in document.entities}
    return [(relation.type, texts[relation.arg1], texts[relation.arg2]) for relation in document.relations]


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("form", WITH_RELATIONS | SPANS_ONLY)
def test_every_format_gives_the_same_document(read, form, saved):
    corpus = read({name: SAVED_AS[saved](text) for name, text in (WITH_RELATIONS | SPANS_ONLY)[form].items()})
    [document] = corpus.documents
    assert document.text == TEXT
    assert found(document) == [("Aspirin", "Drug"), ("chest pain", "Sign")]
    assert links(document) == [("treats", "Aspirin", "chest pain")] * (form in WITH_RELATIONS)
    assert corpus.report.faults == []


def test_pubtator_ids_and_concept_relations(read):
    rows = "7\t8\t13\teased\tAct\t D2+D3|OMIM:4\tparts\n7\tCID\tD1\tD2\n"
    [document] = read({"n.txt.gz": gzip.compress((PUBTATOR + rows).encode())}).documents
    assert [entity.concept for entity in document.entities] == ["D1", "D2|D3|OMIM:4", None]
    assert document.metadata == {"concept_relations": [["CID", "D1", "D2"]]}


def test_gsc_blocks(read):
    documents = read({"n.tsv": "1\r\nShort stature.\r\n0\t13\tShort stature\tHP:1\r\n\r\n2\r\nWell.\r\n"}).documents
    assert [(each.id, [entity.concept for entity in each.entities]) for each in documents] == [
        ("1", ["HP:1"]),
        ("2", []),
    ]


def test_brat_events_attributes_fragments_and_nesting(read):
    annotations = """T1\tSign 0 4;15 18\tleft leg
T2\tSite 5 8\tand
T3\tSide 0 4\tleft
E1\tSign:T1 Where2:T3
A1\tNegation E1
A2\tTREND E1 UP
N1\tReference T1 ICD:A17.0+\tname
#1\tAnnotatorNotes T1\tnot sure
*\tOR T2 E1
"""
    [document] = read({"n.txt": "left and right leg", "n.ann": annotations}).documents
    sign, side, gap = document.entities
    assert (sign.fragments, sign.negated, sign.concept) == ([(0, 4), (15, 18)], True, "ICD:A17.0+")
    assert sign.attributes == {"TREND": "UP", "AnnotatorNotes": "not sure"}
    assert (side.parent, gap.parent) == ("T1", None)
    assert [(each.type, each.arg1, each.arg2) for each in document.relations] == [
        ("Where", "T1", "T3"),
        ("OR", "T2", "T1"),
    ]


@pytest.mark.parametrize(
    ("text", "offsets"),
    [
        ("a\r\nb\r\ngout", "6 10"),
        ("a\r\nb\r\ngout", "4 8"),
        ("a\nb\ngout", "6 10"),
        ("🙂 gout", "3 7"),
        ("µµ gout", "5 9"),
    ],
)
def test_offsets_in_other_units_are_recognised_by_their_quotes(read, text, offsets):
    [document] = read({"n.txt": text, "n.ann": f"T1\tSign {offsets}\tgout\n"}).documents
    assert (document.text, found(document)) == (text, [("gout", "Sign")])


def test_faults_are_reported_by_line_and_the_rest_is_kept(read):
    annotations = "T1\tDrug 0 7\tAspirin\nT2\tSign 17 27\tchest pain\nT3\tSign 90 95\tx\nR1\tr Arg1:T1 Arg2:T9\noops\n"
    corpus = read({"n.txt": TEXT, "n.ann": annotations + "R2\tr Arg1:T1 Arg2:T2\n"})
    assert found(corpus.documents[0]) == [("Aspirin", "Drug")]
    assert [(loss.line, loss.reason, loss.fault) for loss in corpus.report.losses] == [
        (2, "its offsets do not give the text that it quotes", True),
        (3, "its offsets are outside the text or out of order", True),
        (4, "an argument is not an entity of the document", True),
        (5, "it is not brat standoff", True),
        (6, "an argument was dropped", False),
    ]
    assert "chest" not in "".join(map(str, corpus.report.losses))


def test_i2b2_assertions_set_flags(read):
    concept = 'c="gout" 2:1 2:1||t="problem"'
    [document] = read({"n.txt": "Seen .\nNo  gout", "n.con": concept, "n.ast": f'{concept}||a="absent"'}).documents
    assert [(entity.start, entity.negated) for entity in document.entities] == [(11, True)]


def test_copies_are_dropped_and_namesakes_are_numbered(read):
    corpus = read({"a.txt": PUBTATOR, "b.txt": PUBTATOR, "c.txt": "7|t|Other\n", "d.txt": "A plain note."})
    assert [document.id for document in corpus.documents] == ["7", "7~2"]
    assert corpus.report.counts() == {
        ("document", "it repeats an earlier one"): 1,
        ("file", "it has no annotations in a known format"): 1,
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("n.ann", "T1\tA 0 1\tx", "its text is missing"),
        ("n.txt", "A plain note.", "not an annotated corpus"),
        ("n.txt", "", "the file is empty"),
        ("n.tsv", "My title\n1\nGout.\n0\t4\tGout\tHP:1", "line 1: a block is"),
        ("n.json", "[]", "holds no annotated documents"),
        ("n.jsonl", '{"text": "a"}\n{"text": "b"', "line 2: not valid JSON"),
        ("n.jsonl", '{"text": "a"}\n{"text": "b", "entities": [{"start": 0}]}', "line 2: .* lacks 'end'"),
        ("n.jsonl", '{"text": "a", "label": [["x", 1, "A"]]}', "line 1: .* wrong kind"),
        ("n.jsonl", '{"text": null}', "must be a string"),
        ("n.xml", "<collection>\n<document></collection>", "line 2: not valid XML"),
        ("n.conll", "a O\nb O\nc\n", "line 3: a CoNLL line needs"),
    ],
)
def test_unreadable_files_name_their_fault(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_corpus(tmp_path / name)


@pytest.mark.parametrize("span", [[5, 9], [3, 7]])
def test_doccano_counts_utf16_units_unless_code_points_fit_better(read, span):
    [document] = read({"n.jsonl": json.dumps({"text": "🙂🙂 gout today", "label": [[*span, "Sign"]]})}).documents
    assert found(document) == [("gout", "Sign")]


def test_an_export_from_pubtator_3(read):
    roles = {"score": "0.9", "role1": {"identifier": "MESH:D1"}, "role2": {"identifier": "MESH:D2"}, "type": "Treat"}
    relation = {"infons": roles, "nodes": [{"refid": "0", "role": "0,1"}]}
    export = {"PubTator3": [{"id": "7", "passages": [BIOC_PASSAGE], "relations": [relation]}]}
    [document] = read({"n.json": json.dumps(export)}).documents
    assert (len(document.entities), document.metadata) == (2, {"concept_relations": [["Treat", "MESH:D1", "MESH:D2"]]})


def test_label_studios_conll_has_a_document_for_each_task(read):
    corpus = read({"n.conll": "-DOCSTART- -X- O\nGout -X- _ B-Sign\n\nWell -X- _ O\n"})
    assert [document.text for document in corpus.documents] == ["Gout", "Well"]


def test_a_label_studio_task_with_no_text_of_its_own_is_refused(read):
    with pytest.raises(InputError, match="the address of its text"):
        read({"n.json": json.dumps([TASK | {"data": {"text": "/data/upload/1/note.txt"}}])})


def test_gate_relations_outside_the_gold_set_are_no_fault(read):
    other = '<RelationSet><Relation Id="4" Type="guess" Members="9;1"><UserData/></Relation></RelationSet>'
    corpus = read({"n.xml": GATE.replace("</GateDocument>", f"{other}</GateDocument>")})
    assert (len(corpus.documents[0].relations), corpus.report.faults) == (1, [])
    assert corpus.report.counts()["relation", "its annotation set is not the gold standard"] == 1
