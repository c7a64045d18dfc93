"""The NOTE_NLP table of the OMOP Common Data Model 5.4, as CSV."""

import csv
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from termino.batch import Batch
from termino.document import FLAGS
from termino.files import open_text
from termino.io.overwrite import OutputKind
from termino.io.signatures import read_first_line
from termino.lexicon.database import Database
from termino.limits import bounded_lines
from termino.outputs.chunks import Chunk
from termino.outputs.csv import cell, csv_lines, quoted
from termino.outputs.writer import Options, Provenance, Writer
from termino.schema import SIGNAL_ROLES

COLUMNS = (
    *("note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id"),
    *("note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal"),
    "term_modifiers",
)
_NO_CONCEPT = "0"
_MAX_TEXT, _MAX_MODIFIERS = 250, 2000
_AROUND = 60  # characters of a snippet on each side
_ON_ONE_LINE = dict.fromkeys(range(32), " ")
# A snippet starts anywhere, so it may as well not start like a formula.
_LEADING = "=+-@＝＋－＠" + "".join(filter(str.isspace, map(chr, range(0x3001))))
_MODIFIERS = ("type", "concept", "section", *FLAGS, "value", "unit", "dose", "route", "frequency")
_described = attrgetter("text", "affirmed", *_MODIFIERS)


def _has_signature(path: Path) -> bool:
    """Every NOTE_NLP table has this header, so termino must also be the nlp_system of every row."""
    if read_first_line(path) != csv_lines([name] for name in COLUMNS):
        return False
    system_index = COLUMNS.index("nlp_system")
    with open_text(path) as stream:
        rows = islice(csv.reader(bounded_lines(path, stream)), 1, None)
        return all(len(row) == len(COLUMNS) and row[system_index].startswith("termino ") for row in rows)


class NoteNlpWriter(Writer):
    output_kinds = (OutputKind("NOTE_NLP table", _has_signature),)
    can_stream = True

    def __init__(self, provenance: Provenance, options: Options) -> None:
        super().__init__(provenance, options)
        self._lexicon = Database(provenance.lexicon_path)
        self._is_from_omop = any(name.startswith("OMOP") for name, _ in provenance.sources)
        self._signals = frozenset(provenance.schema.types_with(*SIGNAL_ROLES))
        self._system = f"{cell(provenance.summary()[:_MAX_TEXT])},{date.today()},"
        self._last_cells = lru_cache(20_000)(self._describe)
        self._rows = 0

    def header(self) -> Sequence[bytes]:
        return [csv_lines([name] for name in COLUMNS)]

    def warnings(self, chunk: Chunk) -> Iterable[str]:
        if not all(note.id.isascii() and note.id.isdigit() for note in chunk.notes):
            yield "OMOP's note_id is a whole number, and some of these ids are not; choose them with --id-column"
        if not self._is_from_omop:
            yield "the lexicon is not from Athena, so note_nlp_concept_id is 0; term_modifiers holds its own ids"

    def encode(self, chunk: Chunk, batch: Batch) -> list[str]:
        """Lines without their ids, which count through the whole run."""
        lines = []
        for document in chunk.notes:
            note, text = f"{cell(document.id)},{_NO_CONCEPT}", document.text.translate(_ON_ONE_LINE)
            for entity in document.entities:
                if entity.type not in self._signals:
                    snippet = text[max(entity.start - _AROUND, 0) : entity.end + _AROUND][:_MAX_TEXT].lstrip(_LEADING)
                    lines.append(f"{note},{quoted(snippet)},{entity.start},{self._last_cells(_described(entity))}")
        return lines

    def _describe(self, described: tuple[Any, ...]) -> str:
        text, affirmed, *values = described
        given = dict(zip(_MODIFIERS, values, strict=True))
        modifiers = ";".join(f"{name}={'true' if value is True else value}" for name, value in given.items() if value)
        exists, temporal = "Y" if affirmed else "N", "past" if given["historical"] else "present"
        concept = self._omop_id(given["concept"])
        cells = cell(text[: _MAX_TEXT - 1]), concept, _NO_CONCEPT, self._system, exists, temporal
        return ",".join([*cells, cell(modifiers[:_MAX_MODIFIERS])])

    def _omop_id(self, concept: str | None) -> str:
        query = "SELECT code FROM codes WHERE concept = ? AND system = 'OMOP' ORDER BY code != concept"
        return cell((self._is_from_omop and self._lexicon.value(query, [concept])) or _NO_CONCEPT)

    def open(self, drafts: Sequence[Path], state: Any = None) -> None:
        super().open(drafts, state and state["sizes"])
        self._rows = state["rows"] if state else 0

    def write(self, encoded: list[str]) -> None:
        text = "".join([f"{number},{line}\r\n" for number, line in enumerate(encoded, self._rows + 1)])
        super().write(self._packed([text.encode()]))
        self._rows += len(encoded)

    def save(self) -> Any:
        return {"sizes": super().save(), "rows": self._rows}
