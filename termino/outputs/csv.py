"""CSV with one row to an entity, and the relations in a second file."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import batched, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from termino.batch import Batch
from termino.io.overwrite import OutputKind
from termino.io.permissions import open_private
from termino.io.signatures import read_first_line
from termino.outputs.chunks import Chunk
from termino.outputs.rows import COLUMNS, column_types, flat_table, is_flat_table
from termino.outputs.table import TableWriter

_ROWS_PER_WRITE = 10_000
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠](?!(?<=[+-])\d+(?:\.\d+)?\Z)")  # but not a signed number
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def cell(value: object) -> str:
    """A value as a CSV cell. An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    if _FORMULA.match(value):
        value = f"'{value}"
    return _quote_if_needed(value)


def _quote_if_needed(value: str) -> str:
    return quoted(value) if _NEEDS_QUOTES.search(value) else value


def _cells(column: Sequence[Any]) -> Sequence[str]:
    """Most values of a column repeat, so each is made once."""
    made = {value: cell(value) for value in set(column)}
    return itemgetter(*column)(made) if len(made) > 1 else [*made.values()] * len(column)


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def csv_lines(columns: Iterable[Iterable[str]]) -> bytes:
    return "\r\n".join([*map(",".join, zip(*columns, strict=True)), ""]).encode()


def _has_signature(kind: str, path: Path) -> bool:
    header = read_first_line(path).decode(errors="replace")
    return header.endswith("\r\n") and is_flat_table(kind, header.removesuffix("\r\n").split(","))


class CsvWriter(TableWriter):
    output_kinds = tuple(OutputKind(f"CSV table of {kind}", partial(_has_signature, kind)) for kind in COLUMNS)
    can_stream = True

    def header(self) -> Sequence[bytes]:
        return [_render_header(kind, self.options.carried) for kind in COLUMNS]

    def encode(self, chunk: Chunk, batch: Batch) -> Sequence[bytes]:
        return self._packed([_render_rows(kind, chunk) for kind in COLUMNS])

    def finish(self) -> Sequence[Path]:
        if len(self.metadata_columns) == len(self.options.carried):
            return self.drafts
        widened_paths = [path.with_suffix(".widened") for path in self.drafts]
        for kind, source_path, widened_path in zip(COLUMNS, self.drafts, widened_paths, strict=True):
            with open(widened_path, "wb", opener=open_private) as stream:
                for block in self._iter_widened_blocks(kind, source_path):
                    stream.writelines(self._packed([block]))
        return widened_paths

    def _iter_widened_blocks(self, kind: str, path: Path) -> Iterator[bytes]:
        """Yield the table again, with an empty cell for each metadata column that appeared after a row."""
        yield _render_header(kind, self.metadata_columns)
        width = len(column_types(kind, self.metadata_columns))
        split = len(self.metadata_columns) + 1 - width  # counted from the end: where the metadata cells end
        with (gzip.open if self.options.compressed else open)(path, "rt", encoding="utf-8", newline="") as stream:
            for rows in batched(islice(csv.reader(stream), 1, None), _ROWS_PER_WRITE, strict=False):
                widened_rows = ([*row[:split], *[""] * (width - len(row)), *row[split:]] for row in rows)
                yield "".join(",".join(map(_quote_if_needed, row)) + "\r\n" for row in widened_rows).encode()


def _render_header(kind: str, metadata_columns: Sequence[str]) -> bytes:
    return csv_lines([cell(name)] for name in column_types(kind, metadata_columns))


def _render_rows(kind: str, chunk: Chunk) -> bytes:
    types = column_types(kind, chunk.metadata_columns)
    table = flat_table(kind, chunk)
    return csv_lines(map(str, column) if types[name] is int else _cells(column) for name, column in table.items())
