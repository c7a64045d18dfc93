"""The cells of an xlsx workbook, as text."""

import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from termino.errors import InputError
from termino.files import open_bytes
from termino.limits import open_zip

_ESCAPE = re.compile("_x(00[01][0-9A-F])_")  # how Excel stores a carriage return
_FIXED_DIGITS = re.compile(r"0+(?:\.(0+))?")
_FIRST_ROUNDED = 1e15  # Excel keeps 15 digits


class _UncalculatedFormula(str):
    """Stands for a formula with no stored value, as libraries other than spreadsheet programs write them."""


class _ErrorValue(str):
    """The result of a failed formula, such as "#REF!"."""


_UNCALCULATED = _UncalculatedFormula("=")


def find_cell_error(
    row: Mapping[str, str], required: Sequence[Collection[str]], used_columns: Collection[str] | None
) -> str | None:
    """Return why a row from `sheets`, keyed by column, lacks a value that is needed, or None if it lacks none."""
    for column, cell in row.items():
        if cell is _UNCALCULATED and (used_columns is None or column in used_columns):
            hint = "save the workbook from a spreadsheet program, or leave the column out with --keep"
            return f"the formula in column {column!r} has no stored value; {hint}"
        if isinstance(cell, _ErrorValue) and any(column in names for names in required):
            return f"the formula in column {column!r} gives the error {cell}"
    return None


def sheets(path: Path, chosen: str | None) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The name and the rows of the chosen sheet, or else of each that is not hidden."""
    with open_bytes(path) as stream:
        book = _load_workbook(path, stream, data_only=True)
        # openpyxl reads either values or formulas, so the second pass starts only at a cell without a value.
        load_formulas = cache(partial(_load_workbook, path, stream, data_only=False))
        if chosen and chosen.lower() not in map(str.lower, book.sheetnames):
            raise InputError(path, f"it has no sheet {chosen!r}; the choices are {', '.join(book.sheetnames)}")
        for sheet in book.worksheets:
            if sheet.title.lower() == chosen.lower() if chosen else sheet.sheet_state == "visible":
                yield sheet.title, _rows(path, sheet, load_formulas)


def _load_workbook(path: Path, stream: IO[bytes], data_only: bool) -> Any:
    with _naming_faults(path), warnings.catch_warnings(action="ignore"):  # of styles and extensions
        open_zip(stream)
        return openpyxl.load_workbook(stream, read_only=True, data_only=data_only)


def _rows(path: Path, sheet: Any, load_formulas: Callable[[], Any]) -> Iterator[list[str]]:
    formula_rows = None
    with _naming_faults(path):
        for row_index, row in enumerate(_iter_cells(sheet)):
            texts = list(map(_cell_text, row))
            if any(map(_lacks_value, row)):
                formula_rows = formula_rows or enumerate(_iter_cells(load_formulas()[sheet.title]))
                formula_row = next(cells for index, cells in formula_rows if index == row_index)
                for column_index, cell in enumerate(formula_row):
                    if cell.data_type == "f" and _lacks_value(row[column_index]):
                        texts[column_index] = _UNCALCULATED
            yield texts


def _iter_cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs record a size that leaves rows out
    rows = sheet.iter_rows()
    while True:
        with warnings.catch_warnings(action="ignore"):  # of extensions, such as data validation, after the last row
            row = next(rows, None)
        if row is None:
            return
        yield row


def _lacks_value(cell: Any) -> bool:
    """A formula whose value is the empty string has the type "str"."""
    return cell.value is None and cell is not EMPTY_CELL and cell.data_type != "str"


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever zipfile, the XML parser or its own look-ups raise
        cause = getattr(error, "strerror", None) or "this is not an xlsx workbook, or it is damaged or has a password"
        raise InputError(path, cause) from error


def _cell_text(cell: Any) -> str:
    """The cell as the spreadsheet shows it, so that a code keeps its leading and trailing zeros."""
    match value := cell.value:
        case str() if cell.data_type == "e":
            return _ErrorValue(value)
        case str():
            return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value) if "_x00" in value else value
        case bool():
            return str(value).upper()
        case float() if abs(value) >= _FIRST_ROUNDED:  # written out, it would pass for an exact id
            return f"{value:.14E}"
        case int() | float():
            if digits := _FIXED_DIGITS.fullmatch(cell.number_format):
                shown = f"{value:0{len(digits[0])}.{len(digits[1] or '')}f}"
                if float(shown) == value:
                    return shown
            return str(value).removesuffix(".0")
    return "" if value is None else str(value).removesuffix(" 00:00:00")
