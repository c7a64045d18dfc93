"""The errors that termino raises on purpose. Their messages never quote a note."""

from os import PathLike

Line = int | str  # a number or, past a workbook's first table, such as "Feb!3"
TEMPORARY_DIRECTORY_HINT = "set TMPDIR to a directory with free space"


class TerminoError(Exception):
    """Something the user can put right: the message gives the cause and, where there is one, the cure."""


class InputError(TerminoError):
    """A fault in one of the user's files."""

    def __init__(self, path: str | PathLike[str], cause: str, line: Line | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}" if self.line is None else f"{self.path}, line {self.line}: {self.cause}"


class SkippedSheetError(InputError):
    """A visible sheet of a workbook has data, but not the header that was looked for."""
