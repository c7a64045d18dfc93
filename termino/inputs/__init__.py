"""Reading notes from files, folders, tables and standard input."""

from termino.inputs.notes import Notes, read_notes
from termino.inputs.rows import Columns

__all__ = ["Columns", "Notes", "read_notes"]
