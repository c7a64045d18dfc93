"""Inputs that are not what their suffix suggests: termino's own results, and a table saved as text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from termino.errors import InputError
from termino.inputs.formats import READERS
from termino.inputs.rows import ID_NAMES, Columns
from termino.io.signatures import read_first_line
from termino.tables import DELIMITERS, is_header

_CSV_HEADER = re.compile(rb"note_nlp_id,|note_id,.*\btype,.*[,_]affirmed\b")
_JSON_KEY = re.compile(r'"([\w -]+)"\s*:')
_ID_WORD = re.compile(r"(?<![A-Za-z])[Ii][Dd](?![A-Za-z])")  # the last word of every name in ID_NAMES
_MAX_TITLE_LINES = 5
_SAMPLED_ROWS = 20
_MIN_REGULAR_ROW_SHARE = 0.75  # the sample may end inside a row, and a row may be malformed
_COLUMN_NAME = re.compile(r"(?:[^\W\d][\w#/()-]*+(?:[ .][\w#/()-]++){0,3})?")
_PROSE = re.compile(r"[a-z]{2}\.\Z|\b[A-Za-z]{2,}+,? [a-z]{3}")
_KEY_COLUMN = re.compile(r"(?i:.*[\s_-])?(?i:id|mrn|number)|.*[a-z]I[Dd]")


def is_results_table(path: Path, input_format: str | None) -> bool:
    """Return whether a file is termino's CSV or Parquet output, edited or not. Its `text` is that of an entity."""
    with suppress(InputError):
        if input_format == "csv":
            return bool(_CSV_HEADER.match(read_first_line(path)))
        if input_format == "parquet":
            _, row = next(READERS[input_format](path, Columns(text="note_id"), lambda _: None), (0, {}))
            return not {"affirmed", "arg1_affirmed"}.isdisjoint(row)
    return False


def detect_table_format(head: str, columns: Columns) -> str | None:
    """Return "csv" or "jsonl" if the start of a text file shows it to hold many notes, and otherwise None."""
    lines = head.splitlines(keepends=True)
    for line in lines[: _MAX_TITLE_LINES + 1]:
        if line.lstrip("[ \t").startswith('{"') and is_header(_JSON_KEY.findall(line), columns.required):
            return "jsonl"
    # Every note in a text file is checked, so rows are parsed only as far as needed.
    has_id_name = bool(_ID_WORD.search(head))
    for delimiter in (delimiter for delimiter in DELIMITERS if delimiter in head):
        if has_id_name and _has_usual_header(_iter_rows(lines, delimiter), columns):
            return "csv"
        if _is_unusual_table(_iter_rows(lines, delimiter), columns):
            return "csv"
    return None


def _iter_rows(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    return islice((row for row in csv.reader(lines, delimiter=delimiter) if any(row)), _SAMPLED_ROWS)


def _has_usual_header(rows: Iterator[list[str]], columns: Columns) -> bool:
    """Return whether the first row, or one below a title, names both the text and the id column."""
    usual_names = [*columns.required, ID_NAMES]
    return any(
        len(row) > 1 and is_header(_strip_quotes(row), usual_names) for row in islice(rows, _MAX_TITLE_LINES + 1)
    )


def _strip_quotes(cells: list[str]) -> list[str]:
    """The parser leaves the quotes of a cell that follows a space."""
    return [cell.strip(' "') for cell in cells]


def _is_unusual_table(row_iterator: Iterator[list[str]], columns: Columns) -> bool:
    """Judge by shape, for a header without the usual names of both the text and the id column."""
    if len(header := next(row_iterator, [])) < 2:
        return False
    if columns.text:
        return is_header(header, columns.required)
    # In prose a delimiter is followed by a space or ends the line, which leaves no second column name.
    if not (sum(map(bool, header)) > 1 and all(map(_COLUMN_NAME.fullmatch, header))):
        return False
    if not (rows := list(row_iterator)):
        return False
    is_rectangular = sum(len(row) == len(header) for row in rows) >= _MIN_REGULAR_ROW_SHARE * len(rows)
    has_known_name = is_header(header, columns.required) or any(map(_KEY_COLUMN.fullmatch, header))
    return is_rectangular and (has_known_name or any(_PROSE.search(cell) for row in rows for cell in row))
