"""The notes of all inputs as one stream."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from termino.document import Document
from termino.errors import InputError, TerminoError
from termino.files import NOT_TEXT, STDIN, ending, is_pipe, is_text, open_text, peek_text
from termino.inputs.formats import READERS, Rows, json_rows
from termino.inputs.pipe_limits import choose_pipe_limit
from termino.inputs.recognising import detect_table_format, is_results_table
from termino.inputs.rows import Columns, RowReader
from termino.io.overwrite import OutputKind, find_reason_to_preserve
from termino.io.staging import check_not_staged, is_staging_directory
from termino.limits import bounded_text
from termino.tables import OnFault, refuse
from termino.text.tokens import MAX_NOTE_CHARACTERS

_FORMAT_OF = {f".{name}": name for name in READERS} | {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".db", ".sqlite3"), "sqlite"),
    **dict.fromkeys((".json", ".ndjson"), "jsonl"),
    ".pq": "parquet",
}
_NEEDS_CONVERTING = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".ods", ".zip", ".tar", ".bz2", ".xz", ".zst")
_SNIFFED_CHARACTERS = 20_000
_JSON_OBJECT = re.compile(r'\s*\[?\s*\{\s*"')


class File(NamedTuple):
    path: Path
    name: str  # the id of its note, or the start of the ids of rows that have none
    format: str | None  # None if the content must tell
    in_folder: bool


@dataclass
class Notes:
    """Iterate over it for the notes, in a fixed order. A note that cannot be read goes to `on_fault`."""

    paths: Sequence[Path]
    columns: Columns = field(default_factory=Columns)
    format: str | None = None  # overrides the files' endings
    annotated: bool = False  # whether to read entities and relations too
    on_fault: OnFault = refuse
    excluded: Collection[Path] = ()  # resolved paths that are no input even inside a folder that is
    passed_over: Counter[str] = field(default_factory=Counter)  # files in folders, by their unknown ending
    bad_annotations: list[str] = field(default_factory=list)  # left out of notes that were kept

    def check(self) -> None:
        """Meet a missing file or column now, not hours into the run."""
        for path in self.paths:
            if path != STDIN and not path.exists():
                raise InputError(path, "no such file or folder")
            check_not_staged(path)
        for path in filter(Path.is_file, self.paths[1:]):
            if reader := READERS.get(self._format_of(path) or ""):
                next(reader(path, self.columns, lambda _: None), None)

    @property
    def is_repeatable(self) -> bool:
        """A pipe cannot be read a second time."""
        return not any(map(is_pipe, self.paths))

    def exclude_earlier_outputs(self, output_kinds: Mapping[Path, OutputKind]) -> None:
        """Skip the run's own outputs in input directories. Any other file at their paths remains an input."""
        directories = [path.resolve() for path in self.paths if path.is_dir()]
        resolved_kinds = {path.resolve(): kind for path, kind in output_kinds.items()}
        self.excluded = [
            path
            for path, kind in resolved_kinds.items()
            if any(map(path.is_relative_to, directories))
            and not (path.exists() and find_reason_to_preserve(path, kind))
        ]

    def list_paths(self) -> list[Path]:
        """Return every file that reading the notes opens."""
        paths = [file.path for file in self.files()]
        return [*paths, *(path.with_suffix(".ann") for path in paths if self.annotated and path != STDIN)]

    def scan_metadata_columns(self) -> list[str]:
        """Read all notes without reporting errors, and return their metadata columns in order of appearance."""
        notes = replace(self, on_fault=lambda _: None, passed_over=Counter(), bad_annotations=[])
        return list(dict.fromkeys(name for note in notes for name in note.metadata))

    def places(self) -> Iterator[object]:
        """An item for each text file and each row of a table: the quickest way to count the notes."""
        for file in self.files():
            with suppress(InputError):  # reading the notes reports it
                reader = READERS.get(file.format or "")
                yield from reader(file.path, self.columns, lambda _: None) if reader else [file]

    def files(self) -> Iterator[File]:
        self.passed_over.clear()
        stems = Counter(map(_stem, self.paths))
        for path in self.paths:
            name = _stem(path) if stems[_stem(path)] == 1 else path.as_posix()
            if path != STDIN and path.is_dir():
                yield from self._walk(path, f"{name}/" if len(self.paths) > 1 else "", ())
            else:
                yield File(path, name, self._format_of(path), in_folder=False)

    def _format_of(self, path: Path) -> str | None:
        return self.format or _FORMAT_OF.get(ending(path))

    def _walk(self, folder: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[File]:
        real = folder.resolve()
        if real in above:  # a link to a folder that holds it
            return
        try:
            with os.scandir(folder) as found:
                entries = sorted((entry.name, entry.is_dir()) for entry in found)
        except OSError as error:
            raise InputError(folder, error.strerror or "cannot be listed") from error
        excluded = {path.name for path in self.excluded if path.parent == real}
        for name, is_folder in entries:
            if name.startswith((".", "~$")) or name in excluded:
                continue
            path = folder / name
            if is_folder:
                if not is_staging_directory(path):
                    yield from self._walk(path, f"{prefix}{name}/", (*above, real))
            elif is_results_table(path, form := self._format_of(path)):
                continue
            elif form and not path.is_fifo():
                yield File(path, prefix + _stem(path), form, in_folder=True)
            elif not (self.annotated and path.suffix == ".ann"):
                self.passed_over[ending(path) or "no ending"] += 1

    def __iter__(self) -> Iterator[Document]:
        for file in self.files():
            try:
                yield from self._read(file)
            except InputError as error:
                # With a named table unread, the output would lack an unknown number of notes.
                if not file.in_folder and file.format in READERS:
                    raise
                self.on_fault(error)

    def _read(self, file: File) -> Iterator[Document]:
        path = file.path
        if file.format in READERS:
            is_named = not file.in_folder and not self.columns.text and path.is_file()
            if is_named and is_results_table(path, file.format):
                raise InputError(path, "this is termino's table of results, whose rows are not notes")
            yield from self._notes_of(file, READERS[file.format](path, self.columns, self.on_fault))
        elif ending(path) in _NEEDS_CONVERTING and not file.format:
            raise InputError(path, f"termino does not read {ending(path)} files; convert or unpack it to plain text")
        elif self.annotated and path != STDIN and path.with_suffix(".ann").is_file():
            yield self._brat_note(file)
        else:
            with open_text(path, "surrogateescape", partial(choose_pipe_limit, file.format)) as stream:
                is_streamed = not stream.seekable()  # only JSON Lines is
                head = "" if is_streamed else peek_text(stream, _SNIFFED_CHARACTERS)
                if is_streamed or (file.format is None and _JSON_OBJECT.match(head)):
                    yield from self._notes_of(file, json_rows(path, stream, self.on_fault))
                elif not self.format and (table_format := detect_table_format(head, self.columns)):
                    hint = f"pass --input-format {table_format}, or --input-format text to read it as one note"
                    raise InputError(path, f"this starts like a table of notes; {hint}")
                elif is_text(text := bounded_text(path, stream, MAX_NOTE_CHARACTERS)):
                    yield Document(file.name, text)
                else:
                    raise InputError(path, NOT_TEXT)

    def _brat_note(self, file: File) -> Document:
        from termino.corpora import read_corpus

        corpus = read_corpus(file.path.with_suffix(".ann"))
        self.bad_annotations += map(str, corpus.report.faults)
        (document,) = corpus.documents
        document.id = file.name
        return document

    def _notes_of(self, file: File, rows: Rows) -> Iterator[Document]:
        reader_for = lru_cache(64)(lambda names: RowReader(names, self.columns, self.annotated))
        for line, row in rows:
            try:
                if not isinstance(row, dict):
                    raise TerminoError('a note must be a JSON object, such as {"id": "1", "text": "..."}')
                note = reader_for(tuple(row))(row, f"{file.name}-{line}")
            except TerminoError as error:
                self.on_fault(InputError(file.path, str(error), line))
            else:
                yield note


def _stem(path: Path) -> str:
    """The name without the endings that tell its format."""
    if path == STDIN:
        return "stdin"
    name = os.fsencode(path.name or path.resolve().name).decode(errors="backslashreplace")
    name = name[:-3] if name.lower().endswith(".gz") else name
    return name.rpartition(".")[0] if ending(path) in _FORMAT_OF else name


def read_notes(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    id_column: str | None = None,
    text_column: str | None = None,
    *,
    keep: Sequence[str] | str | None = None,
    table: str | None = None,
    input_format: str | None = None,
    annotated: bool = False,
    on_fault: OnFault = refuse,
) -> Iterator[Document]:
    """Stream the notes of files and folders as `termino annotate` does. A bad one goes to `on_fault`."""
    listed = list(map(Path, [paths] if isinstance(paths, str | PathLike) else paths))
    if input_format not in (None, "text", *READERS):
        raise TerminoError(f"no input format {input_format!r}; the choices are text, {', '.join(READERS)}")
    notes = Notes(listed, Columns.of(id_column, text_column, keep, table), input_format, annotated, on_fault)
    notes.check()
    return iter(notes)
