"""Ordinary slips lose nothing, and give no wrong result."""

import json
from pathlib import Path

import openpyxl
import pandas
import pytest
from click.testing import CliRunner

import termino
from termino.cli import main


def texts(result):
    return [json.loads(line)["text"] for line in result.stdout.splitlines()]


@pytest.fixture
def note(annotate):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("No cough.")
    return "notes/a.txt"


@pytest.mark.parametrize("name", ["facts.csv", "facts.parquet", "facts.omop.csv"])
def test_results_among_the_notes_are_not_read_as_notes(annotate, note, name):
    annotate("notes", "-o", f"notes/{name}")
    result = annotate("notes")
    assert (result.exit_code, texts(result)) == (0, ["No cough."])
    assert "table of results" in annotate(f"notes/{name}").stderr


@pytest.mark.parametrize("delimiter", ",;|\t")
@pytest.mark.parametrize(
    ("title", "header", "options"),
    [
        ("", ("note_id", "text"), []),
        ("", ('"ID"', '"Note Text"'), []),
        ("", ("Patient", "Note"), []),
        ("Letters, March\r\n\r\n", ("id", "text"), []),
        ("", ("MRN", "Letter"), ["--text-column", "letter"]),
    ],
)
def test_a_table_saved_as_text_is_not_one_note(annotate, delimiter, title, header, options):
    Path("export.txt").write_text(
        f"{title}{delimiter.join(header)}\r\n1{delimiter}Cough.\r\n2{delimiter}Pneumonia.\r\n"
    )
    result = annotate("export.txt", *options)
    assert (result.exit_code, result.stdout, "--input-format" in result.stderr) == (1, "", True)
    assert texts(annotate("export.txt", *options, "--input-format", "csv")) == ["Cough.", "Pneumonia."]
    assert len(texts(annotate("export.txt", *options, "--input-format", "text"))) == 1


@pytest.mark.parametrize("title", ["", "// exported today\n"])
def test_json_lines_saved_as_text_is_not_one_note(annotate, title):
    Path("export.txt").write_text(title + '{"id": 1, "text": "Cough."}\n' * 2)
    assert "--input-format jsonl" in annotate("export.txt").stderr
    assert texts(annotate("export.txt", "--input-format", "jsonl")) == ["Cough."] * 2


@pytest.mark.parametrize(
    "header",
    ["id,Letter", "PatientID|Letter", "MRN;Letter", "nhs_number|Letter", "Accession\tReport", "PatientNo,Letter"],
)
def test_a_table_with_an_unusual_text_column_is_not_one_note(annotate, header):
    table = f"{header}\n1{header[-7]}Cough.\n"
    assert "--input-format" in annotate("-", stdin=table).stderr


@pytest.mark.parametrize(
    "text",
    [
        "Cough, fever\nNausea, vomiting\n",
        "Report, dictated by the registrar on the ward today\nCough, no fever.\n",
        "Name: A Patient\tMRN: 123\nDOB: 1/2/1950\tSex: F\nCough.",
        "Seen today.\n\nDate | Note\n1 May | Cough\n",
        "Thyroid, lipid\nBoth normal, no action.",
        "Note\nCough.\n",
        "Unstable angina;\nHistory of stroke;\nCurrent pregnancy;\n",
        "Report, final\nNo fracture, no effusion.\n",
        "Progress Note | ID\nDate: 2024-01-01 | Ward 3\n",
        "MRN\tDOB\tWard\n1\t1/2/1950\tA\nSeen today with a cough.\n",
        "Test\tValue\nSodium\t140\nPotassium\t4.1\n",
        'She said, "no cough\n' * 3000,
    ],
    ids=range(12),
)
def test_a_note_with_delimiters_is_one_note(annotate, text):
    Path("a.txt").write_text(text)
    assert texts(annotate("a.txt")) == [text]


def test_every_visible_sheet_of_notes_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    for name, rows in {
        "Jan": [["text"], ["Cough."]],
        "Feb": [["ward", "note"], ["3", "Rash."]],
        "Old": [["text"], ["Gout."]],
    }.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "year.xlsx")
    assert [(n.id, n.text) for n in termino.read_notes(path)] == [("year-2", "Cough."), ("year-Feb!2", "Rash.")]
    assert [(n.text, n.metadata) for n in termino.read_notes(path, table="feb", keep="ward")] == [
        ("Rash.", {"ward": "3"})
    ]
    with pytest.raises(termino.TerminoError, match="no sheet 'Mar'"):
        list(termino.read_notes(path, table="Mar"))


def test_a_data_frame_is_not_taken_for_its_column_names(small_lexicon):
    pipeline, frame = termino.Pipeline(small_lexicon), pandas.DataFrame({"id": [7], "text": ["Cough."]})
    for call in (pipeline.pipe, termino.Matcher(pipeline.lexicon).match):
        with pytest.raises(termino.TerminoError, match="not a DataFrame"):
            call(frame)
    table = termino.to_pandas(pipeline.pipe(map(termino.Document, frame["id"], frame["text"], strict=True)))
    assert table[["note_id", "concept"]].values.tolist() == [["7", "C2"]]


def test_a_percentage_is_no_score(small_lexicon):
    with pytest.raises(termino.TerminoError, match="from 0 to 1"):
        termino.Pipeline(small_lexicon, min_score=96)


def test_the_view_shows_the_codes_that_were_asked_for():
    arguments = ["annotate", "-", "--mode", "exact", "--codes", "ICD-10", "--format", "view"]
    assert "ICD10CM J18" in CliRunner().invoke(main, arguments, input="Pneumonia.").stdout
