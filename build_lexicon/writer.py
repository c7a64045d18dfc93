"""The one writer of the term database."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import sqlite_utils

from build_lexicon.hierarchy import NearestAncestors
from build_lexicon.records import ConceptRecord, Source
from termino.files import replacing
from termino.lexicon.database import APPLICATION_ID, FORMAT_VERSION, TABLES, TERM_TABLE
from termino.progress import progress
from termino.schema import Schema
from termino.text.acronyms import is_acronym
from termino.version import VERSION

_RECORDS_AT_ONCE = 1000
_INDEXES = [
    ("strings", "concept"),
    ("semantic_types", "concept"),
    ("codes", "concept"),
    ("parents", "concept"),
    ("parents", "parent"),
    ("replacements", "retired"),
]
# What makes a row a repeat of another, whichever source gave it.
_IDENTITY = {
    "strings": "concept, text, held_back",
    "semantic_types": "concept, semantic_type",
    "codes": "concept, system, code",
    "parents": "concept, parent",
    "replacements": "concept, retired",
}


def write_lexicon(records: Iterable[ConceptRecord], path: Path, schema: Schema) -> None:
    """Store the records that have a type. The file at `path` is replaced only by a whole database."""
    with replacing(path) as temporary_path:
        fill_database(records, temporary_path, schema)


def fill_database(records: Iterable[ConceptRecord], path: Path, schema: Schema) -> None:
    """Store the records that have a type in the empty file at `path`. Raises `OSError` if it cannot be written."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            _Writer(connection, schema).write(records)
    except sqlite3.Error as error:
        raise OSError(0, f"{error}; is the disk full?" if "I/O" in str(error) else str(error)) from error


class _Writer:
    def __init__(self, connection: sqlite3.Connection, schema: Schema) -> None:
        self._connection, self._schema = connection, schema
        self._type_for = cache(schema.type_for)
        self._sources: dict[Source, int] = {}
        self._stored: set[str] = set()
        self._skipped: dict[str, tuple[str, ...]] = {}  # with their parents
        self._merged = False

    def write(self, records: Iterable[ConceptRecord]) -> None:
        database = sqlite_utils.Database(self._connection)
        # The draft is thrown away on any failure, so it needs no journal.
        self._connection.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
                PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}"""
        )
        for name, columns in TABLES.items():
            database.table(name).create(columns, pk="id" if "id" in columns else None)
        stream = iter(progress(records, "Building the lexicon", "concepts"))
        while chunk := list(islice(stream, _RECORDS_AT_ONCE)):
            for name, rows in self._rows(chunk).items():
                self._insert(name, rows)
        self._bridge_skipped()
        if self._merged:
            for name, identity in _IDENTITY.items():
                firsts = f"SELECT min(rowid) FROM {name} GROUP BY {identity}"
                self._connection.execute(f"DELETE FROM {name} WHERE rowid NOT IN ({firsts})")
        self._insert("sources", [(number, *source) for source, number in self._sources.items()])
        self._link_own_terms()
        self._insert("meta", [("schema", orjson.dumps(self._schema.table).decode()), ("termino", VERSION)])
        self._connection.commit()
        for table, column in _INDEXES:
            database.table(table).create_index([column])

    def _insert(self, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
        self._connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(TABLES[table]))})", rows)

    def _number(self, source: Source) -> int:
        return self._sources.setdefault(source, len(self._sources) + 1)

    def _rows(self, records: list[ConceptRecord]) -> dict[str, list[tuple[Any, ...]]]:
        rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in TABLES}
        for record in records:
            concept = record.id
            if (entity_type := record.type or self._type_for(tuple(record.semantic_types))) is None:
                self._skipped[concept] = (*self._skipped.get(concept, ()), *record.parents)
                continue
            source = self._number(record.source)
            if concept in self._stored:
                self._merged = True
            else:
                self._stored.add(concept)
                rows["concepts"].append((concept, record.name, entity_type, source))
            for text, term_source, sensitive, full_form, held_back in record.terms:
                sensitive = is_acronym(text) if sensitive is None else sensitive
                # As plain integers, which sqlite3 binds without looking for an adapter.
                row = (concept, text, int(sensitive), int(held_back), full_form, self._number(term_source))
                rows["strings"].append(row)
            rows["semantic_types"] += [(concept, value, source) for value in dict.fromkeys(record.semantic_types)]
            rows["codes"] += [(concept, system, code, source) for system, code in dict.fromkeys(record.codes)]
            rows["parents"] += [(concept, parent, source) for parent in dict.fromkeys(record.parents)]
            rows["replacements"] += [(concept, retired, source) for retired in dict.fromkeys(record.replaces)]
        return rows

    def _link_own_terms(self) -> None:
        """A user's concept hides a release's that has its name, so it goes below that one to stay in the hierarchy."""
        if len({source.version == TERM_TABLE for source in self._sources}) < 2:
            return
        self._connection.executescript(
            f"""CREATE TEMP TABLE own AS
                SELECT id, lower(name) AS name, source FROM concepts
                WHERE source IN (SELECT id FROM sources WHERE version = '{TERM_TABLE}')
                AND id NOT IN (SELECT concept FROM parents);
                CREATE INDEX temp.own_name ON own (name);
                INSERT INTO parents
                SELECT own.id, min(concept), own.source FROM strings CROSS JOIN own ON own.name = lower(text)
                WHERE NOT case_sensitive AND NOT held_back AND concept != own.id
                AND strings.source NOT IN (SELECT id FROM sources WHERE version = '{TERM_TABLE}')
                GROUP BY own.id HAVING count(DISTINCT concept) = 1"""
        )

    def _bridge_skipped(self) -> None:
        """A link to a concept that was left out becomes links to its nearest ancestors that were kept."""
        if not self._skipped:
            return
        kept_above = NearestAncestors(self._skipped, self._stored)
        links = self._connection.execute("SELECT rowid, concept, parent, source FROM parents")
        broken = [link for link in links if link[2] in self._skipped and link[2] not in self._stored]
        self._connection.executemany("DELETE FROM parents WHERE rowid = ?", (link[:1] for link in broken))
        bridges = {
            (concept, ancestor): source
            for _, concept, parent, source in broken
            for ancestor in kept_above(parent)
            if ancestor != concept
        }
        for link in self._connection.execute("SELECT concept, parent FROM parents") if bridges else ():
            bridges.pop(link, None)
        self._insert("parents", ((*link, source) for link, source in bridges.items()))
