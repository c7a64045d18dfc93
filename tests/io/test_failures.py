"""An interrupt, a kill or a full disk leaves the earlier output and no partial one."""

import signal
import subprocess
from pathlib import Path

import pytest

# The process signals itself while it writes the third document.
SIGNAL_SETUP = """
import os
from termino.corpora import writers

def signal_at_third(function):
    def call(document, *arguments):
        if document.id == "2":
            os.kill(os.getpid(), {signal_number})
        return function(document, *arguments)
    return call

writers.standoff, writers._jsonl_lines = map(signal_at_third, (writers.standoff, writers._jsonl_lines))
"""
FILE_SIZE_SETUP = (
    "import resource, sys; sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"
)


@pytest.fixture
def run_process(start_process):
    def run(*arguments, **options):
        with start_process(*arguments, **options) as process:
            stderr = process.communicate()[1]
        return process.returncode, stderr

    return run


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_conversion_changes_nothing(run_command, run_process, read_files, output, signal_number):
    command = f"corpus convert gold.jsonl -o {output}"
    run_command(command)
    files_before = read_files()
    exit_code, stderr = run_process(command, SIGNAL_SETUP.format(signal_number=signal_number.value))
    assert exit_code != 0 and "Traceback" not in stderr
    assert read_files() == files_before
    assert not Path(f"{output}.partial").exists()


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_what_a_kill_leaves_is_private_unreadable_as_input_and_removed_next_time(run_command, run_process, output):
    Path("exports").mkdir()
    command, staging = f"corpus convert gold.jsonl -o exports/{output}", Path(f"exports/{output}.partial")
    assert run_process(command, SIGNAL_SETUP.format(signal_number=signal.SIGKILL.value))[0] == -signal.SIGKILL
    assert list(Path("exports").iterdir()) == [staging]
    assert {path.stat().st_mode & 0o077 for path in [staging, *staging.rglob("*")]} == {0}
    for reader in ("corpus check", "annotate"):
        assert "incomplete output" in run_command(f"{reader} {staging}").stderr
        assert run_command(f"{reader} exports").exit_code == 1
    assert run_command(command).exit_code == 0
    assert list(Path("exports").iterdir()) == [Path("exports", output)]


def test_the_hidden_file_of_an_earlier_release_is_removed(run_command):
    (hidden_path := Path(".out.jsonl.0a1b2c3d.partial")).write_text("Has gout.")
    run_command("corpus convert gold.jsonl -o out.jsonl")
    assert not hidden_path.exists()


@pytest.mark.parametrize(
    ("command", "max_bytes", "message"),
    [
        ("annotate gold.jsonl -o out.csv", 100, "out.csv: cannot be written"),
        ("annotate gold.jsonl -o out.db", 100, "out.db: cannot be written"),
        ("corpus convert gold.jsonl -o out", 10, "out: cannot be written"),
        ("evaluate gold.jsonl -o out.html", 100, "out.html: cannot be written"),
        ("train gold.jsonl -o out.model", 1000, "set TMPDIR"),
        ("lexicon learn gold.jsonl -o out.txt", 10, "out.txt: cannot be written"),
        ("lexicon tune gold.jsonl -o out.txt", 10, "out.txt: cannot be written"),
    ],
)
def test_a_write_error_is_one_line(run_command, run_process, read_files, command, max_bytes, message):
    assert run_command(command).exit_code == 0
    files_before = read_files()
    exit_code, stderr = run_process(command, FILE_SIZE_SETUP.format(max_bytes))
    assert (exit_code, message in stderr.splitlines()[-1], "Traceback" in stderr) == (1, True, False), stderr
    assert read_files() == files_before


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["annotate gold.jsonl", "corpus stats gold.jsonl --json", "corpus --help"])
def test_a_write_error_on_standard_output_is_one_line(run_command, run_process, monkeypatch, command, unbuffered):
    run_command(command)  # compiles the lexicon
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("stdout").open("w") as stdout:
        result = run_process(command, FILE_SIZE_SETUP.format(50), stdout=stdout, stderr=subprocess.PIPE)
    assert result == (1, "Error: standard output cannot be written: File too large\n")
