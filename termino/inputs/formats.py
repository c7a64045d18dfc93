"""One reader for each kind of file that holds many notes. Each yields rows with their line or row numbers."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any

import orjson

from termino.errors import InputError, Line
from termino.extras import require
from termino.files import NOT_TEXT, is_text, open_bytes, open_text, peek_text, read_only_uri
from termino.inputs.pipe_limits import choose_pipe_limit
from termino.inputs.rows import Columns, RowReader, note_name
from termino.limits import bounded_lines, bounded_text
from termino.tables import OnFault, read_table, sql_name

Rows = Iterator[tuple[Line, Any]]
Reader = Callable[[Path, Columns, OnFault], Rows]

_CURE = "name yours with --text-column and --id-column"
_PARQUET_ROWS_AT_ONCE = 256
_SNIFFED_CHARACTERS = 1000
_NOT_LINES = re.compile(r'\s*(?:\[\s*[{\]]|\{(?:.*,)?\s*\n\s*")')
_LEADING_ID = re.compile(r'\s*\{\s*"id"\s*:\s*(?:"([^"\\]+)"|(\d+))\s*,')


def _json_lines(path: Path, lines: Iterable[str], on_fault: OnFault) -> Rows:
    for number, line in enumerate(lines, 1):
        if line := line.lstrip("\ufeff").strip():  # files joined end to end have a byte-order mark each
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError as error:
                cause = f"not valid JSON at column {error.colno}: {error.msg}" if is_text(line) else NOT_TEXT
                id_ = _LEADING_ID.match(line)
                on_fault(InputError(path, f"{note_name(id_[1] or id_[2])}: {cause}" if id_ else cause, number))


def json_rows(path: Path, stream: IO[str], on_fault: OnFault) -> Rows:
    """JSON Lines or, whatever the file's ending, a list of notes or notes indented over several lines."""
    if stream.seekable() and _NOT_LINES.match(peek_text(stream, _SNIFFED_CHARACTERS)):
        from termino.corpora.sources import json_records

        return json_records(path, bounded_text(path, stream))
    return _json_lines(path, bounded_lines(path, stream), on_fault)


def _json(path: Path, _columns: Columns, on_fault: OnFault) -> Rows:
    with open_text(path, "surrogateescape", partial(choose_pipe_limit, "jsonl")) as stream:
        yield from json_rows(path, stream, on_fault)


def _table(kind: str) -> Reader:
    def read(path: Path, columns: Columns, on_fault: OnFault) -> Rows:
        try:
            yield from read_table(path, columns.required, on_fault, kind, columns.table, columns.used)
        except InputError as error:
            if error.line is None and error.cause.startswith("no header"):
                raise InputError(path, f"{error.cause}; {_CURE}") from error
            raise

    return read


def _parquet(path: Path, columns: Columns, _on_fault: OnFault) -> Rows:
    arrow, parquet = require("pyarrow", "tables"), require("pyarrow.parquet", "tables")
    with open_bytes(path) as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            used = _used(path, names, columns)
            batches = file.iter_batches(_PARQUET_ROWS_AT_ONCE, columns=used, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(path, "this is not a Parquet file, or it is damaged") from error


def _sqlite(path: Path, columns: Columns, _on_fault: OnFault) -> Rows:
    try:
        with closing(sqlite3.connect(read_only_uri(path), uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="surrogateescape")
            table, names = _notes_table(path, database, columns)
            used = _used(path, names, columns)
            rows = database.execute(f"SELECT {', '.join(map(sql_name, used))} FROM {sql_name(table)}")
            yield from enumerate((dict(zip(used, row, strict=True)) for row in rows), 1)
    except sqlite3.Error as error:
        raise InputError(path, f"cannot be read as a SQLite database: {error}") from error


def _notes_table(path: Path, database: sqlite3.Connection, columns: Columns) -> tuple[str, list[str]]:
    def names_in(table: str) -> list[str]:
        query = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden != 1"  # table_info omits generated columns
        return [name for (name,) in database.execute(query, [table])]

    tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")]
    if columns.table:
        fitting = [table for table in tables if table.lower() == columns.table.lower()]
    else:
        fitting = tables if len(tables) == 1 else [table for table in tables if columns.fit(names_in(table))]
    if len(fitting) != 1:
        raise InputError(path, f"choose the table of notes with --table; it has {', '.join(tables) or 'none'}")
    return fitting[0], names_in(fitting[0])


def _used(path: Path, names: list[str], columns: Columns) -> list[str]:
    if not columns.fit(names):
        wanted = ", ".join(repr(group[0]) for group in columns.required)
        raise InputError(path, f"it needs the columns {wanted}, and has {', '.join(names)}; {_CURE}")
    return RowReader(names, columns, annotated=False).used


READERS: dict[str, Reader] = {
    "jsonl": _json,
    "csv": _table(".csv"),
    "tsv": _table(".tsv"),
    "xlsx": _table(".xlsx"),
    "parquet": _parquet,
    "sqlite": _sqlite,
}
