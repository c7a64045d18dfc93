"""Everyday words that are also terms, such as "cold" and "discharge"."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from termino.batch import Batch
from termino.columns import Column, indices, objects
from termino.lexicon.index import Link
from termino.lexicon.own_terms import OwnTerms
from termino.lexicon.store import TermStore
from termino.proofreading.senses import NEARBY, NEIGHBOUR, Context, read_senses
from termino.resources import data_lines
from termino.text.hashing import hash_words
from termino.text.inflection import base_form, base_forms

_EVERYDAY_SENSE = "-"


class EverydayWords:
    def __init__(self, lexicon: TermStore, own: OwnTerms) -> None:
        self._lexicon, self._own = lexicon, own
        self._senses = {base_form(word): senses for word, senses in read_senses("everyday_senses.tsv").items()}
        self._need_support = frozenset(data_lines("everyday_words.txt"))
        stop_terms = data_lines("open/stop_terms.txt") + data_lines("too_general.txt")
        self._too_general = frozenset(base_form(term.lower()) for term in stop_terms) - self._senses.keys()
        self._links: dict[str, dict[str, Link]] = {}
        self._listed: set[str] = set()  # among the user's own terms

    def __call__(self, batch: Batch, context: Context, tokens: Column) -> Iterator[tuple[int, Link | None]]:
        """Of the tokens under the mask, those whose context overrules the lexicon, each with its link or None."""
        yield from zip(indices(batch.per_token(self._is_too_general)).tolist(), repeat(None))
        if not len(places := indices(batch.per_token(self._is_term) & tokens)):
            return
        words = batch.vocabulary.column(base_forms)[batch.word[places]].tolist()
        for word, place in zip(words, context.places(places, places + 1), strict=True):
            least = NEIGHBOUR if word in self._listed else NEARBY
            term = context.choose(self._senses[word], place, least, use_note=False)
            if word in self._need_support:
                yield place[1], self._links[word].get(term or _EVERYDAY_SENSE)
            elif term == _EVERYDAY_SENSE:
                yield place[1], None

    def _is_too_general(self, words: Sequence[str]) -> Column:
        bases = base_forms(words).tolist()
        general = np.array([base in self._too_general for base in bases], bool)
        if self._too_general.isdisjoint(bases):
            return general
        general[general] = self._lexicon.has_words(hash_words(objects(bases)[general].tolist()))
        general[general] = [not self._own.was_chosen(base) for base in objects(bases)[general]]
        return general

    def _is_term(self, words: Sequence[str]) -> Column:
        bases = base_forms(words).tolist()
        new = (self._senses.keys() & bases) - self._links.keys()
        self._lexicon.prefetch([text for word in new for text in (word, *self._senses[word].terms)])
        for word in new:
            terms = [term for term in self._senses[word].terms if term != _EVERYDAY_SENSE]
            if self._own.lookup(word):
                self._listed.add(word)
                if word in self._need_support:  # that the user listed it is support enough
                    terms = []
            own = self._lexicon.lookup(word) if len(terms) == 1 else None
            self._links[word] = {term: link for term in terms if (link := self._lexicon.lookup(term) or own)}
        return np.array([bool(self._links.get(word)) for word in bases], bool)
