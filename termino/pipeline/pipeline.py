"""Running notes through the stages."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from os import PathLike

from relext.features import Scene
from relext.stage import RelationFinder
from termino.assertion import Assertion
from termino.batch import Batch, Types
from termino.collector import collector_paused
from termino.document import Document
from termino.errors import TerminoError
from termino.layout import Layout
from termino.lexicon.additions import Additions
from termino.lexicon.selection import BranchFilter, CodeAdder
from termino.matching.finder import ConceptFinder
from termino.pipeline.lexicon import Lexicon
from termino.pipeline.modes import ModelSource, choose_mode, open_model, with_matched_types
from termino.pipeline.provenance import versions_of
from termino.pipeline.results import documents_of, given_mentions
from termino.proofreading.view import Word, WordView
from termino.rule_files import RuleFile
from termino.signals import SignalFinder
from termino.tagging.stage import Tagger
from termino.text.tokens import batches, check_note, check_several
from termino.text.vocabulary import Vocabulary

_BATCH_CHARACTERS = 1_000_000
_NOTE_OVERHEAD = 100  # so that a batch of tiny notes is not read far ahead
_MAX_VOCABULARY = 300_000  # it starts afresh past this many words, so that memory stays flat


class Pipeline:
    """Annotates notes. Make one and reuse it: threads may share it."""

    def __init__(
        self,
        lexicon: Lexicon | str | PathLike[str] | None = None,
        model: ModelSource = None,
        mode: str | None = None,
        *,
        given_entities: bool = False,
        proofread: bool = True,
        partial: bool = True,
        min_score: float = 0,
        rules: str | PathLike[str] | None = None,
        additions: Additions | str | PathLike[str] | None = None,
        under: Sequence[str] | str = (),
        codes: Sequence[str] | str = (),
    ) -> None:
        if not 0 <= min_score <= 1:
            raise TerminoError(f"min_score is {min_score}, and scores run from 0 to 1")
        self.lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)
        if additions is not None:
            self.lexicon = self.lexicon.with_additions(additions)
        self.mode = choose_mode(mode, self.lexicon, model)
        self.model = open_model(model, self.lexicon, self.mode)
        if under and given_entities:
            raise TerminoError("--under drops entities and --given-entities keeps them all; choose one")
        self._branches = BranchFilter(self.lexicon, under) if under else None
        self._codes = CodeAdder(self.lexicon, codes) if codes else None
        self.schema = self.model.schema if self.model and not self.model.is_builtin else self.lexicon.schema
        self.versions = versions_of(
            self.lexicon, self.model.path if self.model and not self.model.is_builtin else None, self.mode
        )
        self.given_entities = given_entities
        self._types = Types(with_matched_types(self.schema, self.lexicon.schema))
        self._vocabulary = Vocabulary()
        self._lock = threading.Lock()
        self.seconds: defaultdict[str, float] = defaultdict(float)  # CPU time so far, by stage
        rule_file = RuleFile(rules)
        self._layout = Layout(rule_file)
        self._finder = ConceptFinder(self.lexicon, self.mode == "exact", proofread, partial, min_score)
        self._word_view = WordView(self._finder.proofreader) if self._finder.proofreader else None
        # A tagger's evidence is the same whatever its labels, and it then drops what its schema lacks.
        signal_schema = self.schema if given_entities else self.lexicon.schema
        self._signals = SignalFinder(signal_schema, rule_file, given_entities=given_entities)
        self.tagger = None
        if self.model and not given_entities:
            self.tagger = Tagger(self.model, self.lexicon, self._finder, min_score)
        self._assertion = Assertion(rule_file, self._layout.section_names, given_entities)
        self._relations = RelationFinder(self.schema, rule_file, self.model, given_entities)
        rule_file.refuse_unknown()

    def __call__(self, note: str | Document) -> Document:
        return next(self.pipe([note]))

    def pipe(self, notes: Iterable[str | Document]) -> Iterator[Document]:
        """Annotate lazily, in batches and in order. A plain text gets its place in the input, from 1, as its id."""
        return (document for group in _batches_of(notes) for document in self.annotate_batch(group)[0])

    def proofread(self, notes: Iterable[str | Document]) -> Iterator[list[Word]]:
        """For each note, its words with their kinds and readings."""
        if self._word_view is None:
            raise TerminoError("this pipeline does not proofread; use the rules or hybrid mode, with proofreading on")
        for group in _batches_of(notes):
            with self._lock, collector_paused():
                words = self._word_view(self._laid_out(group))
            yield from words

    def scenes(self, documents: Sequence[Document]) -> Iterator[Scene]:
        """The notes as relation models learn from them: in batches, through every stage before that."""
        for group in _batches_of(documents):
            with self._lock:
                scene = self._relations.scene(self._with_entities(group))
            yield scene

    def annotate_batch(self, documents: Sequence[Document]) -> tuple[list[Document], Batch]:
        """The results, and the columns that they were made from."""
        with self._lock, collector_paused():
            batch = self._with_entities(documents)
            if self.mode != "exact":
                self._timed("relations", self._relations, batch)
            if self._branches:
                self._timed("branches", self._branches, batch)
            if self._codes:
                self._timed("codes", self._codes, batch)
            return self._timed("documents", list, documents_of(batch, self.given_entities)), batch

    def matched(self, documents: Sequence[Document]) -> Batch:
        """The notes as the tagger sees them: in one batch, through every stage before it. It takes no lock."""
        batch = self._laid_out(documents)
        proofreader = self._finder.proofreader
        reading = self._timed("proofreading", proofreader, batch) if proofreader else None
        found = self._timed("matching", self._finder, batch, reading)
        batch.mentions = given_mentions(batch) if self.given_entities else found
        if self.given_entities:
            self._finder.link(batch, batch.mentions)
        if self.mode != "exact":
            self._timed("signals", self._signals, batch)
        return batch

    def _laid_out(self, documents: Sequence[Document]) -> Batch:
        if len(self._vocabulary) > _MAX_VOCABULARY:
            self._vocabulary = Vocabulary()
        batch = self._timed("tokens", Batch, documents, self._vocabulary, self._types)
        self._timed("layout", self._layout, batch)
        return batch

    def _with_entities(self, documents: Sequence[Document]) -> Batch:
        batch = self.matched(documents)
        if self.tagger:
            self._timed("tagger", self.tagger, batch)
        self._timed("assertion", self._assertion, batch)
        return batch

    def _timed[T](self, name: str, stage: Callable[..., T], *arguments: object) -> T:
        started = time.thread_time()
        result = stage(*arguments)
        self.seconds[name] += time.thread_time() - started
        return result


def _batches_of(notes: Iterable[str | Document]) -> Iterator[list[Document]]:
    if isinstance(notes, str):
        raise TerminoError("this takes several notes, as in a list; for one, call the pipeline itself")
    check_several(notes)
    documents = (note if isinstance(note, Document) else Document(str(n), note) for n, note in enumerate(notes, 1))
    return batches(((note, len(check_note(note.text)) + _NOTE_OVERHEAD) for note in documents), _BATCH_CHARACTERS)


def annotate(note: str | Document) -> Document:
    """Annotate one note with the built-in lexicon and model."""
    return _default_pipeline()(note)


@cache
def _default_pipeline() -> Pipeline:
    return Pipeline()
