import sqlite3
from contextlib import closing

import pytest

import termino
from build_lexicon.build import build_lexicon
from build_lexicon.options import Options
from termino.schema import Schema


class Built:
    def __init__(self, path, report):
        self.path, self.report, self.tally = path, report, report.tally

    def rows(self, query, *parameters):
        with closing(sqlite3.connect(self.path)) as connection:
            return connection.execute(query, parameters).fetchall()

    @property
    def concepts(self):
        return {id_: (name, kind) for id_, name, kind in self.rows("SELECT id, name, type FROM concepts")}

    def of(self, concept, table, columns):
        rows = self.rows(f"SELECT {columns} FROM {table} WHERE concept = ?", concept)
        return sorted(":".join(row) for row in rows)

    def strings(self, concept):
        return self.of(concept, "strings", "text")

    def codes(self, concept):
        return self.of(concept, "codes", "system, code")

    def parents(self, concept):
        return self.of(concept, "parents", "parent")

    def retired(self, concept):
        return self.of(concept, "replacements", "retired")

    def found(self, text):
        return list(termino.Matcher(termino.Lexicon(self.path)).match(text).concept)


@pytest.fixture
def build(tmp_path):
    def run(*sources, schema="clef", **options):
        path = tmp_path / "lexicon.db"
        return Built(path, build_lexicon(sources, path, Schema.load(schema), Options(**options)))

    return run


@pytest.fixture
def write(tmp_path):
    """Writes {relative name: text} into a new folder, and returns the folder."""

    def run(files, folder="release"):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / folder

    return run
