"""CSV and Parquet keep every column of the input, and their two tables can be joined."""

import io
import json
from pathlib import Path

import pandas
import pytest

import termino

PADDING = " " * 300_000  # ends a chunk
LATE_COLUMNS = [
    {"id": "a", "text": f"No cough.{PADDING}", "ward": 'say "A",\r\nB'},
    {"id": "b", "text": f"No cough.{PADDING}", "bed": "=1"},
    {"id": "c", "text": "No cough.", "type": "letter", "ward": "C"},
]


def read_table(source):
    if str(source).endswith(".parquet"):
        return pandas.read_parquet(source).fillna("")
    return pandas.read_csv(source, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("source", ["notes.jsonl", "-"])
@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet"])
def test_columns_that_first_appear_late_are_written(annotate, jsonl, source, suffix):
    result = annotate(source, "-o", f"out.{suffix}", stdin=jsonl(*LATE_COLUMNS).read_text())
    assert (result.exit_code, result.stderr) == (0, "")
    bed = "=1" if suffix == "parquet" else "'=1"
    expected = [["a", 'say "A",\r\nB', "", ""], ["b", "", bed, ""], ["c", "C", "", "letter"]]
    entities, relations = read_table(f"out.{suffix}"), read_table(f"out.relations.{suffix}")
    assert relations[["note_id", "ward", "bed", "note_type"]].values.tolist() == expected
    assert entities[entities.concept == "C2"].iloc[:, :4].values.tolist() == expected


def test_csv_in_a_pipe_has_the_late_columns_of_files(annotate, jsonl):
    annotate(jsonl(*LATE_COLUMNS), "-o", "out.csv")
    assert annotate("notes.jsonl", "--format", "csv").stdout_bytes == Path("out.csv").read_bytes()


def test_a_late_column_from_pipe_to_pipe_is_an_error(annotate):
    lines = "\n".join(map(json.dumps, LATE_COLUMNS))
    result = annotate("-", "--format", "csv", stdin=lines)
    assert (result.exit_code, "'bed'" in result.stderr, "--keep" in result.stderr) == (1, True, True)
    result = annotate("-", "--format", "csv", "--keep", "bed", stdin=lines)
    assert read_table(io.BytesIO(result.stdout_bytes)).bed.tolist() == ["", "", "'=1", "'=1", "", ""]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("key", ["note", "note_id"])
def test_tables_join_when_note_ids_repeat(annotate, jsonl, suffix, key):
    texts = ["No cough.", f"No pneumonia.{PADDING}", "Denies cough."]
    result = annotate(jsonl(*({"id": "1", "text": text} for text in texts)), "-o", f"out.{suffix}")
    assert (result.exit_code, result.stderr.count("the id of note '1' is repeated")) == (0, 1)
    entities, relations = read_table(f"out.{suffix}"), read_table(f"out.relations.{suffix}")
    joined = relations.merge(entities, left_on=[key, "arg2"], right_on=[key, "id"])
    assert joined.text.tolist() == ["cough", "pneumonia", "cough"]
    assert (set(entities.note_id), relations.note.astype(int).tolist()) == ({"1"}, [1, 2, 3])


def test_python_tables_have_the_same_key(small_lexicon):
    documents = termino.Pipeline(small_lexicon).pipe([termino.Document("1", "Cough.")] * 2)
    assert termino.to_pandas(documents)[["note_id", "id", "note"]].values.tolist() == [["1", "T1", 1], ["1", "T1~2", 2]]
