"""An output that holds note text is no more readable than its input."""

import os
from pathlib import Path

import pytest

COMMANDS = [
    *(
        f"annotate {{}} -o out/a.{suffix}"
        for suffix in ("jsonl", "csv", "parquet", "db", "omop.csv", "html", "txt", "brat")
    ),
    "corpus convert {} -o out/a.conll",
    "corpus convert {} -o out/a",
    "evaluate {} -o out/a.html",
    "train {} -o out/a.model",
    "lexicon learn {} -o out/a.txt",
    "lexicon tune {} -o out/a.txt",
]


@pytest.fixture
def get_output_modes(run_command):
    """Runs a command, and returns the modes of what it wrote, with a directory's read as a file's."""
    Path("out").mkdir()

    def run(command="annotate gold.jsonl -o out/a.db", stdin=None):
        assert run_command(command, stdin).exit_code == 0
        return {path.stat().st_mode & 0o666 for path in Path("out").rglob("*")}

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_private_notes_give_a_private_output(get_output_modes, command):
    assert get_output_modes(command.format("gold.jsonl")) == {0o644}
    Path("gold.jsonl").chmod(0o600)
    assert get_output_modes(command.format("gold.jsonl")) == {0o600}


@pytest.mark.parametrize(("input_mode", "expected"), [(0o666, 0o644), (0o640, 0o640), (0o604, 0o600), (0o400, 0o600)])
def test_the_mode_follows_the_input_and_the_umask(get_output_modes, input_mode, expected):
    Path("gold.jsonl").chmod(input_mode)
    assert get_output_modes() == {expected}


@pytest.mark.parametrize("command", ["annotate brat -o out/a.db", "corpus convert brat/2.ann -o out/a.jsonl"])
@pytest.mark.parametrize("private_path", ["brat", "brat/2.txt"])
def test_one_private_file_or_directory_is_enough(run_command, get_output_modes, command, private_path):
    run_command("corpus convert gold.jsonl -o brat")
    Path(private_path).chmod(0o700)
    assert get_output_modes(command) == {0o600}


def test_notes_from_a_pipe_are_private(get_output_modes):
    assert get_output_modes("annotate - -o out/a.db", stdin="Cough.") == {0o600}


def test_a_replaced_output_stays_private(get_output_modes):
    get_output_modes()
    Path("out/a.db").chmod(0o600)
    assert get_output_modes() == {0o600}


def test_the_output_gets_the_group_of_the_notes_or_no_group_access(get_output_modes, monkeypatch):
    Path("gold.jsonl").chmod(0o640)
    other_groups = [12345] if os.geteuid() == 0 else [group for group in os.getgroups() if group != os.getegid()]
    group_id = (other_groups or [os.getegid()])[0]
    os.chown("gold.jsonl", -1, group_id)
    assert (get_output_modes(), Path("out/a.db").stat().st_gid) == ({0o640}, group_id)

    def deny(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", deny)
    assert get_output_modes() == {0o600}
