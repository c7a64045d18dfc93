"""Read-only access to the SQLite output."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from termino.errors import InputError
from termino.files import read_only_uri
from termino.outputs.sqlite import APPLICATION_ID, FORMAT_VERSION, TABLES
from termino.query.answers import Mention

_CURE = "`termino annotate NOTES -o results.db` makes one"


class Note(NamedTuple):
    number: int
    id: str
    text: str
    columns: dict[str, str | None]


class ResultsDatabase:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise InputError(path, f"no such results database; {_CURE}")
        try:
            self._connection = sqlite3.connect(read_only_uri(path), uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise InputError(path, f"cannot be opened ({error})") from error
        if next(self._rows("PRAGMA application_id"))[0] != APPLICATION_ID:
            raise InputError(path, f"this is not a results database; {_CURE}")
        if next(self._rows("PRAGMA user_version"))[0] > FORMAT_VERSION:
            raise InputError(path, "a newer termino wrote this; upgrade termino")
        self.meta: dict[str, str] = dict(self._rows("SELECT key, value FROM meta"))
        names = [name for (name,) in self._rows("SELECT name FROM pragma_table_info('notes')")]
        self.carried: list[str] = names[len(TABLES["notes"]) :]

    def __del__(self) -> None:
        if hasattr(self, "_connection"):
            self._connection.close()

    def _rows(self, query: str, parameters: Sequence[object] = ()) -> Iterator[Any]:
        try:
            # Not `yield from`, which would close the cursor, perhaps after its connection.
            for row in self._connection.execute(query, parameters):  # noqa: UP028
                yield row
        except sqlite3.Error as error:
            raise InputError(self.path, f"this is not a results database, or it is damaged; {_CURE}") from error

    def note(self, number: int) -> Note | None:
        row = next(self._rows("SELECT * FROM notes WHERE note = ?", [number]), None)
        return row and Note(row[0], row[1], row[2], dict(zip(self.carried, row[3:], strict=True)))

    def has_concept(self, concept: str) -> bool:
        return any(self._rows("SELECT 1 FROM entities WHERE concept = ? LIMIT 1", [concept]))

    def mentions(self, concepts: Collection[str]) -> Iterator[tuple[int, list[Mention]]]:
        """Each note's number and its mentions of these concepts, in the notes' order."""
        query = f"""SELECT note, {Mention.columns("entities")} FROM entities
                    WHERE concept IN (SELECT value FROM json_each(?)) ORDER BY note"""
        for number, rows in groupby(self._rows(query, [orjson.dumps(list(concepts)).decode()]), lambda row: row[0]):
            yield number, [Mention.from_row(row[1:]) for row in rows]

    def relations(self, note: int, name: str) -> dict[int, list[tuple[Mention, Mention]]]:
        """The arguments of a note's relations of one type, by where the first one's sentence starts."""
        query = f"""SELECT {Mention.columns("one")}, {Mention.columns("two")} FROM relations
                    CROSS JOIN entities AS one ON one.note = relations.note AND one.id = arg1
                    CROSS JOIN entities AS two ON two.note = relations.note AND two.id = arg2
                    WHERE relations.note = ? AND relations.type = ?"""
        found = defaultdict(list)
        for row in self._rows(query, [note, name]):
            first, second = Mention.from_row(row[: len(row) // 2]), Mention.from_row(row[len(row) // 2 :])
            found[first.sentence_start].append((first, second))
        return found
