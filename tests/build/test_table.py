import openpyxl
import pytest

from termino.errors import InputError


@pytest.fixture
def from_csv(build, write):
    return lambda text, **options: build(write({"terms.csv": text}) / "terms.csv", **options)


def test_everything_comes_out_as_given(from_csv):
    built = from_csv('id,term,type\n007,"Cancer, Lung",Tumour\n2,cold,X\n007,"Lump, NOS",Tumour\n3,disease,X\n2,cold,X')
    assert built.concepts == {"007": ("Cancer, Lung", "Tumour"), "2": ("cold", "X"), "3": ("disease", "X")}
    assert {"Cancer, Lung", "Lung Cancer", "Lump, NOS"} <= set(built.strings("007"))
    assert built.strings("2") == ["cold"]
    assert built.found("a cold disease, and lung cancer") == ["2", "3", "007"]


def test_optional_columns(from_csv):
    built = from_csv(
        "ID;Term;Type;Name;Parents;Codes;Case sensitive;Semantic types;Abbreviation\n"
        "1;heart attack;;Myocardial infarction;2|3;ICD-10:I21.0|MSH:D009203;;T047;MI\n"
        "2;Charge;Own;;;;yes;;\n"
    )
    assert built.concepts["1"] == ("Myocardial infarction", "Condition")
    assert (built.parents("1"), built.codes("1")) == (["2", "3"], ["ICD10:I21.0", "MESH:D009203"])
    assert built.rows("SELECT text, abbreviation_of FROM strings WHERE abbreviation_of > ''") == [
        ("MI", "heart attack")
    ]
    assert built.found("MI, myocardial infarction; no charge but Charge") == ["1", "1", "2"]


def test_table_in_capitals(from_csv):
    built = from_csv("id,term,type\n1,GOUT,C\n2,AIDS,C\n3,ALL,C\n4,FAD,C\n4,FAMILIAL ALZHEIMER DISEASE,C\n")
    assert built.found("gout; all his hearing aids are a fad") == ["1"]
    assert built.found("he has AIDS and FAD") == ["2", "4"]


def test_spreadsheet(build, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Our terms"], [], ["Code", "Term"], [233604007, " lung\xa0fever "]):
        book.active.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert build(tmp_path / "terms.xlsx", type="C").concepts == {"233604007": ("lung fever", "C")}


def test_a_second_type_is_reported(from_csv):
    built = from_csv("id,term,type\n1,gout,A\n1,podagra,\n1,gouty toe,B\n2,ague\0,condition\n")
    assert built.concepts == {"1": ("gout", "A"), "2": ("ague", "condition")}
    assert "'condition' is kept apart from 'Condition'" in built.tally.warnings[1]
    assert "line 4: this id has another type" in built.tally.warnings[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",gout,C,", "the id is empty"),
        ("1,,C,", "the term is empty"),
        ("1,gout,,", "the type is empty"),
        ("9.99E+17,gout,C,", "a spreadsheet has rounded"),
        ("1,gout,C,perhaps", "case_sensitive is 'perhaps'"),
    ],
)
def test_faults(from_csv, row, message):
    with pytest.raises(InputError, match=f"terms.csv, line 2: {message}"):
        from_csv(f"id,term,type,case_sensitive\n{row}\n")
