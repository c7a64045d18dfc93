"""One rule for every output: only an unmodified output of the same kind is replaced, and never an input."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from termino.resources import cache_folder

STORED = Path(__file__).parent.parent / "stored"
RESULT_SUFFIXES = ["jsonl", "jsonl.gz", "csv", "csv.gz", "parquet", "db", "omop.csv", "html", "txt"]
COMMANDS_WITH_SIGNATURE = [
    *(f"annotate gold.jsonl -o out.{suffix}" for suffix in RESULT_SUFFIXES),
    "annotate gold.jsonl --format csv -o out.txt",
    "evaluate gold.jsonl -o out.html",
    "train gold.jsonl -o out.model",
    "lexicon build terms.csv -o out.db",
]
COMMANDS_WITHOUT_SIGNATURE = [
    *(f"corpus convert gold.jsonl -o out.{suffix}" for suffix in ("jsonl", "conll", "pubtator")),
    "lexicon learn gold.jsonl -o out.txt",
    "lexicon tune gold.jsonl -o out.txt",
]
FILE_COMMANDS = COMMANDS_WITH_SIGNATURE + COMMANDS_WITHOUT_SIGNATURE
DIRECTORY_COMMANDS = ["annotate gold.jsonl -o out.brat", "corpus convert gold.jsonl -o out"]


def get_output_path(command):
    return Path(command.split()[-1])


@pytest.fixture
def assert_rejected(run_command, read_files):
    def check(command, message="--force"):
        files_before = read_files()
        result = run_command(command)
        assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
        assert read_files() == files_before

    return check


@pytest.fixture
def delete_receipts():
    return lambda: shutil.rmtree(cache_folder() / "receipts")


@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_a_users_file_needs_force_and_an_earlier_output_does_not(run_command, assert_rejected, command):
    path = get_output_path(command)
    path.write_text("id,Letter\n2,Has gout\n")
    assert_rejected(command)
    assert run_command(f"{command} --force").exit_code == 0
    assert b"id,Letter" not in path.read_bytes()
    assert run_command(command).exit_code == 0
    with path.open("ab") as stream:
        stream.write(b"\n")
    assert_rejected(command, "modified since termino wrote it")


@pytest.mark.parametrize("command", COMMANDS_WITH_SIGNATURE)
def test_an_output_from_another_machine_is_recognised_by_content(run_command, delete_receipts, command):
    run_command(command)
    delete_receipts()
    assert run_command(command).exit_code == 0


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("results-1.db", "annotate gold.jsonl"),
        ("model-1.model", "train gold.jsonl"),
        ("lexicon-1.db", "lexicon build terms.csv"),
    ],
)
def test_an_output_of_an_earlier_release_is_replaced(run_command, name, command):
    shutil.copy(STORED / name, name)
    assert run_command(f"{command} -o {name}").exit_code == 0


@pytest.mark.parametrize("has_receipt", [True, False])
@pytest.mark.parametrize(
    ("first_command", "second_command"),
    [
        ("annotate gold.jsonl -o out.jsonl", "corpus convert gold.jsonl -o out.jsonl"),
        ("corpus convert gold.jsonl -o out.jsonl", "annotate gold.jsonl -o out.jsonl"),
        ("annotate gold.jsonl -o out.html", "evaluate gold.jsonl -o out.html"),
        ("evaluate gold.jsonl -o out.html", "annotate gold.jsonl -o out.html"),
        ("annotate gold.jsonl -o out.db", "lexicon build terms.csv -o out.db"),
        ("lexicon build terms.csv -o out.db", "annotate gold.jsonl -o out.db"),
        ("annotate gold.jsonl -o out.csv", "annotate gold.jsonl -o out.relations.csv"),
        ("annotate gold.jsonl -o out.parquet", "annotate gold.jsonl -o out.relations.parquet"),
        ("annotate gold.jsonl -o out.csv", "annotate gold.jsonl --format omop -o out.csv"),
        ("lexicon learn gold.jsonl -o out.txt", "annotate gold.jsonl -o out.txt"),
    ],
)
def test_an_output_of_another_kind_is_not_replaced(
    run_command, assert_rejected, delete_receipts, first_command, second_command, has_receipt
):
    assert run_command(first_command).exit_code == 0
    if not has_receipt:
        delete_receipts()
    assert_rejected(second_command)


def test_results_converted_to_a_corpus_are_no_longer_results(run_command, assert_rejected):
    run_command("annotate gold.jsonl -o results.jsonl")
    run_command("corpus convert results.jsonl -o corpus.jsonl")
    assert_rejected("annotate gold.jsonl -o corpus.jsonl")


def test_another_systems_note_nlp_table_is_not_replaced(run_command, assert_rejected):
    run_command("annotate gold.jsonl -o out.omop.csv")
    Path("NOTE_NLP.csv").write_bytes(Path("out.omop.csv").read_bytes().replace(b"termino", b"other"))
    assert_rejected("annotate gold.jsonl -o NOTE_NLP.csv")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_users_relations_file_is_not_replaced(assert_rejected, suffix):
    Path(f"out.relations.{suffix}").write_text("parent,child\n")
    assert_rejected(f"annotate gold.jsonl -o out.{suffix}", f"out.relations.{suffix}")


@pytest.mark.parametrize("has_receipt", [True, False])
@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE cohort (id)",
        "CREATE VIEW affirmed AS SELECT * FROM entities WHERE affirmed",
        "ALTER TABLE entities ADD COLUMN reviewed",
    ],
)
def test_additions_to_a_results_database_are_not_lost(
    run_command, assert_rejected, delete_receipts, statement, has_receipt
):
    run_command("annotate gold.jsonl -o out.db")
    with closing(sqlite3.connect("out.db")) as connection:
        connection.execute(statement)
    if not has_receipt:
        delete_receipts()
    assert_rejected("annotate gold.jsonl -o out.db")


@pytest.mark.parametrize(
    "command",
    [
        "annotate gold.jsonl -o gold.jsonl",
        "annotate gold.jsonl -o symbolic.jsonl",
        "annotate gold.jsonl -o hard.jsonl",
        "annotate brat -o brat/0.txt",
        "annotate brat --format brat -o brat",
        "annotate brat --given-entities --format view -o brat/0.ann",
        "annotate gold.jsonl --additions additions.txt -o additions.txt",
        "annotate gold.jsonl --lexicon own.db -o own.db",
        "corpus convert gold.jsonl -o gold.jsonl",
        "corpus convert brat -o brat",
        "corpus convert brat/0.ann --to jsonl -o brat/0.txt",
        "corpus convert brat/0.txt --to jsonl -o brat/0.ann",
        "train gold.jsonl -o gold.jsonl",
        "train brat --test gold.jsonl -o gold.jsonl",
        "train gold.jsonl --lexicon own.db -o own.db",
        "lexicon build terms.csv -o terms.csv",
        "lexicon learn brat -o brat/0.txt",
        "lexicon tune gold.jsonl --additions additions.txt -o additions.txt",
    ],
)
def test_an_input_is_never_replaced(run_command, assert_rejected, lexicon_path, command):
    run_command("corpus convert gold.jsonl -o brat")
    Path("symbolic.jsonl").symlink_to("gold.jsonl")
    Path("hard.jsonl").hardlink_to("gold.jsonl")
    Path("additions.txt").write_text("[blocked]\ncough\n")
    shutil.copy(lexicon_path, "own.db")
    assert_rejected(f"{command} --force", "an input is never replaced")


def test_standard_input_is_never_replaced(start_process):
    with Path("gold.jsonl").open() as stdin, start_process("annotate - -o gold.jsonl --force", stdin=stdin) as process:
        assert "an input is never replaced" in process.communicate()[1]


@pytest.mark.parametrize("command", DIRECTORY_COMMANDS)
def test_a_brat_collection_is_replaced_as_a_whole(run_command, assert_rejected, command):
    path = get_output_path(command)
    run_command(command)
    (path / ".DS_Store").touch()
    assert run_command(command).exit_code == 0
    (path / "extra.txt").write_text("Cough.")
    assert_rejected(command)
    assert run_command(f"{command} --force").exit_code == 0
    assert sorted(file.name for file in path.glob("*.txt")) == ["0.txt", "1.txt", "2.txt", "3.txt"]
    (path / "thesis.docx").touch()
    assert_rejected(f"{command} --force", "thesis.docx")


@pytest.mark.parametrize("command", ["train gold.jsonl", "corpus convert gold.jsonl --to jsonl"])
def test_a_directory_or_a_device_is_not_replaced_by_a_file(assert_rejected, command):
    Path("directory").mkdir()
    assert_rejected(f"{command} -o directory --force", "this is a directory")
    Path("device").symlink_to("/dev/null")
    assert_rejected(f"{command} -o device --force", "device or a pipe")


def test_an_empty_file_is_replaced_through_a_symbolic_link(run_command):
    Path("target.jsonl").touch()
    Path("link.jsonl").symlink_to("target.jsonl")
    assert run_command("corpus convert gold.jsonl -o link.jsonl").exit_code == 0
    assert Path("link.jsonl").is_symlink()
    assert Path("target.jsonl").read_text().count("\n") == 4


def test_a_users_directory_with_the_staging_name_is_not_deleted(assert_rejected):
    Path("out.jsonl.partial").mkdir()
    Path("out.jsonl.partial/mine.txt").write_text("Cough.")
    assert_rejected("annotate gold.jsonl -o out.jsonl --force", "rename or move it")
