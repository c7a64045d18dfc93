"""What the writers of flat tables, CSV and Parquet, have in common."""

from collections.abc import Iterable

from termino.inputs.rows import note_name
from termino.outputs.chunks import Chunk
from termino.outputs.writer import Options, Provenance, Writer


class TableWriter(Writer):
    """A chunk's rows have the metadata columns seen so far, so `finish` must widen the rows of earlier chunks."""

    companions = ("relations",)
    is_table = True

    def __init__(self, provenance: Provenance, options: Options) -> None:
        super().__init__(provenance, options)
        self._has_reported_repeat = False

    def warnings(self, chunk: Chunk) -> Iterable[str]:
        if chunk.repeated_numbers and not self._has_reported_repeat:
            self._has_reported_repeat = True
            name = note_name(chunk.notes[min(chunk.repeated_numbers) - chunk.first_number].id)
            yield f"the id of {name} is repeated; the last column, `note`, has a unique number for each note"
