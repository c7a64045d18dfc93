import json

import pytest
from click.testing import CliRunner

import termino
from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.writer import write_lexicon
from termino.cli import main
from termino.schema import Schema

CONCEPTS = [
    ("C1", "cancer", "Condition", None),
    ("C2", "lung cancer", "Condition", "C1"),
    ("C3", "pancoast tumor", "Condition", "C2"),
    ("C4", "pain", "Condition", None),
    ("C5", "chest pain", "Condition", "C4"),
    ("C6", "pneumonia", "Condition", None),
    ("L1", "lung", "Locus", None),
    ("L2", "chest", "Locus", None),
    ("D1", "opioid", "DrugOrDevice", None),
    ("D2", "morphine", "DrugOrDevice", "D1"),
    ("I1", "radiograph", "Investigation", None),
    ("I2", "chest radiograph", "Investigation", "I1"),
]


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """The path of a lexicon with parents and codes."""
    source, path = Source("test", "1"), tmp_path_factory.mktemp("tree") / "tree.db"
    records = []
    for id_, term, type_, parent in CONCEPTS:
        codes = [("ICD10CM", "J18.9")] if term == "pneumonia" else []
        parents = [parent] if parent else []
        records.append(ConceptRecord(id_, term, source, [Term(term, source)], type_, codes=codes, parents=parents))
    write_lexicon(records, path, Schema.load())
    return path


@pytest.fixture(scope="session")
def tree_pipeline(tree):
    return termino.Pipeline(tree)


@pytest.fixture(scope="session")
def command():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def annotated(tree, command, tmp_path_factory):
    """Annotates rows into a file of that name."""

    def run(name, rows, *options):
        folder = tmp_path_factory.mktemp("results")
        (folder / "notes.jsonl").write_text("\n".join(map(json.dumps, rows)))
        result = command("annotate", folder / "notes.jsonl", "--lexicon", tree, "-o", folder / name, *options)
        assert result.exit_code == 0, result.output
        return folder / name

    return run
