"""Several notes on their way through the pipeline, as columns that each stage reads and adds to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from termino.columns import NO_ROWS, Column, distinct_rows, filled, indices, objects
from termino.document import FLAGS, Document
from termino.schema import Schema
from termino.text.hashing import chain, hash_spans, hash_words
from termino.text.phrases import Found, PhraseIndex, PhraseList
from termino.text.tokens import Tokens
from termino.text.vocabulary import Vocabulary, WordFunction

FLAG_BITS = {name: 1 << place for place, name in enumerate(FLAGS)}
_FEW_TOKENS = 500  # too few for finding the repeats among them to pay


class Types:
    """Numbers for entity types: the schema's first, then any other as it is met."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.names = list(schema.entities)
        self.number = cache(self._number)
        self._masks: dict[tuple[str, ...], Column] = {}
        self._having = lru_cache(1000)(self._names_having)

    def _number(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
        return self.names.index(name)

    def numbers(self, names: Iterable[str]) -> Column:
        return np.fromiter(map(self.number, names), np.intp)

    def named(self, *names: str) -> Column:
        """A mask over type numbers."""
        if (mask := self._masks.get(names)) is None or len(mask) < len(self.names):
            numbers = self.numbers(names)
            mask = self._masks[names] = np.zeros(len(self.names), bool)
            mask[numbers] = True
        return mask.copy()

    def with_role(self, *roles: str) -> Column:
        return self.named(*self._having(roles, len(self.names)))

    def _names_having(self, roles: tuple[str, ...], count: int) -> list[str]:
        return [name for name in self.names[:count] if not set(roles).isdisjoint(self.schema.roles_of(name))]


@dataclass
class Mentions:
    """Entities as columns. A batch keeps them in text order, an enclosing one before those inside it."""

    first: Column  # token range
    stop: Column
    start: Column  # offsets in the batch's text
    end: Column
    type: Column  # numbers of `Types`
    link: Column  # a `Link`, or None
    method: Column
    score: Column
    flags: Column  # sums of `FLAG_BITS`
    details: Column  # None, or a dict of further `Entity` fields, such as cues and dose

    @classmethod
    def of(
        cls, tokens: Tokens, first: Column, stop: Column, types: Column | int, method: str, **given: Any
    ) -> Mentions:
        """Mentions of these token ranges. Any other column may be given, or one value for all its rows."""
        size = len(first)
        mentions = cls(
            first=first,
            stop=stop,
            start=np.array(given.pop("start")) if "start" in given else tokens.start[first],
            end=np.array(given.pop("end")) if "end" in given else tokens.end[stop - 1],
            type=filled(size, types) if isinstance(types, int) else types.astype(np.intp),
            link=np.empty(size, object),
            method=filled(size, method, object),
            score=filled(size, 1, float),
            flags=np.zeros(size, np.uint8),
            details=np.empty(size, object),
        )
        for name, values in given.items():
            getattr(mentions, name)[:] = values
        return mentions

    @classmethod
    def join(cls, parts: Sequence[Mentions]) -> Mentions:
        return cls(*map(np.concatenate, zip(*map(_columns, parts), strict=True)))

    def __len__(self) -> int:
        return len(self.first)

    def take(self, rows: Column) -> Mentions:
        return Mentions(*[column[rows] for column in _columns(self)])

    def in_order(self) -> Mentions:
        return self.take(np.lexsort((-self.end, self.start)))

    def set_detail(self, row: int, name: str, value: Any) -> None:
        self.details[row] = {**(self.details[row] or {}), name: value}

    @cached_property
    def parent(self) -> Column:
        """Of mentions in order: the row of the smallest mention that encloses each and is longer, or -1."""
        parent = filled(len(self), -1)
        inner = indices(self.end[1:] <= np.maximum.accumulate(self.end)[:-1]) + 1
        if len(inner):
            start, end, parents = self.start.tolist(), self.end.tolist(), parent.tolist()
            for row in inner.tolist():
                outer = row - 1
                while outer >= 0 and (end[outer] < end[row] or (start[outer], end[outer]) == (start[row], end[row])):
                    outer = parents[outer]
                parents[row] = outer
            parent[:] = parents
        return parent


_columns = attrgetter(*(column.name for column in fields(Mentions)))


class Relations(NamedTuple):
    """Relations as columns. The arguments are rows of the batch's final mentions."""

    type: Column = objects([])  # names
    arg1: Column = NO_ROWS
    arg2: Column = NO_ROWS
    score: Column = np.zeros(0)

    @classmethod
    def join(cls, parts: Iterable[Relations]) -> Relations:
        return cls(*map(np.concatenate, zip(cls(), *parts, strict=True)))

    def take(self, rows: Column) -> Relations:
        return Relations(*(column[rows] for column in self))


def _distinct_words(tokens: Tokens) -> tuple[Column, Column]:
    """A token for each word as written, and each token's place among those."""
    if len(tokens) < _FEW_TOKENS:
        return np.arange(len(tokens)), np.arange(len(tokens))
    # The folded hash tells apart what Latin-1 cannot.
    written = hash_spans(tokens.text.encode("latin-1", "replace"), tokens.start, tokens.end - tokens.start)
    return distinct_rows(chain(written, tokens.hashes))


class Batch:
    def __init__(self, documents: Sequence[Document], vocabulary: Vocabulary, types: Types) -> None:
        self.documents, self.vocabulary, self.types = documents, vocabulary, types
        self.tokens = tokens = Tokens([document.text for document in documents])
        example, self._distinct = _distinct_words(tokens)
        self._distinct_hashes = tokens.hashes[example]
        # By token.
        self.word = vocabulary.numbers(tokens.slices(tokens.start[example], tokens.end[example]))[self._distinct]
        self.doc = np.arange(len(documents)).repeat(tokens.text_firsts[1:] - tokens.text_firsts[:-1])
        # By token, set by the layout stage. Sentences and paragraphs are numbered through the whole batch.
        self.sentence = self.paragraph = self.doc
        self.section = np.zeros(len(tokens), np.intp)  # places in `section_names`
        self.section_names: Sequence[str | None] = [None]
        self.in_heading = np.zeros(len(tokens), bool)
        # By token, set by proofreading: the word number of the corrected spelling.
        self.corrected = self.word
        self.expansion = np.empty(len(tokens), object)  # the full term of a short form, or None
        self.mentions = Mentions.of(tokens, NO_ROWS, NO_ROWS, 0, "")
        self.candidates = self.mentions  # set by matching: all that the mentions were chosen from, in no order
        self.relations = Relations()

    def per_token(self, function: WordFunction) -> Column:
        """A function of each token's word, computed once for each distinct word."""
        return self.vocabulary.column(function)[self.word]

    def find(self, phrases: PhraseIndex | PhraseList) -> Found:
        """All occurrences as written. A phrase runs on where a term would."""
        return phrases.find(self._distinct_hashes, self.tokens.joins, self._distinct)

    def find_corrected(self, phrases: PhraseList, joins: Column) -> Found:
        """All occurrences once spellings are corrected. A word of the phrases stays as it is written."""
        hashes, words = self._distinct_hashes, self._distinct
        if len(misspelt := indices(self.corrected != self.word)):
            misspelt, words = misspelt[phrases.codes(self.tokens.hashes[misspelt]) < 0], words.copy()
            words[misspelt] = len(hashes) + np.arange(len(misspelt))
            corrections = [self.vocabulary.words[number] for number in self.corrected[misspelt].tolist()]
            hashes = np.concatenate([hashes, hash_words(corrections)])
        return phrases.find(hashes, joins, words)

    def add_mentions(self, *parts: Mentions) -> None:
        """Rows are renumbered, so this must come before any relation."""
        self.mentions = Mentions.join([self.mentions, *parts]).in_order()

    def has_role(self, *roles: str) -> Column:
        """A mask over the mentions."""
        return self.types.with_role(*roles)[self.mentions.type]
