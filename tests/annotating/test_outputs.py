import csv
import gzip
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow.parquet
import pytest

import termino
from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.writer import write_lexicon
from termino.corpora import read_corpus
from termino.outputs import writer_class
from termino.outputs.csv import cell
from termino.outputs.writer import Options, Provenance
from termino.schema import Schema

NOTES = [
    {"id": "1", "text": "Seen today. No pneumonia.\r\nHas a cough.", "patient": "P1", "type": "letter"},
    {"id": "2", "text": "", "patient": "P2", "type": "letter"},
    {"id": "3", "text": "Ménière disease.", "patient": None, "type": "=1+1"},
]
EXPECTED = [("1", "No", None, False), ("1", "pneumonia", "C1", True), ("1", "cough", "C2", False)]
EXPECTED.append(("3", "Ménière disease", "C3", False))


@pytest.fixture
def written(annotate, jsonl):
    def write(name, *options):
        assert annotate(jsonl(*NOTES), "-o", name, *options).exit_code == 0
        return Path(name)

    return write


def csv_rows(path):
    with open(path, encoding="utf-8", newline="") as stream:  # noqa: PTH123
        return list(csv.DictReader(stream))


def facts(rows):
    return [(row["note_id"], row["text"], row["concept"] or None, row["negated"] in (True, "true")) for row in rows]


def test_json_lines_carry_columns_and_versions_and_can_be_read_again(written, annotate):
    path = written("out.jsonl")
    documents = list(map(json.loads, path.read_bytes().splitlines()))
    assert facts({"note_id": doc["id"], **entity} for doc in documents for entity in doc["entities"]) == EXPECTED
    assert [{key: document[key] for key in NOTES[0]} for document in documents] == NOTES
    assert documents[0]["termino"]["termino"] == termino.__version__
    assert annotate(path).stdout_bytes == path.read_bytes() == gzip.decompress(written("out.jsonl.gz").read_bytes())


def test_csv_has_a_row_to_an_entity_and_relations_beside_it(written):
    rows = csv_rows(written("out.csv"))
    assert facts(rows) == EXPECTED
    assert [(row["patient"], row["note_type"], row["type"]) for row in rows[2:]] == [
        ("P1", "letter", "Condition"),
        ("", "'=1+1", "Condition"),
    ]
    (relation,) = csv_rows("out.relations.csv")
    assert (relation["type"], relation["arg1_text"], relation["arg2_concept"]) == ("negation_modifies", "No", "C1")


@pytest.mark.parametrize("text", ["=A1", "+ve", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "\r=A1", '=F("a",1)'])
def test_no_cell_is_a_formula(text):
    assert next(csv.reader([cell(text)])) == [f"'{text}"]


def test_a_signed_number_stays_a_number():
    assert [cell(text) for text in ("-1.5", "+2", "a-b")] == ["-1.5", "+2", "a-b"]


def test_parquet_and_the_python_tables_agree(written, jsonl, small_lexicon):
    table = pyarrow.parquet.read_table(written("out.parquet"))
    assert facts(table.to_pylist()) == EXPECTED
    assert table.schema.metadata[b"lexicon_sources"] == b"test 1"
    pipeline = termino.Pipeline(small_lexicon)
    documents = list(pipeline.pipe(termino.read_notes(jsonl(*NOTES))))
    assert termino.to_arrow(documents).equals(table)
    assert termino.to_arrow(documents, "relations").equals(pyarrow.parquet.read_table("out.relations.parquet"))
    frame = termino.to_pandas(documents, pipeline=pipeline)
    assert (frame[frame.negated].text.tolist(), frame.attrs["mode"]) == (["pneumonia"], "rules")
    assert termino.to_arrow([]).num_rows == 0


def test_sqlite_has_sentences_versions_and_indexes(written, small_lexicon):
    with closing(sqlite3.connect(written("out.db"))) as database:
        query = """SELECT notes.id, entities.text, concept, negated, patient,
                          substr(notes.text, sentence_start + 1, sentence_end - sentence_start)
                   FROM entities JOIN notes USING (note)"""
        rows = database.execute(query).fetchall()
        assert [row[:4] for row in rows] == EXPECTED
        assert [row[4:] for row in rows[1:]] == [
            ("P1", "No pneumonia."),
            ("P1", "Has a cough."),
            (None, "Ménière disease."),
        ]
        assert database.execute("SELECT note, type, arg1, arg2 FROM relations").fetchall() == [
            (1, "negation_modifies", "T1", "T2")
        ]
        assert dict(database.execute("SELECT * FROM meta"))["lexicon_path"] == str(small_lexicon.resolve())
        plan = database.execute("EXPLAIN QUERY PLAN SELECT * FROM entities WHERE concept = 'C1'").fetchone()
        assert "USING INDEX" in plan[-1]


def test_omop_has_athenas_ids(written, tmp_path):
    source = Source("OMOP SNOMED", "v5")
    record = ConceptRecord("255848", "Pneumonia", source, [Term("pneumonia", source)], "Condition")
    record.codes = [("OMOP", "255848")]
    write_lexicon([record], tmp_path / "athena.db", Schema.load())
    (row,) = csv_rows(written("NOTE_NLP.csv", "--lexicon", "athena.db"))
    names = ["note_nlp_id", "note_id", "offset", "lexical_variant", "note_nlp_concept_id", "term_exists"]
    assert [row[name] for name in names] == ["1", "1", "15", "pneumonia", "255848", "N"]
    assert len(row) == 14
    assert "negated=true" in row["term_modifiers"]


def test_omop_invents_no_ids_for_another_lexicon(written):
    rows = csv_rows(written("out.omop.csv"))
    assert [(row["note_nlp_id"], row["note_nlp_concept_id"], row["term_exists"]) for row in rows] == [
        ("1", "0", "N"),
        ("2", "0", "Y"),
        ("3", "0", "Y"),
    ]


def test_brat_is_read_back_and_corrections_are_never_overwritten(written, annotate):
    folder = written("out.brat")
    documents = read_corpus(folder).documents
    assert facts({"note_id": doc.id, **entity.to_dict()} for doc in documents for entity in doc.entities) == EXPECTED
    assert documents[0].text == NOTES[0]["text"]
    (folder / "3.ann").write_text("T9\tLocus 0 7\tMénière\n", "utf-8")
    assert "modified since termino wrote it" in annotate("notes.jsonl", "-o", folder).stderr
    corrected = json.loads(annotate(folder, "--given-entities").stdout.splitlines()[-1])
    assert [(entity["type"], entity["text"]) for entity in corrected["entities"]] == [("Locus", "Ménière")]


def test_no_control_character_of_a_note_reaches_the_terminal(small_lexicon):
    pipeline = termino.Pipeline(small_lexicon)
    document = pipeline(termino.Document("a\x1b[2J", "No pneumonia.\x1b]0;x\x07\x9b1m\rCough\x08\u202e\x7f."))
    provenance = Provenance(pipeline.versions, small_lexicon, False, [], pipeline.schema)
    view, lines = (
        writer_class(name)(provenance, Options(colour=True)).render([document])[0].decode()
        for name in ("view", "jsonl")
    )
    assert "\x1b[31m\x1b[1m\x1b[9mpneumonia\x1b[0m" in view
    plain = re.sub("\x1b\\[\\d+m", "", view)
    assert plain.replace("\n", "").isprintable()
    assert re.search(r"pneumonia +Condition +C1 +pneumonia +negated", plain)
    assert "\x9b" not in lines
    assert json.loads(lines)["text"] == document.text


def test_sqlite_and_parquet_hold_the_same_entities(annotate, jsonl):
    text = "Amoxicillin 500 mg orally tds. BP 120/80 mmHg. ?pneumonia of left lung. Mother had cough. No cough. "
    notes = jsonl(*({"text": text * count} for count in range(8)))
    for output in ("out.db", "out.parquet"):
        assert annotate(notes, "-o", output).exit_code == 0
    expected = pyarrow.parquet.read_table("out.parquet").drop_columns("note_id")
    with closing(sqlite3.connect("out.db")) as database:
        names = ", ".join(f'"{name}"' for name in expected.column_names)
        found = database.execute(f"SELECT {names} FROM entities").fetchall()
    assert found == [tuple(row.values()) for row in expected.to_pylist()]
    assert all(any(expected[name].to_pylist()) for name in ("dose", "value", "cues", "family", "uncertain"))


def test_brat_names_differ_and_spans_hold_no_line_end(annotate, jsonl):
    whole = {"id": 1, "start": 0, "end": 16, "type": "Condition"}
    notes = jsonl(*({"id": id_, "text": "Ménière\n\fdisease", "entities": [whole]} for id_ in ("a", "a~2", "A", "a")))
    assert annotate(notes, "-o", "out.brat", "--given-entities").exit_code == 0
    assert {path.stem for path in Path("out.brat").glob("*.ann")} == {"a", "a~2", "A~3", "a~4"}
    assert Path("out.brat/a.ann").read_text("utf-8").startswith("T1\tCondition 0 7;9 16\tMénière disease\n")


def test_a_format_that_cannot_be_gzipped_says_so(annotate, jsonl):
    assert "leave out .gz" in annotate(jsonl(*NOTES), "-o", "out.html.gz", "--format", "html").stderr
