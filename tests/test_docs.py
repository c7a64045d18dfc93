"""The manual's examples run, its commands parse, and its links lead somewhere."""

import importlib.util
import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from termino.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return {page.name: found for page in PAGES if (found := pattern.findall(page.read_text("utf-8")))}


COMMANDS = sorted(
    {
        tuple(shlex.split(line, comments=True)[1:])
        for found in blocks("sh").values()
        for block in found
        for line in block.replace("\\\n", " ").splitlines()
        if line.startswith("termino ")
    }
)


@pytest.fixture(scope="module")
def results_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("docs") / "results.db"
    result = CliRunner().invoke(main, ["annotate", "-", "-o", str(path)], input="Morphine was given for pain.")
    assert result.exit_code == 0
    return path


@pytest.fixture
def users_folder(tmp_path, monkeypatch, results_database):
    """The files that the examples take a reader to have."""
    monkeypatch.chdir(tmp_path)
    for folder in ("examples/corpus", "notes"):
        Path(folder).mkdir(parents=True)
        for path in (ROOT / "examples/corpus").glob("*-0[1-4].*"):
            shutil.copy(path, folder)
    shutil.copy(ROOT / "examples/note.txt", "examples")
    Path("META").mkdir()
    for name, text in runpy.run_path(str(ROOT / "tests/build/test_rrf.py"))["FILES"].items():
        Path("META", name).write_text(text, "utf-8")
    shutil.copy(results_database, "results.db")


@pytest.mark.parametrize("page", blocks("python"))
def test_python_examples_run(page, users_folder):
    names = {}
    for block in blocks("python")[page]:
        # Spark needs a session, and has tests of its own.
        if "pyspark" not in block and ("import spacy" not in block or importlib.util.find_spec("spacy")):
            exec(block, names)
    assert len(names) > 1


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_commands_parse_and_those_on_the_examples_run(words, users_folder):
    command, rest = main, list(words)
    while isinstance(command, click.Group):
        command = command.commands[rest.pop(0)]
    options = {name for parameter in command.params for name in parameter.opts + parameter.secondary_opts}
    assert {word.partition("=")[0] for word in rest if re.match("--?[a-z]", word)} <= options | {"--help"}
    needs_more = {"--model", "--lexicon", "--folds", "--features"} & set(rest) or words[0] == "experiment"
    if any(word.startswith("examples/") for word in rest) and not needs_more:
        result = CliRunner().invoke(main, words)
        assert result.exit_code == 0, result.output


def test_the_reference_names_every_command():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    for name, command in main.commands.items():
        assert f"`termino {name}`" in reference
        assert [inner for inner in getattr(command, "commands", ()) if f"`{inner}`" not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
