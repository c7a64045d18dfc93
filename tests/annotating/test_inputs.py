import csv
import datetime
import gzip
import json
import random
import sqlite3
from contextlib import closing

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from termino import read_notes
from termino.errors import InputError

TEXT = 'Ménière’s disease,\r\n"dizzy" again.'
ROWS = [{"Note ID": "007", "patient": "P1", "Text": TEXT}, {"Note ID": "8", "patient": "P2", "Text": "Cough."}]
CSV = 'Note ID,patient,Text\r\n007,P1,"Ménière’s disease,\r\n""dizzy"" again."\r\n8,P2,Cough.\r\n'
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def write_xlsx(path):
    book = openpyxl.Workbook()
    for row in [["An export"], [], list(ROWS[0]), *(row.values() for row in ROWS)]:
        book.active.append([cell.replace("\r", "_x000D_") for cell in row])
    book.save(path)


def write_sqlite(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript('CREATE TABLE other (x); CREATE TABLE letters ("Note ID", patient, Text)')
        database.executemany("INSERT INTO letters VALUES (?, ?, ?)", [tuple(row.values()) for row in ROWS])


SAVED = {
    "a.jsonl": LINES.encode(),
    "a.jsonl.gz": gzip.compress(LINES.encode()),
    "lines.json": LINES.encode("utf-8-sig"),
    "list.json": json.dumps(ROWS, indent=1).encode(),
    "unknown-ending": LINES.encode(),
    "A.CSV": CSV.encode("cp1252"),
    "a.csv.gz": gzip.compress(CSV.encode("utf-16")),
    "a.xlsx": write_xlsx,
    "a.parquet": lambda path: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), path),
    "a.db": write_sqlite,
}


def read(path, **options):
    faults = []
    notes = [(note.id, note.text) for note in read_notes(path, on_fault=faults.append, **options)]
    return notes, [(fault.line, fault.cause) for fault in faults]


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_notes(tmp_path, name):
    path, saved = tmp_path / name, SAVED[name]
    saved(path) if callable(saved) else path.write_bytes(saved)
    notes = [(note.id, note.text, note.metadata) for note in read_notes(path)]
    assert notes == [("007", TEXT, {"patient": "P1"}), ("8", "Cough.", {"patient": "P2"})]


def test_a_folder_is_read_in_order_without_hidden_files(tmp_path):
    (tmp_path / "ward").mkdir()
    for name in ("b.txt", "ward/a.1.TXT", ".hidden.txt", "scan.png"):
        (tmp_path / name).write_bytes(b"One.\r\nTwo.")
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"Packed."))
    assert read(tmp_path) == ([("a", "Packed."), ("b", "One.\r\nTwo."), ("ward/a.1", "One.\r\nTwo.")], [])


def test_files_of_one_name_get_different_ids(tmp_path):
    paths = [tmp_path / folder / "note.txt" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text("Cough.")
    assert [note.id for note in read_notes(paths)] == [path.as_posix() for path in paths]


def test_chosen_columns_do_not_clash_with_the_usual_names(jsonl):
    path = jsonl({"id": 1, "text": "title", "key": 5.0, "letter": "Cough.", "ward": "A"})
    (note,) = read_notes(path, "key", "letter")
    assert (note.id, note.text) == ("5", "Cough.")
    assert note.metadata == {"source_id": 1, "source_text": "title", "ward": "A"}
    assert next(read_notes(path, "key", "letter", keep=["Ward"])).metadata == {"ward": "A"}


def test_parquet_values_become_json_values(tmp_path):
    row = {"id": 12, "text": "Cough.", "date": datetime.date(2020, 1, 2)}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "a.parquet")
    (note,) = read_notes(tmp_path / "a.parquet")
    assert (note.id, note.metadata) == ("12", {"date": "2020-01-02"})


def test_bad_json_lines_are_named_and_the_rest_kept(jsonl):
    bad = ['{"id": "b", "text": "secret', {"id": "c", "text": None}, {"id": "d", "text": 5}, "[1]"]
    notes, faults = read(jsonl({"id": "a", "text": "One."}, *bad, "", {"text": "Two."}))
    assert notes == [("a", "One."), ("notes-7", "Two.")]
    assert [(line, cause[:8]) for line, cause in faults] == [
        (2, "note 'b'"),
        (3, "note 'c'"),
        (4, "note 'd'"),
        (5, "a note m"),
    ]
    assert "secret" not in str(faults)


@pytest.mark.parametrize(
    "row",
    [
        "2,one,too many",
        "2",
        '2,"never closed',
        '2,"never closed\n',
        '2,"said "ouch" twice"',
        '2,"said "ouch" and\ncough, fever\nthen left"',
    ],
)
@pytest.mark.parametrize("last", ["Four.", '"Four,\nand more."'])
def test_a_bad_csv_row_does_not_take_others_with_it(tmp_path, row, last):
    path = tmp_path / "a.csv"
    path.write_bytes(f'id,text\n1,"One\nline more."\n{row}\n3,Three.\n4,{last}\n5\n'.encode())
    notes, faults = read(path)
    assert notes == [("1", "One\nline more."), ("3", "Three."), ("4", last.strip('"'))]
    assert [line for line, _ in faults] == [4, 7 + row.count("\n") + last.count("\n")]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    path = tmp_path / "a.csv"
    path.write_bytes(f"id,text\n1,{'plain ' * 400_000}\n2,Ménière’s disease\n".encode(encoding))
    assert read(path)[0][1] == ("2", "Ménière’s disease")


def test_a_binary_file_is_no_note(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 9)
    (tmp_path / "b.txt").write_text("Cough.")
    assert read(tmp_path) == ([("b", "Cough.")], [(None, "this is not text in one encoding; save it as UTF-8")])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"id,words\n1,Cough.\n", "--text-column"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-20], "cut short"),
        ("a.parquet", b"not parquet", "not a Parquet file"),
        ("a.db", b"not a database" * 20, "SQLite"),
        ("a.xlsx", b"not a workbook", "not an xlsx workbook"),
        ("a.pdf", b"%PDF-1.4", "does not read .pdf"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        list(read_notes(tmp_path / name))


@pytest.mark.parametrize(
    ("stdin", "options", "id_"),
    [
        ("Cough.", [], "stdin"),
        ('{"id": "j", "text": "Cough."}', [], "j"),
        ("id;text\nc;Cough.", ["--input-format", "csv"], "c"),
    ],
)
def test_standard_input(annotate, stdin, options, id_):
    document = json.loads(annotate("-", *options, stdin=stdin).stdout)
    assert (document["id"], document["text"], document["entities"][0]["concept"]) == (id_, "Cough.", "C2")


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_stray_byte_in_utf8_is_named_and_garbles_nothing(tmp_path, name):
    (tmp_path / name).write_bytes("id,text\n1,Ménière’s\n2,37".encode() + b"\xb0C\n")
    with pytest.raises(InputError, match="line 3: a byte here is not UTF-8"):
        list(read_notes(tmp_path / name))


def test_windows_text_that_happens_to_be_utf8_in_part_is_read(tmp_path):
    (tmp_path / "a.txt").write_bytes("CAFÉ’S naïve café…”".encode("cp1252"))
    assert read(tmp_path) == ([("a", "CAFÉ’S naïve café…”")], [])


def test_spreadsheet_cells_are_read_as_they_are_shown(tmp_path):
    cells = [(250, "0.00"), (8.45, "000.00"), (1.25, "0.0"), (True, "General"), (9.00000000000003e17, "0")]
    book = openpyxl.Workbook()
    book.active.append(["text", *"abcde"])
    book.active.append(["Cough.", *(value for value, _ in cells)])
    for cell, (_, shown_as) in zip(book.active[2][1:], cells, strict=True):
        cell.number_format = shown_as
    book.save(tmp_path / "a.xlsx")
    (note,) = read_notes(tmp_path / "a.xlsx")
    assert list(note.metadata.values()) == ["250.00", "008.45", "1.25", "TRUE", "9.00000000000003E+17"]


def test_sqlite_generated_columns_and_blobs(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute("CREATE TABLE letters (number, text, id AS ('n' || number))")
        database.executemany("INSERT INTO letters VALUES (?, ?)", [(1, "café".encode()), (2, "café".encode("cp1252"))])
    notes, faults = read(tmp_path / "a.db")
    assert notes == [("n1", "café")]
    assert faults == [(2, "note 'n2': this is not text in one encoding; save it as UTF-8")]


def test_a_given_entity_that_is_dropped_is_reported(annotate, tmp_path):
    (tmp_path / "a.txt").write_text("Cough.")
    (tmp_path / "a.ann").write_text("T1\tCondition 0 5\tCough\nT2\tCondition 9 12\tflu\n")
    result = annotate("a.txt", "--given-entities")
    assert [entity["text"] for entity in json.loads(result.stdout)["entities"]] == ["Cough"]
    assert "a.ann, line 2: entity Condition dropped" in result.stderr


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_whatever_a_csv_writer_saves_is_read_whole(tmp_path, delimiter):
    chance = random.Random(delimiter)
    pieces = ["a", "b c", "é", '"', '""', ",", ";", "\t", "|", "\n", "\r\n", " ", "#"]
    rows = [(str(number), "".join(chance.choices(pieces, k=chance.randrange(8)))) for number in range(2000)]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([("id", "text"), *rows])
    assert read(tmp_path / "a.csv") == (rows, [])
