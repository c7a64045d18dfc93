"""Chunks of notes, with what a flat table needs to know about the notes before them."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import NamedTuple

import xxhash

from termino.document import Document
from termino.errors import TEMPORARY_DIRECTORY_HINT, TerminoError

MAX_METADATA_COLUMNS = 2000


class Chunk(NamedTuple):
    notes: Sequence[Document]
    first_number: int = 1  # the position of the first note in the input
    metadata_columns: Sequence[str] = ()  # of these notes and all earlier ones, in order of appearance
    repeated_numbers: Collection[int] = ()  # the positions of the notes whose id an earlier note has

    def split(self) -> list[Chunk]:
        """Return a chunk for each note."""
        numbered_notes = enumerate(self.notes, self.first_number)
        return [self._replace(notes=[note], first_number=number) for number, note in numbered_notes]


class ChunkTracker:
    """Numbers consecutive groups of notes, and tracks their metadata columns and repeated ids. Close it after use."""

    def __init__(self, metadata_columns: Sequence[str] = ()) -> None:
        self._metadata_columns = dict.fromkeys(metadata_columns)
        self._note_count = 0
        # An anonymous database spills to disk, so memory stays flat for any number of notes.
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE ids (hash INTEGER PRIMARY KEY)")

    def create_chunk(self, notes: Sequence[Document]) -> Chunk:
        self._metadata_columns |= dict.fromkeys(name for note in notes for name in note.metadata)
        if len(self._metadata_columns) > MAX_METADATA_COLUMNS:
            raise TerminoError(f"the notes have over {MAX_METADATA_COLUMNS:,} columns; choose some with --keep")
        first_number = self._note_count + 1
        self._note_count += len(notes)
        repeated_numbers = {number for number, note in enumerate(notes, first_number) if not self._add_id(note.id)}
        return Chunk(notes, first_number, tuple(self._metadata_columns), repeated_numbers)

    def _add_id(self, note_id: str) -> bool:
        """Return whether the id is new."""
        id_hash = xxhash.xxh3_64_intdigest(str(note_id).encode(errors="surrogatepass")) >> 1
        try:
            return self._database.execute("INSERT OR IGNORE INTO ids VALUES (?)", [id_hash]).rowcount > 0
        except sqlite3.Error as error:
            raise TerminoError(f"cannot write a temporary file ({error}); {TEMPORARY_DIRECTORY_HINT}") from error

    def close(self) -> None:
        self._database.close()
