"""What every output format provides, and the ordinary way to provide it: appending bytes to files."""

import gzip
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, ClassVar

from termino.batch import Batch
from termino.document import Document
from termino.errors import TerminoError
from termino.io.overwrite import OutputKind
from termino.io.permissions import open_private
from termino.outputs.chunks import Chunk
from termino.schema import Schema


@dataclass(frozen=True)
class Provenance:
    """What made the results."""

    versions: dict[str, str | None]  # of the product, the lexicon and the model, and the mode
    lexicon_path: Path
    lexicon_is_builtin: bool
    sources: list[tuple[str, str]]  # the name and version of each of the lexicon's
    schema: Schema
    additions_path: Path | None = None

    def summary(self) -> str:
        return "; ".join(f"{name} {value}" for name, value in self.versions.items() if value)

    def to_dict(self) -> dict[str, str]:
        sources = "; ".join(f"{name} {version}".strip() for name, version in self.sources)
        return {name: value or "" for name, value in self.versions.items()} | {"lexicon_sources": sources}


@dataclass(frozen=True)
class Options:
    carried: Sequence[str] = field(default_factory=list)  # the metadata columns of the first chunk, for a header
    compressed: bool = False
    colour: bool = False


class Writer:
    """`encode` may run in any worker process, on a writer of its own. The rest runs in order on one writer.

    All is written to drafts, which the run moves into place once `finish` returns. A resumed run hands `open` what
    `save` last returned, and whatever was written after that must be forgotten.
    """

    output_kinds: ClassVar[tuple[OutputKind, ...]]  # of the main file, then of each companion
    companions: ClassVar[tuple[str, ...]] = ()  # further files: "relations" is OUT.relations.csv beside OUT.csv
    can_stream: ClassVar[bool] = False  # whether the first file's bytes are final, and so fit for a pipe
    is_table: ClassVar[bool] = False  # whether chunks must come from a `ChunkTracker`

    def __init__(self, provenance: Provenance, options: Options) -> None:
        self.provenance, self.options = provenance, options
        self.drafts: Sequence[Path] = ()
        self.metadata_columns = options.carried  # of all chunks so far
        self._streams: list[IO[bytes]] = []

    def header(self) -> Sequence[bytes]:
        """The start of each file."""
        return ()

    def render(self, documents: Sequence[Document]) -> Sequence[bytes]:
        """What these documents add to each file."""
        raise NotImplementedError

    def encode(self, chunk: Chunk, batch: Batch) -> Any:
        """What `write` takes. `batch` is the pipeline's view of the annotated notes, with their sentences."""
        return self._packed(self.render(chunk.notes))

    def _packed(self, parts: Sequence[bytes]) -> Sequence[bytes]:
        return [gzip.compress(part, 1, mtime=0) for part in parts] if self.options.compressed else parts

    def warnings(self, chunk: Chunk) -> Iterable[str]:
        """What the user should know about these notes in this format. Each is shown once."""
        return ()

    def spools(self) -> Sequence[Path]:
        """The files that `write` appends to. A format that assembles its output in `finish` names others."""
        return self.drafts

    def open(self, drafts: Sequence[Path], state: Any = None) -> None:
        self.drafts = drafts
        self._streams = [open(path, "ab", opener=open_private) for path in self.spools()]  # noqa: SIM115
        for stream, size in zip(self._streams, state or [0] * len(self._streams), strict=True):
            if stream.tell() < size:
                raise TerminoError(f"{stream.name} has been cut short; start again with --force in place of --resume")
            stream.truncate(size)
            stream.seek(size)
        if state is None:
            self._append(self._packed(self.header()))

    def open_pipe(self, stream: IO[bytes]) -> None:
        self._streams = [stream]
        self._append(self._packed(self.header()))

    def write(self, encoded: Any) -> None:
        self._append(encoded)

    def _append(self, parts: Sequence[bytes]) -> None:
        for stream, part in zip(self._streams, parts, strict=False):
            stream.write(part)
            stream.flush()

    def save(self) -> Any:
        """Make all that was written durable, and return JSON data from which `open` can go on."""
        for stream in self._streams:
            os.fsync(stream.fileno())
        return [stream.tell() for stream in self._streams]

    def finish(self) -> Sequence[Path]:
        """Complete the files and return their paths. It is called again if the run is killed meanwhile."""
        return self.drafts

    def close(self) -> None:
        with ExitStack() as stack:  # closes every stream, even if one fails to flush
            for stream in self._streams:
                stack.callback(stream.close)
