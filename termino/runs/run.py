"""One run, from the notes to a finished output."""

import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from dataclasses import asdict, dataclass, field
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

from termino.document import Document
from termino.errors import InputError, TerminoError
from termino.files import STDIN
from termino.inputs import Notes
from termino.io.output import Output
from termino.io.staging import StagingDirectory
from termino.outputs import list_output_files, writer_class
from termino.outputs.chunks import Chunk, ChunkTracker
from termino.outputs.writer import Options
from termino.progress import progress
from termino.runs.annotator import Annotator, Outcome, Recipe
from termino.runs.chunking import batch_notes, batch_piped_notes
from termino.runs.identity import identity

CHECKPOINT_SECONDS = 1.0


@dataclass
class Tally:
    read: int = 0  # notes that reached the pipeline
    entities: int = 0
    relations: int = 0
    failures: list[str] = field(default_factory=list)  # of those notes
    unreadable: int = 0

    @property
    def written(self) -> int:
        return self.read - len(self.failures)

    @property
    def skipped(self) -> int:
        return self.unreadable + len(self.failures)


@dataclass
class Run:
    notes: Notes
    output: Path  # "-" is standard output
    format: str
    settings: Mapping[str, Any]  # the arguments of `Pipeline`
    report: Callable[[str], None]  # takes each warning and each skipped note, as one line
    jobs: int = 1
    resume: bool = False
    force: bool = False
    colour: bool = False
    tally: Tally = field(default_factory=Tally)
    is_resumable: bool = False  # whether a checkpoint has been written

    def __call__(self) -> Tally:
        self._unreadable = 0
        self._warned: set[str] = set()
        self._writer_class = writer_class(self.format)
        self._is_gzipped = self.output.suffix.lower() == ".gz"
        if self._is_gzipped and not self._writer_class.can_stream:
            raise InputError(self.output, f"{self.format} cannot be gzipped as it is written; leave out .gz")
        self.notes.on_fault = self._note_unreadable
        self.notes.check()
        with ExitStack() as self._resources:
            if self.output == STDIN or self.output.is_char_device() or self.output.is_fifo():
                self._write_to_pipe()
            else:
                self._write_to_files()
        return self.tally

    def _note_unreadable(self, fault: InputError) -> None:
        self._unreadable += 1
        self.report(f"Skipped {fault}")

    def _write_to_pipe(self) -> None:
        if self.resume or not self._writer_class.can_stream:
            raise TerminoError(f"{'--resume' if self.resume else self.format} needs a file to write; name one with -o")
        # A header cannot be corrected once it is in a pipe, so files are scanned for their columns first.
        must_scan = self._writer_class.is_table and self.notes.is_repeatable
        columns = self.notes.scan_metadata_columns() if must_scan else []
        with nullcontext(sys.stdout.buffer) if self.output == STDIN else self.output.open("wb") as stream:
            chunks, annotator = self._prepare(columns, show_progress=not stream.isatty())
            annotator.writer.open_pipe(stream)
            self._annotate(_reject_new_columns(chunks, len(annotator.writer.options.carried)), annotator)

    def _write_to_files(self) -> None:
        if self.resume and not self.notes.is_repeatable:
            raise TerminoError("--resume needs the notes in files, not from a pipe")
        output = self._check_output()
        with output.stage() as staging:
            chunks, annotator = self._prepare([], show_progress=True)
            checkpoint = self._load_checkpoint(staging, identity(self.notes, annotator))
            if checkpoint["complete_files"]:
                self._unreadable = self.tally.unreadable
            else:
                self._write_temporary_files(staging, checkpoint, chunks, annotator)
            output.publish(staging, [staging.path / name for name in checkpoint["complete_files"]])

    def _check_output(self) -> Output:
        kinds = list_output_files(self.output, self.format)
        self.notes.exclude_earlier_outputs(kinds)
        return Output(
            self.output,
            kinds.pop(self.output),
            companions=kinds,
            note_paths=self.notes.list_paths(),
            other_input_paths=[value for value in self.settings.values() if isinstance(value, Path)],
            force=self.force,
            resume=self.resume,
        )

    def _prepare(self, metadata_columns: list[str], show_progress: bool) -> tuple[Iterator[Chunk], Annotator]:
        """Read the first chunk before the pipeline loads: it gives a table's header, and shows input errors early."""
        chunks = self._iter_chunks(metadata_columns, show_progress)
        if (first_chunk := next(chunks, None)) is None:
            self._end_of_notes()
        assert first_chunk is not None
        options = Options(first_chunk.metadata_columns, self._is_gzipped, self.colour)
        return chain([first_chunk], chunks), Annotator(Recipe(self.settings, self.format, options))

    def _iter_chunks(self, metadata_columns: list[str], show_progress: bool) -> Iterator[Chunk]:
        notes: Iterable[Document] = self.notes
        if show_progress and sys.stderr.isatty():
            total = None
            if self.notes.is_repeatable:
                total = sum(1 for _ in progress(self.notes.places(), "Counting", "notes"))
            notes = progress(notes, "Annotating", "notes", total)
        if self.notes.is_repeatable:
            groups = batch_notes(notes)
        else:
            groups = self._resources.enter_context(closing(batch_piped_notes(notes)))
        if self._writer_class.is_table:
            return map(self._resources.enter_context(closing(ChunkTracker(metadata_columns))).create_chunk, groups)
        return _number_chunks(groups)

    def _load_checkpoint(self, staging: StagingDirectory, run_identity: dict[str, str]) -> dict[str, Any]:
        checkpoint = staging.read_checkpoint()
        if checkpoint and self.resume:
            if changed := [name for name, value in run_identity.items() if value != checkpoint["identity"].get(name)]:
                hint = "restore it, or start again with --force in place of --resume"
                raise InputError(self.output, f"cannot resume, as {changed[0]} has changed; {hint}")
            self.tally, self.is_resumable = Tally(**checkpoint["tally"]), True
            self.report(f"Resuming after {self.tally.read:,} notes.")
            for failure in self.tally.failures:
                self.report(f"Skipped {failure}")
            return checkpoint
        if checkpoint or self.resume:
            self.report(
                f"{'Discarding the' if checkpoint else 'There is no'} stopped run; starting from the first note."
            )
        staging.clear()
        return {"identity": run_identity, "writer": None, "complete_files": []}

    def _write_temporary_files(
        self, staging: StagingDirectory, checkpoint: dict[str, Any], chunks: Iterator[Chunk], annotator: Annotator
    ) -> None:
        writer, due_time = annotator.writer, 0.0

        def save_checkpoint() -> None:
            nonlocal due_time
            if self.tally.written and self.notes.is_repeatable:
                checkpoint.update(writer=writer.save(), tally=asdict(self.tally))
                staging.write_checkpoint(checkpoint)
                self.is_resumable, due_time = True, time.monotonic() + CHECKPOINT_SECONDS

        def track_columns(chunk: Chunk) -> Chunk:
            writer.metadata_columns = chunk.metadata_columns
            return chunk

        with closing(writer):
            file_count = 1 + len(writer.companions)
            writer.open([staging.get_temporary_path(index) for index in range(file_count)], checkpoint["writer"])
            remaining = dropwhile(lambda chunk: chunk.first_number <= self.tally.read, map(track_columns, chunks))
            self._annotate(remaining, annotator, lambda: save_checkpoint() if time.monotonic() >= due_time else None)
            save_checkpoint()
            checkpoint["complete_files"] = [path.name for path in writer.finish()]
        if self.is_resumable:
            staging.write_checkpoint(checkpoint)

    def _annotate(
        self, chunks: Iterator[Chunk], annotator: Annotator, after_chunk: Callable[[], None] = lambda: None
    ) -> None:
        tally = self.tally
        with closing(self._outcomes(chunks, annotator)) as outcomes:
            for chunk, outcome in outcomes:
                for piece in outcome.pieces:
                    annotator.writer.write(piece)
                for warning in annotator.writer.warnings(chunk):
                    self._warn(warning)
                for fault in outcome.faults:
                    self.report(f"Skipped {fault}")
                tally.read += len(chunk.notes)
                tally.entities += outcome.entities
                tally.relations += outcome.relations
                tally.failures += outcome.faults
                after_chunk()
        self._end_of_notes()

    def _outcomes(self, chunks: Iterator[Chunk], annotator: Annotator) -> Generator[tuple[Chunk, Outcome]]:
        first = list(islice(chunks, 2 if self.jobs > 1 else 0))
        if len(first) > 1:
            from termino.runs.workers import annotate_in_processes

            yield from annotate_in_processes(chain(first, chunks), annotator.recipe, self.jobs)
        else:
            yield from ((chunk, annotator(chunk)) for chunk in chain(first, chunks) if chunk.notes)

    def _end_of_notes(self) -> None:
        self.tally.unreadable = self._unreadable
        if endings := self.notes.passed_over:
            counts = ", ".join(f"{ending} ({count:,})" for ending, count in endings.most_common())
            self._warn(f"passed over files that are not in a known format: {counts}; --input-format reads them")
        if bad := self.notes.bad_annotations:
            self._warn(f"{bad[0]} (faults like this: {len(bad):,}; `termino corpus check` lists them)")
        if not self.tally.written:
            what = "no note could be annotated" if self.tally.skipped else "the input holds no notes"
            raise TerminoError(f"{what}, so nothing was written")

    def _warn(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self.report(f"Warning: {warning}")


def _number_chunks(groups: Iterable[list[Document]]) -> Iterator[Chunk]:
    first_number = 1
    for notes in groups:
        yield Chunk(notes, first_number)
        first_number += len(notes)


def _reject_new_columns(chunks: Iterable[Chunk], header_column_count: int) -> Iterator[Chunk]:
    for chunk in chunks:
        if new_columns := chunk.metadata_columns[header_column_count:]:
            hint = "write to a file with -o, or list the columns with --keep"
            raise TerminoError(f"the column {new_columns[0]!r} first appears after the header was written; {hint}")
        yield chunk
