"""The term database: its tables, its format version, and read-only access to it."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from termino.errors import TEMPORARY_DIRECTORY_HINT, InputError, TerminoError
from termino.files import read_only_uri
from termino.io.overwrite import OutputKind
from termino.io.signatures import has_sqlite_schema

APPLICATION_ID = int.from_bytes(b"TRMN")
FORMAT_VERSION = 1  # PRAGMA user_version
TERM_TABLE = "(term table)"  # the version of a source that is a user's own list

# Every `concept` is an id of `concepts`, and every `source` an id of `sources`.
TABLES: dict[str, dict[str, type]] = {
    "meta": {"key": str, "value": str},
    "sources": {"id": int, "name": str, "version": str},
    "concepts": {"id": str, "name": str, "type": str, "source": int},
    "strings": {
        "concept": str,
        "text": str,
        "case_sensitive": int,
        "held_back": int,
        "abbreviation_of": str,
        "source": int,
    },
    "semantic_types": {"concept": str, "semantic_type": str, "source": int},
    "codes": {"concept": str, "system": str, "code": str, "source": int},
    "parents": {"concept": str, "parent": str, "source": int},
    "replacements": {"concept": str, "retired": str, "source": int},
}
LEXICON_FILE = OutputKind("lexicon", partial(has_sqlite_schema, application_id=APPLICATION_ID, tables=TABLES))


class Database:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise InputError(path, "no such lexicon; `termino lexicon build` makes one")
        self._connect()
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError(path, "this is not a termino lexicon; `termino lexicon build` makes one")
        if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
            cause = f"lexicon format {version} is from a newer termino, and this one reads up to {FORMAT_VERSION}"
            raise InputError(path, f"{cause}; upgrade termino")

    def _connect(self) -> None:
        self._process = os.getpid()
        try:
            self._connection = sqlite3.connect(
                read_only_uri(self.path), uri=True, check_same_thread=False, cached_statements=0
            )
        except sqlite3.Error as error:
            raise InputError(self.path, f"cannot be opened ({error})") from error

    def __del__(self) -> None:
        if hasattr(self, "_connection"):
            self._connection.close()

    @property
    def files(self) -> list[Path]:
        """The database, and the write-ahead log in which an open SQLite tool may hold its edits."""
        log = self.path.with_name(f"{self.path.name}-wal")
        return [self.path, log] if log.is_file() and log.stat().st_size else [self.path]

    def rows(self, query: str, parameters: Sequence[object] = ()) -> Iterator[Any]:
        if self._process != os.getpid():  # a connection must not cross a fork
            self._connect()
        try:
            yield from self._connection.execute(query, parameters)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):
                raise TerminoError(
                    f"SQLite cannot write a temporary file ({error}); {TEMPORARY_DIRECTORY_HINT}"
                ) from error
            cause = f"this is not a termino lexicon, or it is damaged ({error}); `termino lexicon build` makes one"
            raise InputError(self.path, cause) from error

    def value(self, query: str, parameters: Sequence[object] = ()) -> Any:
        """The first cell of the first row, or None."""
        return next(self.rows(query, parameters), (None,))[0]

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", [key])

    def column(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        return [row[0] for row in self.rows(query, parameters)]

    def current_ids(self, concept: str) -> list[str]:
        """The id itself if the lexicon has it, or else those that replace it."""
        return self.column("SELECT id FROM concepts WHERE id = ?", [concept]) or self.column(
            """SELECT DISTINCT concept FROM replacements JOIN concepts ON id = concept
               WHERE retired = ? ORDER BY replacements.rowid""",
            [concept],
        )
