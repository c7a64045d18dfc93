import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from termino.cli import main

TRAINING_OPTIONS = ["--without", "network,vectors,profiles,clusters", "--iterations", "5"]


@pytest.fixture(scope="session")
def lexicon_path(make_lexicon):
    return make_lexicon(("C1", "gout"), ("C2", "cough"), ("D1", "aspirin", "DrugOrDevice")).path


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """An empty directory with a corpus, which also serves as notes, and a term list."""
    monkeypatch.chdir(tmp_path)
    previous_umask = os.umask(0o022)
    entities = [{"id": "T1", "start": 4, "end": 8, "type": "Condition"}]
    notes = [
        {"id": str(index), "text": f"Has gout. Aspirin for cough, day {index}.", "entities": entities}
        for index in range(4)
    ]
    Path("gold.jsonl").write_text("".join(f"{json.dumps(note)}\n" for note in notes))
    Path("terms.csv").write_text("id,term,type\n1,gout,Condition\n")
    yield
    os.umask(previous_umask)


@pytest.fixture
def build_arguments(lexicon_path):
    """Completes a command such as "train gold.jsonl" with the options that make it quick."""

    def build(command):
        arguments = command.split()
        if arguments[0] != "corpus" and "build" not in arguments and "--lexicon" not in arguments:
            arguments += ["--lexicon", str(lexicon_path)]
        return arguments + TRAINING_OPTIONS * (arguments[0] == "train")

    return build


@pytest.fixture
def run_command(build_arguments):
    return lambda command, stdin=None: CliRunner().invoke(main, build_arguments(command), stdin, catch_exceptions=False)


@pytest.fixture
def start_process(build_arguments):
    """Starts the command in a new process, after running the Python code in `setup`."""

    def start(command, setup="", **options):
        program = f"{setup}\nfrom termino.cli import main\nmain()"
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([sys.executable, "-c", program, *build_arguments(command)], **options)

    return start


@pytest.fixture
def read_files():
    """Returns the contents of every file below the working directory."""
    return lambda: {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
