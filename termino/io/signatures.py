"""Helpers for recognising termino's outputs by their content."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

from termino.files import open_bytes, read_only_uri

_SAMPLE_BYTES = 1 << 16


def read_head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(_SAMPLE_BYTES)


def read_first_line(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.readline(_SAMPLE_BYTES)


def read_tail(path: Path) -> bytes:
    with open_bytes(path) as stream:
        stream.seek(max(stream.seek(0, 2) - _SAMPLE_BYTES, 0))
        return stream.read()


def has_sqlite_schema(
    path: Path, application_id: int, tables: Mapping[str, Collection[str]], extensible_table: str | None = None
) -> bool:
    """Return whether a database has this application id, and no table, view, trigger or column beyond `tables`.

    `extensible_table` may have further columns.
    """
    objects_query = "SELECT name FROM sqlite_master WHERE type != 'index' AND name NOT GLOB 'sqlite_*'"
    try:
        with closing(sqlite3.connect(read_only_uri(path), uri=True)) as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != application_id:
                return False
            if any(name not in tables for (name,) in connection.execute(objects_query).fetchall()):
                return False
            return all(
                column in tables[table]
                for table in tables.keys() - {extensible_table}
                for (column,) in connection.execute("SELECT name FROM pragma_table_xinfo(?)", [table]).fetchall()
            )
    except sqlite3.Error:
        return False
