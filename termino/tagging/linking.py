"""A concept for each tagged span: the lexicon's, else the training corpus's, else that of the span's head."""

from collections.abc import Mapping, Sequence

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import Column, expand, filled, first_of_runs, indices, offsets_of, rows_of
from termino.lexicon.store import TermStore
from termino.matching.finder import ConceptFinder
from termino.matching.words import CONTENT, NEGATION, PREPOSITION, SHIFTING, word_classes
from termino.tagging.gazetteer import Gazetteer
from termino.tagging.repair import defined_short_forms
from termino.tagging.spans import owners
from termino.text.phrases import Found
from termino.text.ranges import range_keys


def whole_terms(batch: Batch, lexicon: TermStore, first: Column, stop: Column) -> Column:
    """Which token ranges are terms of the lexicon, even ones that it holds back from matching."""
    bounds, places = offsets_of(stop - first), expand(first, stop - first)[1]
    joins = filled(len(places), True, bool)
    joins[bounds[:-1]] = False
    found = [index.phrases.find(batch.tokens.hashes[places], joins) for index in lexicon.indexes]
    keys = np.concatenate([range_keys(each.first, each.stop) for each in found])
    return rows_of(range_keys(bounds[:-1], bounds[1:]), keys) >= 0


class Linker:
    def __init__(
        self, lexicon: TermStore, finder: ConceptFinder, gazetteer: Gazetteer, kinds: Mapping[str, Sequence[str]]
    ) -> None:
        """`kinds` has, for each of the model's types, the lexicon's types that such mentions usually match."""
        self._lexicon, self._finder, self._gazetteer, self._kinds = lexicon, finder, gazetteer, kinds

    def __call__(self, batch: Batch, mentions: Mentions, known: Found) -> None:
        """The mentions must be in order and not overlap. `known` is what the gazetteer finds in the batch."""
        self._from_lexicon(batch, mentions)
        if self._gazetteer.has_concepts:
            self._from_corpus(batch, mentions, known)
        for source in (self._from_head, self._from_long_form):
            if len(rows := _unlinked(mentions)):
                source(batch, mentions, rows)

    def _from_lexicon(self, batch: Batch, mentions: Mentions) -> None:
        rows, found = indices(~mentions.link.astype(bool)), batch.candidates
        first, stop = mentions.first[rows], mentions.stop[rows]
        is_candidate = rows_of(range_keys(first, stop), range_keys(found.first, found.stop)) >= 0
        rows = rows[is_candidate | whole_terms(batch, self._lexicon, first, stop)]  # looking up a text is slow
        if len(rows):
            terms = mentions.take(rows)
            self._finder.link(batch, terms)
            mentions.link[rows] = terms.link

    def _from_corpus(self, batch: Batch, mentions: Mentions, known: Found) -> None:
        """The corpus also settles an ambiguous term, and overrules a partial match."""
        keys, found = range_keys(mentions.first, mentions.stop), batch.candidates
        is_whole = rows_of(keys, range_keys(found.first, found.stop)[found.method != "partial"]) >= 0
        seen = rows_of(keys, range_keys(known.first, known.stop))
        for row, entry in zip(indices(seen >= 0).tolist(), known.entry[seen[seen >= 0]].tolist(), strict=True):
            link, learnt = mentions.link[row], self._gazetteer.link(entry)
            if learnt is None or (link and link.concept == learnt.concept):
                continue
            if not (link and link.concept and is_whole[row]) or learnt.concept in link.candidates:
                mentions.link[row] = learnt

    def _from_head(self, batch: Batch, mentions: Mentions, rows: Column) -> None:
        """The longest candidate of a fitting type that the span is about: "severe hepatic injury" is an injury."""
        found = batch.candidates
        owner = owners(mentions.first[rows], mentions.stop[rows], len(batch.tokens))[found.first]
        if not len(inner := indices(owner >= 0)):
            return
        outer = rows[owner[inner]]
        first, stop, left, right = found.first[inner], found.stop[inner], mentions.first[outer], mentions.stop[outer]
        classes = np.append(batch.per_token(word_classes), np.int64(0))
        negations, prepositions, content = (offsets_of(classes & bit > 0) for bit in (NEGATION, PREPOSITION, CONTENT))
        fits = (stop == right) | ((stop < right) & (classes[stop] & PREPOSITION > 0))
        fits &= prepositions[first] == prepositions[left]
        fits &= negations[stop] - negations[first] == negations[right] - negations[left]
        fits &= (stop - first > 1) | (classes[first] & SHIFTING == 0)
        fits &= 3 * (content[stop] - content[first]) >= content[right] - content[left]
        fits &= self._agreeing(batch)[mentions.type[outer], found.type[inner]]
        inner, outer = inner[fits], outer[fits]
        order = np.lexsort((-found.score[inner], found.first[inner], outer))
        best = order[first_of_runs(outer[order])]
        mentions.link[outer[best]] = found.link[inner[best]]

    def _agreeing(self, batch: Batch) -> Column:
        numbers = {name: batch.types.numbers(kinds) for name, kinds in self._kinds.items()}
        table = np.zeros((len(batch.types.names),) * 2, bool)
        for name, kinds in numbers.items():
            table[batch.types.number(name), kinds] = True
        return table

    def _from_long_form(self, batch: Batch, mentions: Mentions, rows: Column) -> None:
        if not batch.expansion[mentions.first[rows]].any():
            return
        first, stop, long_end = defined_short_forms(batch)
        use = rows_of(range_keys(mentions.first[rows], mentions.stop[rows]), range_keys(first, stop))
        long_form = rows_of(long_end[use[use >= 0]] + 1, mentions.stop)
        mentions.link[rows[use >= 0][long_form >= 0]] = mentions.link[long_form[long_form >= 0]]


def _unlinked(mentions: Mentions) -> Column:
    return np.flatnonzero([not (link and link.concept) for link in mentions.link.tolist()])
