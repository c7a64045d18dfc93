"""Turning a row of any table into a note."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from termino.document import Document
from termino.errors import TerminoError
from termino.files import NOT_TEXT, is_text
from termino.limits import DEEPEST, TOO_DEEP
from termino.tables import column_key

VERSIONS_KEY = "termino"  # where a line of JSON output says what made it

_TEXT_NAMES = ("text", "note_text", "report_text", "note", "report", "transcription", "content", "body")
ID_NAMES = ("id", "note_id", "doc_id", "document_id", "report_id", "row_id")
_ANNOTATIONS = ("entities", "relations")
_LARGEST_EXACT_FLOAT = 2**53
_TOO_LONG_FOR_JSON = 2**63
_RESERVED = ("id", "text")


@dataclass(frozen=True)
class Columns:
    """Which parts of a table to read. Names are compared by `column_key`."""

    id: str | None = None
    text: str | None = None
    keep: Sequence[str] | None = None  # the columns to carry through, or None for all
    table: str | None = None  # in a SQLite file, or the sheet of a workbook

    @classmethod
    def of(cls, id_: str | None, text: str | None, keep: Sequence[str] | str | None, table: str | None) -> Columns:
        """`keep` may be one string, with commas between its names."""
        kept = [name.strip() for name in keep.split(",") if name.strip()] if isinstance(keep, str) else keep
        return cls(id_, text, kept, table)

    @property
    def required(self) -> list[Sequence[str]]:
        """Groups of names, of which a table must have one each."""
        named = [*([self.id] if self.id else []), *(self.keep or ())]
        return [[column_key(self.text)] if self.text else _TEXT_NAMES, *([column_key(name)] for name in named)]

    @property
    def used(self) -> Collection[str] | None:
        """The keys of the columns that may be read, or None for all."""
        return None if self.keep is None else {*ID_NAMES, *(name for group in self.required for name in group)}

    def fit(self, names: Collection[str]) -> bool:
        keys = set(map(column_key, names))
        return all(not keys.isdisjoint(group) for group in self.required)


class RowReader:
    """Reads the rows that have these column names."""

    def __init__(self, names: Sequence[str], columns: Columns, annotated: bool) -> None:
        by_key = {column_key(name): name for name in reversed(names)}

        def pick(chosen: str | None, usual: Sequence[str]) -> str | None:
            return next((by_key[key] for key in ([column_key(chosen)] if chosen else usual) if key in by_key), None)

        self._columns, self._annotated = columns, annotated
        self._id, self._text = pick(columns.id, ID_NAMES), pick(columns.text, _TEXT_NAMES)
        kept = names if columns.keep is None else [pick(name, ()) or name for name in columns.keep]
        unwanted = (self._text, *_ANNOTATIONS, VERSIONS_KEY, *([self._id] if columns.keep is None else []))
        self._carried = {f"source_{name}" if name in _RESERVED else name: name for name in kept if name not in unwanted}
        self.used = [name for name in names if name in (self._id, self._text, *self._carried.values())]

    def __call__(self, row: Mapping[str, Any], default_id: str) -> Document:
        """Raises `TerminoError` for a row that is no note."""
        given = _plain(row[self._id]) if self._id else None
        if isinstance(given, dict | list) or (self._columns.id and not self._id):
            raise TerminoError(f"the note has no string or number as its {self._id or self._columns.id!r}")
        if isinstance(given, float) and given.is_integer():  # pandas makes floats of whole numbers with a gap
            if abs(given) > _LARGEST_EXACT_FLOAT:
                raise TerminoError("the id is too long a number to be read exactly; store ids as text")
            given = int(given)
        id_ = "" if given is None else str(given).strip()
        try:
            return self._document(row, id_ or default_id)
        except TerminoError as error:
            raise TerminoError(f"{note_name(id_)}: {error}" if id_ else str(error)) from error

    def _document(self, row: Mapping[str, Any], id_: str) -> Document:
        text = row[self._text] if self._text else None
        if text is None:
            raise TerminoError(f"it has no {self._text or self._columns.text or 'text'!r}")
        if isinstance(text, bytes):  # a blob
            text = text.decode(errors="surrogateescape")
        if not isinstance(text, str):
            raise TerminoError(f"its {self._text!r} is not a string")
        metadata = {_plain(key): _plain(row.get(name)) for key, name in self._carried.items()}
        if not is_text(text):
            raise TerminoError(NOT_TEXT)
        if not self._annotated:
            return Document(id_, text, metadata=metadata)
        annotations = {key: _plain(row.get(key)) for key in _ANNOTATIONS}
        return Document.from_dict({"id": id_, "text": text, **metadata, **annotations})


def _plain(value: Any, depth: int = 1) -> Any:
    """A value of any table as one that every output can hold."""
    match value:
        case str() if not is_text(value):
            raise TerminoError(NOT_TEXT)
        case float() if math.isnan(value):
            return None
        case int() if abs(value) >= _TOO_LONG_FOR_JSON:
            return str(value)
        case None | str() | int() | float():
            return value
        case dict() | list() | tuple() if depth >= DEEPEST:
            raise TerminoError(TOO_DEEP)
        case dict():
            return {_plain(key): _plain(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item, depth + 1) for item in value]
        case bytes():  # such as a binary id
            return value.decode(errors="backslashreplace")
        case Decimal() if value == value.to_integral_value():
            return str(int(value))
    return str(value)


def note_name(id_: str) -> str:
    """How a message names a note. An id that reads like prose may be text in the wrong column."""
    return f"note {id_!r}" if len(id_) <= 100 and len(id_.split()) <= 4 else "a note with a long id"
