"""SQLite: the tables `notes`, `entities`, `relations` and `meta`, with indexes."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from termino.batch import Batch
from termino.columns import first_of_runs
from termino.document import Document, Entity
from termino.errors import TerminoError
from termino.io.overwrite import OutputKind
from termino.io.permissions import PRIVATE_FILE_MODE
from termino.io.signatures import has_sqlite_schema
from termino.outputs import rows
from termino.outputs.chunks import Chunk
from termino.outputs.writer import Writer
from termino.tables import sql_name

APPLICATION_ID = int.from_bytes(b"TRMR")
FORMAT_VERSION = 1  # PRAGMA user_version

# `note` numbers the notes from 1 in input order. Each carried column of the input is added to `notes`.
TABLES: dict[str, dict[str, Any]] = {
    "meta": {"key": str, "value": str},
    "notes": {"note": int, "id": str, "text": str},
    "entities": {"note": int, **rows.ENTITY_COLUMNS, "sentence_start": int, "sentence_end": int},
    "relations": {"note": int, **rows.RELATION_COLUMNS},
}
_NULLABLE = {item.name for item in fields(Entity) if item.default is None}
_KEYS = {"meta": "key", "notes": "note"}
_SQL_TYPES = {str: "TEXT", int: "INTEGER", bool: "INTEGER", float: "REAL"}
_INDEXES = [("notes", "id"), ("entities", "note", "id"), ("entities", "concept"), ("relations", "note")]
_VALUES_AT_ONCE = 999  # the most that any SQLite binds to one statement


class _EncodedChunk(NamedTuple):
    notes: list[tuple[str, str, dict[str, Any]]]
    values: dict[str, list[Any]]  # each table's rows end to end, with notes numbered from 1 in the chunk


def _has_signature(path: Path) -> bool:
    return has_sqlite_schema(path, APPLICATION_ID, TABLES, extensible_table="notes")


class SqliteWriter(Writer):
    output_kinds = (OutputKind("results database", _has_signature),)
    _database: sqlite3.Connection | None = None

    def encode(self, chunk: Chunk, batch: Batch) -> _EncodedChunk:
        documents = chunk.notes
        notes = [(document.id, document.text, document.metadata) for document in documents]
        return _EncodedChunk(
            notes, {"entities": _entity_values(documents, batch), "relations": _relation_values(documents)}
        )

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._database is None:
                self.drafts[0].touch(PRIVATE_FILE_MODE)  # its journal gets the same mode
                self._database = sqlite3.connect(self.drafts[0])
            yield self._database
        except sqlite3.Error as error:
            raise OSError(0, str(error)) from error

    def open(self, drafts: Sequence[Path], state: Any = None) -> None:
        self.drafts = drafts
        self._notes: int = state["notes"] if state else 0
        self._carried: list[str] = state["carried"] if state else []
        with self._connection() as database:
            database.execute("PRAGMA cache_size = -16000")
            if state is None:
                self._create(database)
            elif (stored := database.execute("SELECT count(*) FROM notes").fetchone()[0]) < self._notes:
                raise TerminoError(f"{drafts[0]} has been cut short; start again with --force in place of --resume")
            elif stored > self._notes:
                for table in ("notes", "entities", "relations"):
                    database.execute(f"DELETE FROM {table} WHERE note > ?", [self._notes])

    def _create(self, database: sqlite3.Connection) -> None:
        database.executescript(
            f"""PRAGMA page_size = 16384;
                PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; BEGIN"""
        )
        for table, types in TABLES.items():
            columns = (
                f"{sql_name(name)} {_SQL_TYPES[type_]}" + " PRIMARY KEY" * (name == _KEYS.get(table))
                for name, type_ in types.items()
            )
            database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        provenance = self.provenance
        meta = provenance.to_dict() | {
            "lexicon_path": "" if provenance.lexicon_is_builtin else str(provenance.lexicon_path.resolve()),
            "additions_path": str(provenance.additions_path.resolve()) if provenance.additions_path else "",
            "schema": orjson.dumps(provenance.schema.table).decode(),
        }
        database.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())

    def write(self, encoded: _EncodedChunk) -> None:
        with self._connection() as database:
            self._insert_notes(database, encoded.notes)
            for table, values in encoded.values.items():
                self._insert(database, table, values)
        self._notes += len(encoded.notes)

    def _insert(self, database: sqlite3.Connection, table: str, values: list[Any]) -> None:
        row = ",".join("nullif(?,0)" if name in _NULLABLE else "?" for name in TABLES[table])
        width = len(TABLES[table])
        values[::width] = [note + self._notes for note in values[::width]]
        step = _VALUES_AT_ONCE // width * width
        for start in range(0, len(values), step):
            part = values[start : start + step]
            database.execute(f"INSERT INTO {table} VALUES " + ",".join([f"({row})"] * (len(part) // width)), part)

    def _insert_notes(self, database: sqlite3.Connection, notes: list[tuple[str, str, dict[str, Any]]]) -> None:
        self._carried = list(dict.fromkeys([*self._carried, *(name for *_, metadata in notes for name in metadata)]))
        names = rows.carried_names(self._carried, TABLES["notes"])
        present = database.execute("SELECT count(*) FROM pragma_table_info('notes')").fetchone()[0]
        for name in names[present - len(TABLES["notes"]) :]:
            database.execute(f"ALTER TABLE notes ADD COLUMN {sql_name(name)} TEXT")
        columns = [*TABLES["notes"], *map(sql_name, names)]
        database.executemany(
            f"INSERT INTO notes ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
            (
                (number, id_, text, *(rows.as_text(metadata.get(name)) for name in self._carried))
                for number, (id_, text, metadata) in enumerate(notes, self._notes + 1)
            ),
        )

    def save(self) -> Any:
        with self._connection() as database:
            database.commit()
        return {"notes": self._notes, "carried": self._carried}

    def finish(self) -> Sequence[Path]:
        with self._connection() as database:
            for table, *columns in _INDEXES:
                name = "_".join([table, *columns])
                database.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {table} ({', '.join(columns)})")
            database.commit()
        return self.drafts

    def close(self) -> None:
        if self._database is not None:
            self._database.close()


def _entity_values(documents: Sequence[Document], batch: Batch) -> list[Any]:
    """In the order of the table's columns. sqlite3 is slow to bind None and bool, so NULL is 0 and flags are int."""
    values: list[Any] = []
    sentences = _sentences(documents, batch)
    for note, document in enumerate(documents, 1):
        for it, (sentence_start, sentence_end) in zip(document.entities, sentences, strict=False):
            values += (
                note, it.id, it.start, it.end, it.text, it.type, it.concept or 0, it.name or 0, it.term or 0,
                "|".join(it.candidates), it.parent or 0, it.section or 0, it.method or 0, it.score,
                +it.negated, +it.uncertain, +it.historical, +it.hypothetical, +it.family, +it.allergy, +it.affirmed,
                rows.as_json(it.cues) if it.cues else 0, 0 if it.codes is None else rows.as_json(it.codes),
                it.value or 0, it.unit or 0, it.dose or 0, it.route or 0, it.frequency or 0,
                rows.as_json(it.fragments) if it.fragments else 0, rows.as_json(it.attributes) if it.attributes else 0,
                sentence_start, sentence_end,
            )  # fmt: skip
    return values


def _relation_values(documents: Sequence[Document]) -> list[Any]:
    values: list[Any] = []
    for note, document in enumerate(documents, 1):
        for relation in document.relations:
            values += (note, relation.type, relation.arg1, relation.arg2, relation.score)
    return values


def _sentences(documents: Sequence[Document], batch: Batch) -> Iterator[tuple[int, int]]:
    """The span of the sentence that holds each entity, or of the several that it runs through."""
    tokens = batch.tokens
    first = np.flatnonzero(first_of_runs(batch.sentence))
    last = np.append(first, len(tokens))[1:] - 1
    # An empty sentence at each end of the batch stands for none.
    starts, ends = (np.r_[0, edges, len(tokens.text)] for edges in (tokens.start[first], tokens.end[last]))
    offset = tokens.text_starts[:-1].repeat([len(document.entities) for document in documents])
    start = offset + np.array([entity.start for document in documents for entity in document.entities], np.int64)
    end = offset + np.array([entity.end for document in documents for entity in document.entities], np.int64)
    left = np.minimum(starts[ends.searchsorted(start, "right")], start) - offset
    right = np.maximum(ends[starts.searchsorted(end) - 1], end) - offset
    return zip(left.tolist(), right.tolist(), strict=True)
