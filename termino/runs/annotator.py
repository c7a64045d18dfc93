"""From a batch of notes to what the writer appends: the work that processes share out."""

import gc
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from termino.document import Document
from termino.errors import TerminoError
from termino.inputs.rows import note_name
from termino.outputs import writer_class
from termino.outputs.chunks import Chunk
from termino.outputs.writer import Options, Provenance
from termino.pipeline.pipeline import Pipeline
from termino.pipeline.provenance import lexicon_sources
from termino.text.tokens import check_note

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


class Recipe(NamedTuple):
    """All that another process needs to do the same work."""

    settings: Mapping[str, Any]
    format: str
    options: Options


class Outcome(NamedTuple):
    pieces: list[Any]  # for `Writer.write`
    faults: list[str]  # one for each note left out
    entities: int = 0
    relations: int = 0

    @classmethod
    def join(cls, parts: Sequence[Outcome]) -> Outcome:
        return cls(
            [piece for part in parts for piece in part.pieces],
            [fault for part in parts for fault in part.faults],
            sum(part.entities for part in parts),
            sum(part.relations for part in parts),
        )

    @classmethod
    def failure(cls, note: Document, cause: str) -> Outcome:
        return cls([], [f"{note_name(note.id)}: {cause}"])


class Annotator:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.pipeline = pipeline = Pipeline(**recipe.settings)
        lexicon = pipeline.lexicon
        facts = lexicon.path, lexicon.is_builtin, lexicon_sources(lexicon), pipeline.schema, lexicon.additions.path
        provenance = Provenance(pipeline.versions, *facts)
        self.writer = writer_class(recipe.format)(provenance, recipe.options)
        pipeline("")  # a fault of the lexicon or model must not be blamed on each note

    def __call__(self, chunk: Chunk) -> Outcome:
        notes = chunk.notes
        try:
            for note in notes:
                check_note(note.text)
            documents, batch = self.pipeline.annotate_batch(notes)
            piece = self.writer.encode(chunk._replace(notes=documents), batch)
        except Exception as error:
            if len(notes) == 1:
                return Outcome.failure(notes[0], _cause(error))
            return Outcome.join([self(single) for single in chunk.split()])
        entities = sum(len(document.entities) for document in documents)
        return Outcome([piece], [], entities, sum(len(document.relations) for document in documents))


def _cause(error: Exception) -> str:
    """Another library's message may quote the note, so only its kind and place are told."""
    if isinstance(error, TerminoError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"termino failed on it ({type(error).__name__} in {Path(place.filename).name}, line {place.lineno})"


def collect_garbage_seldom() -> None:
    """For a process that only annotates. Results and their encodings are many objects with no cycles."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
