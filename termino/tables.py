"""CSV, TSV and xlsx tables as people save them: any delimiter, a title above the header, empty rows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from termino.errors import InputError, Line, SkippedSheetError
from termino.files import NOT_TEXT, ending, is_text, open_text
from termino.limits import LONGEST_LINE, bounded_lines

Row = tuple[Line, list[str]]
OnFault = Callable[[InputError], None]

DELIMITERS = ",\t;|"
_HEADER_WITHIN = 30
_LONGEST_HEADER = 1_000_000  # characters
_MAX_TITLE_LENGTH = 80  # characters
_LONGEST_BROKEN_ROW = 2000  # lines
csv.field_size_limit(LONGEST_LINE)


def column_key(name: str) -> str:
    """A header cell as it is compared: "Note ID " and "note_id" are the same column."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def sql_name(name: str) -> str:
    """A table's or column's name, quoted for SQL."""
    return '"' + name.replace('"', '""').replace("\0", "") + '"'


def refuse(fault: InputError) -> None:
    raise fault


def read_table(
    path: Path,
    required: Sequence[Collection[str]],
    on_fault: OnFault = refuse,
    kind: str = "",
    sheet: str | None = None,
    used_columns: Collection[str] | None = None,
) -> Iterator[tuple[Line, dict[str, str]]]:
    """Each row's line and its cells by `column_key`. A bad row goes to `on_fault`, and the rest follow.

    The header is the first row that has one name out of each group in `required`. `kind` overrides the file's ending.
    A workbook gives every sheet that has such a header, unless `sheet` names one; any other sheet with data goes to
    `on_fault`. So does a row with an uncalculated formula in one of `used_columns`, which defaults to all.
    """
    kind = kind or ending(path)
    if kind == ".xlsx":
        yield from _read_workbook(path, required, on_fault, sheet, used_columns)
    else:
        yield from _named_cells(path, _text_rows(path, required, on_fault, kind), required, on_fault)


def _named_cells(
    path: Path, rows: Iterator[Row], required: Sequence[Collection[str]], on_fault: OnFault
) -> Iterator[tuple[Line, dict[str, str]]]:
    for line, cells in islice(rows, _HEADER_WITHIN):  # noqa: B007
        if is_header(cells, required):
            header = [column_key(cell) for cell in cells]
            break
    else:
        raise _no_header(path, required)
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(path, f"two columns are named {repeated[0]!r}", line)
    needed = 1 + max(place for place, name in enumerate(header) if any(name in names for names in required))
    for line, cells in rows:
        if not any(cell.strip() for cell in cells):
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            cause = f"{len(cells)} cells under a header of {len(header)}; put quotes around text with the delimiter"
            on_fault(InputError(path, cause, line))
        elif len(cells) < needed:
            on_fault(InputError(path, f"only {len(cells)} of {len(header)} cells", line))
        elif not is_text("".join(cells)):
            on_fault(InputError(path, NOT_TEXT, line))
        else:
            cells += [""] * (len(header) - len(cells))
            yield line, {name: cell for name, cell in zip(header, cells, strict=False) if name}


def is_header(cells: Iterable[str], required: Sequence[Collection[str]]) -> bool:
    keys = {column_key(cell) for cell in cells}
    return all(not keys.isdisjoint(names) for names in required)


def _no_header(path: Path, required: Sequence[Collection[str]]) -> InputError:
    return InputError(path, _describe_missing_header(required))


def _describe_missing_header(required: Sequence[Collection[str]]) -> str:
    names = ", ".join(repr(next(iter(names))) for names in required)
    return f"no header row with the column{'s' * (len(required) > 1)} {names}"


def _text_rows(path: Path, required: Sequence[Collection[str]], on_fault: OnFault, kind: str) -> Iterator[Row]:
    with open_text(path, "surrogateescape") as stream:
        unread = bounded_lines(path, stream)
        head = list(islice(unread, _HEADER_WITHIN))
        start, delimiter = _find_header(path, head, required, kind)
        rest = chain(head[start:], unread)
        lines = _Lines(_quote_bare_cells(rest) if delimiter == "\t" else rest, start + 1)
        while True:
            try:
                for cells in csv.reader(
                    lines, delimiter=delimiter, strict=True, skipinitialspace=f"{delimiter} " in head[start]
                ):
                    yield lines.end_row(), cells
                return
            except csv.Error:
                on_fault(InputError(path, "a quotation mark is out of place or never closed", lines.number))
                lines.skip_broken_row(delimiter)


class _Lines:
    """A table's lines. It keeps those of the current row, as an unclosed quotation mark swallows later rows."""

    def __init__(self, lines: Iterator[str], number: int) -> None:
        self.number = number  # of the current row's first line
        self._lines = lines
        self._row: list[str] = []
        self._again: deque[str] = deque()

    def __iter__(self) -> Iterator[str]:
        while line := self._again.popleft() if self._again else next(self._lines, ""):
            self._row.append(line)
            yield line

    def end_row(self) -> int:
        first = self.number
        self.number += len(self._row)
        self._row.clear()
        return first

    def skip_broken_row(self, delimiter: str) -> None:
        """The row ends where its quotation marks pair up or, if another quoted cell opens first, after one line."""
        opening = re.compile(f'(?:^|[{delimiter}] ?)"[^"{delimiter}\\r\\n]')
        length, marks = 1, 0
        for count, line in enumerate(islice(chain(self._row.copy(), self), _LONGEST_BROKEN_ROW), 1):
            if count > 1 and opening.search(line):
                break
            marks += line.count('"')
            if marks % 2 == 0:
                length = count
                break
        self._again.extendleft(reversed(self._row[length:]))
        del self._row[length:]
        self.end_row()


def _quote_bare_cells(lines: Iterable[str]) -> Iterator[str]:
    """Databases export TSV with no quoting, so a cell such as `"Hot" nodule` is meant as it stands."""

    def quoted(match: re.Match[str]) -> str:
        return '"' + match[0].replace('"', '""') + '"'

    bare = re.compile(r'(?<![^\t])"[^"\t]+"[^"\t\r\n][^\t\r\n]*')
    return (bare.sub(quoted, line) if '"' in line else line for line in lines)


def _find_header(path: Path, head: list[str], required: Sequence[Collection[str]], kind: str) -> tuple[int, str]:
    delimiters = sorted(DELIMITERS, key=lambda delimiter: (delimiter == "\t") != (kind == ".tsv"))
    for number, line in enumerate(head):
        for delimiter in delimiters:
            cells = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True))
            if is_header(cells, required):
                return number, delimiter
    raise _no_header(path, required)


def _read_workbook(
    path: Path,
    required: Sequence[Collection[str]],
    on_fault: OnFault,
    sheet_name: str | None,
    used_columns: Collection[str] | None,
) -> Iterator[tuple[Line, dict[str, str]]]:
    from termino.workbooks import find_cell_error, sheets

    table_count, skipped_sheets = 0, []
    for name, sheet in sheets(path, sheet_name):
        rows = enumerate(sheet, 1)
        head = list(islice(rows, _HEADER_WITHIN))
        header = next((cells for _, cells in head if is_header(cells, required)), None)
        if header is None:
            if _has_data(cells for _, cells in chain(head, rows)):
                skipped_sheets.append(name)
            continue
        padded_rows: Iterator[Row] = (
            (f"{name}!{line}" if table_count else line, cells + [""] * (len(header) - len(cells)))
            for line, cells in chain(head, rows)
        )
        for line, row in _named_cells(path, padded_rows, required, on_fault):
            if cause := find_cell_error(row, required, used_columns):
                on_fault(InputError(path, cause, line))
            else:
                yield line, row
        table_count += 1
    if not table_count:
        raise _no_header(path, required)
    for name in skipped_sheets:
        on_fault(
            SkippedSheetError(path, f"the sheet {name!r} is not read: it has {_describe_missing_header(required)}")
        )


def _has_data(rows: Iterable[list[str]]) -> bool:
    """Return whether a sheet holds more than a title."""
    cells = list(islice((cell for row in rows for cell in row if cell.strip()), 2))
    return len(cells) > 1 or any(len(cell) > _MAX_TITLE_LENGTH for cell in cells)
