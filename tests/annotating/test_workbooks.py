"""No sheet or cell of a workbook is dropped silently."""

import json
import zipfile

import openpyxl
import pytest

import termino


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def replace_in_sheet(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(old, new))


def read_ids(result):
    return [json.loads(line)["id"] for line in result.stdout.splitlines()]


def test_each_sheet_with_another_header_is_reported(annotate):
    other_rows = [["id", "Letter"], [2, "Pneumonia."]]
    write_workbook("a.xlsx", Dec=other_rows, Jan=[["id", "text"], [1, "Cough."]], Feb=other_rows, Empty=[])
    result = annotate("a.xlsx")
    assert (result.exit_code, read_ids(result)) == (3, ["1"])
    assert [f"sheet {name!r}" in result.stderr for name in ("Dec", "Feb", "Empty")] == [True, True, False]
    assert annotate("a.xlsx", "--table", "Jan").exit_code == 0


def test_a_skipped_sheet_of_a_term_list_is_a_warning(tmp_path):
    terms = [["id", "term", "type"], [1, "gout", "Condition"]]
    path = write_workbook(tmp_path / "a.xlsx", Terms=terms, Drugs=[["key", "label"], [2, "aspirin"]])
    (warning,) = termino.build_lexicon(path, tmp_path / "a.db").tally.warnings
    assert "sheet 'Drugs'" in warning


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([2, '=A1&"x"', "A"], "column 'text' has no stored value"),
        (["=1+1", "Cough.", "A"], "column 'id' has no stored value"),
        ([2, "Cough.", "=A1"], "column 'ward' has no stored value"),
        (["=1+1", "=A1", "=A1"], "no stored value"),
        ([2, "#REF!", "A"], "column 'text' gives the error #REF!"),
    ],
)
def test_a_row_whose_formula_has_no_value_is_reported(annotate, row, message):
    write_workbook("a.xlsx", Notes=[["id", "text", "ward"], [1, "Cough.", None], row, [3, "Cough.", "#N/A"]])
    result = annotate("a.xlsx")
    assert (result.exit_code, read_ids(result)) == (3, ["1", "3"])
    assert "line 3" in result.stderr and message in result.stderr


def test_a_formula_in_an_unused_column_is_ignored(annotate):
    write_workbook("a.xlsx", Notes=[["id", "text", "age"], [1, "Cough.", "=2027-1950"]])
    assert annotate("a.xlsx", "--keep", "").exit_code == 0


@pytest.mark.parametrize("value", ["Cough.", ""])
def test_a_stored_formula_value_is_read(tmp_path, value):
    path = write_workbook(tmp_path / "a.xlsx", Notes=[["id", "text"], [1, "=C1"]])
    replace_in_sheet(path, b'"B2"><f>C1</f><v />', f'"B2" t="str"><f>C1</f><v>{value}</v>'.encode())
    assert [note.text for note in termino.read_notes(path)] == [value]


def test_a_sheet_extension_gives_no_warning(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", Notes=[["id", "text"], [1, "Cough."]])
    data_validation = b'<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"/></extLst>'
    replace_in_sheet(path, b"</worksheet>", data_validation + b"</worksheet>")
    assert [note.text for note in termino.read_notes(path)] == ["Cough."]
