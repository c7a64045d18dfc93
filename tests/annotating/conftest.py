import json

import pytest
from click.testing import CliRunner

from termino.cli import main


@pytest.fixture(scope="session")
def small_lexicon(make_lexicon):
    rows = [("C1", "pneumonia"), ("C2", "cough"), ("C3", "Ménière disease"), ("L1", "lung", "Locus")]
    return make_lexicon(*rows, ("D1", "amoxicillin", "DrugOrDevice")).path


@pytest.fixture
def annotate(small_lexicon, tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        command = ["annotate", "--lexicon", str(small_lexicon), *map(str, arguments)]
        return CliRunner().invoke(main, command, input=stdin, catch_exceptions=False)

    return run


@pytest.fixture
def jsonl(tmp_path):
    def write(*rows, name="notes.jsonl"):
        path = tmp_path / name
        path.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows), "utf-8")
        return path

    return write
