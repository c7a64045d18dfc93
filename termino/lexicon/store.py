"""A term database together with its compiled matcher."""

from collections.abc import Collection, Iterator
from functools import cached_property
from os import PathLike

import numpy as np
import orjson

from termino.columns import Arrays, Column
from termino.errors import InputError
from termino.lexicon.additions import Additions
from termino.lexicon.cache import compiled
from termino.lexicon.compiler import ConceptRow, StringRow, compile_terms
from termino.lexicon.database import Database
from termino.lexicon.index import Link, Matches, Stream, TermIndex
from termino.lexicon.overlay import Overlay
from termino.schema import Schema


class TermStore:
    """What matching needs of a lexicon, with the user's additions on top."""

    is_builtin = False

    def __init__(self, path: str | PathLike[str], additions: Additions | str | PathLike[str] | None = None) -> None:
        self.database = Database(path)
        self.path = self.database.path
        try:
            table = orjson.loads(self.database.meta("schema") or "")
        except orjson.JSONDecodeError as error:
            raise InputError(path, "the schema in its meta table is damaged; build the lexicon again") from error
        self.schema = Schema.from_table(table, self.path)
        if isinstance(additions, str | PathLike):
            additions = Additions.read(additions)
        self.additions = additions = additions or Additions()
        changes_matches = additions.terms or additions.blocked or additions.abbreviations
        self.overlay = Overlay(self.index, additions, self.database, self.schema) if changes_matches else None

    @cached_property
    def index(self) -> TermIndex:
        """The database's own strings. `find` numbers the added ones after them."""
        return TermIndex(compiled(self.database.files, self.compile))

    @property
    def indexes(self) -> list[TermIndex]:
        """The added strings, if there are any, then the database's."""
        return [self.overlay.index, self.index] if self.overlay else [self.index]

    def has_words(self, hashes: Column) -> Column:
        """Which words occur in some term."""
        found: Column = np.logical_or.reduce([index.phrases.codes(hashes) >= 0 for index in self.indexes])
        return found

    def find(self, stream: Stream) -> Matches:
        return (self.overlay or self.index).find(stream)

    def links(self, matches: Matches) -> Column:
        return (self.overlay or self.index).links(matches)

    def concept_ids(self, matches: Matches) -> Column:
        return (self.overlay or self.index).concept_ids(matches.string)

    def lookup(self, term: str) -> Link | None:
        return (self.overlay or self.index).lookup(term)

    def prefetch(self, terms: Collection[str]) -> None:
        """Make later look-ups of these terms quick."""
        for index in self.indexes:
            index.prefetch(terms)

    def is_blocked(self, text: str) -> bool:
        """Whether the whole text is a blocked term, in any of its forms."""
        return self.overlay is not None and self.overlay.is_blocked(text)

    def inside_blocked(self, stream: Stream, first: Column, stop: Column) -> Column:
        """Which ranges of the stream lie within a blocked term. `find` returns none of those."""
        return self.overlay.inside_blocked(stream, first, stop) if self.overlay else np.zeros(len(first), bool)

    def compile(self) -> Arrays:
        database = Database(self.path)  # the file as it is now, which is what the compiled data will be stamped with
        return compile_terms(_concepts(database), _strings(database))


def _concepts(database: Database) -> Iterator[ConceptRow]:
    """Row numbers are the table's rowids, so that deleted rows leave empty ones."""
    semantic_types = "(SELECT group_concat(semantic_type, ' ') FROM semantic_types WHERE concept = concepts.id)"
    # A SQLite tool lets a user store NULL, bytes or tabs in any cell.
    columns = ("id", "name, id", "type", semantic_types)
    texts = ", ".join(f"replace(CAST(coalesce({column}, '') AS TEXT), char(9), ' ')" for column in columns)
    query = f"SELECT rowid, {texts} FROM concepts ORDER BY rowid"
    expected = 0
    for rowid, *cells in database.rows(query):
        yield from [ConceptRow("", "", "", "")] * (rowid - expected)
        yield ConceptRow(*cells)
        expected = rowid + 1


def _strings(database: Database) -> Iterator[StringRow]:
    query = """SELECT concepts.rowid, CAST(text AS TEXT), case_sensitive IS 1, held_back IS 1,
               text = name COLLATE NOCASE IS 1
               FROM strings CROSS JOIN concepts ON concepts.id = strings.concept
               WHERE text != '' ORDER BY strings.rowid"""
    return map(StringRow._make, database.rows(query))
