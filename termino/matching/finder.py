"""The matching stage: from a batch's tokens to its mentions."""

from functools import lru_cache

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import NO_ROWS, Column, indices, rows_of
from termino.lexicon.index import Link
from termino.lexicon.own_terms import OwnTerms
from termino.lexicon.store import TermStore
from termino.matching.lattice import UNDECIDED, UNSUPPORTED_ACRONYM, Lattice, exact_candidates
from termino.matching.listed import ListedTerms
from termino.matching.nesting import composed, inner_rows
from termino.matching.viterbi import best_path, weights
from termino.proofreading.reading import Proofreader, Reading
from termino.proofreading.short_forms import INFERRED
from termino.text.ranges import longest, range_keys


class ConceptFinder:
    """Finds the best path through the lattice and what is nested in it or, with `exact`, the longest matches."""

    def __init__(
        self,
        lexicon: TermStore,
        exact: bool = False,
        proofread: bool = True,
        partial: bool = True,
        min_score: float = 0,
    ) -> None:
        self._lexicon, self._min_score = lexicon, min_score
        lexicon.index.phrases.automaton  # noqa: B018 (built while loading, not during the first notes)
        own = OwnTerms(lexicon)
        self._listed = ListedTerms(own) if own else None
        self.proofreader = Proofreader(lexicon, own) if proofread and not exact else None
        self._lattice = None if exact else Lattice(lexicon, partial, with_open_lists=not lexicon.is_builtin)
        self._lookup = lru_cache(100_000)(lexicon.lookup)

    def __call__(self, batch: Batch, reading: Reading | None) -> Mentions:
        """The mentions, in order. `batch.candidates` is set to all that they were chosen from."""
        if self._lattice is None:
            found = exact_candidates(batch, self._lexicon)
        else:
            found = self._lattice(batch, reading or Reading.as_written(batch))
        if self._listed:
            found = Mentions.join([found, self._listed.function_words(batch)])
        # "ALLERGIES:" reports no allergy, but "ABDOMEN:" does say where its findings are.
        kept = batch.types.with_role("site")[found.type] | ~batch.in_heading[found.stop - 1]
        if self._listed:
            kept[~kept] = self._listed.may_head(batch, found.take(indices(~kept)))
        batch.candidates = found = found.take(indices(kept))
        chosen = found.take(longest(found.first, found.stop)) if self._lattice is None else _chosen(batch, found)
        return _at_least(chosen, self._min_score) if self._min_score else chosen

    def link(self, batch: Batch, mentions: Mentions) -> None:
        """Give each mention that has no concept that of the best candidate on its tokens, or else that of its text."""
        found = batch.candidates
        found = found.take(np.argsort(-found.score, kind="stable"))
        rows = indices(~mentions.link.astype(bool))
        at = rows_of(range_keys(mentions.first[rows], mentions.stop[rows]), range_keys(found.first, found.stop))
        same = at >= 0
        mentions.link[rows[same]] = found.link[at[same]]
        rows = rows[~same]
        texts = batch.tokens.slices(mentions.start[rows], mentions.end[rows])
        for row, text in zip(rows.tolist(), texts, strict=True):
            mentions.link[row] = self._lookup(text)


def _chosen(batch: Batch, found: Mentions) -> Mentions:
    path = best_path(found.first, found.stop, weights(found.score, found.stop - found.first))
    rows = np.concatenate([path, _twins(found, path), inner_rows(batch, found, path)])
    mentions = Mentions.join([*composed(batch, found.take(path)), found.take(rows)]).in_order()
    _settle_acronyms(batch, mentions)
    return mentions


def _settle_acronyms(batch: Batch, mentions: Mentions) -> None:
    """An acronym that the lexicon gives several concepts takes the one that its note also names, or else none."""
    rows = indices(mentions.score <= UNSUPPORTED_ACRONYM).tolist()
    rows = [row for row in rows if mentions.method[row] == "exact" and len(mentions.link[row].candidates) > 1]
    docs = batch.doc[mentions.first]
    named: dict[int, dict[str, Link]] = {}
    for row in rows:
        doc, link = docs[row], mentions.link[row]
        if doc not in named:
            links = mentions.link[docs.searchsorted(doc) : docs.searchsorted(doc, "right")]
            named[doc] = {other.concept: other for other in links if len(other.candidates) == 1}
        fitting = [named[doc][concept] for concept in link.candidates if concept in named[doc]]
        if len(fitting) == 1:
            mentions.link[row] = fitting[0]._replace(term=link.term)
            mentions.type[row], mentions.score[row] = batch.types.number(fitting[0].type), INFERRED
        else:
            mentions.link[row], mentions.score[row] = link._replace(concept=None, name=None), UNDECIDED


def _at_least(mentions: Mentions, score: float) -> Mentions:
    """Those that score enough. One that only ends a longer phrase, which does not, goes with that phrase."""
    keep, parent = mentions.score.round(3) >= score, mentions.parent
    ends_phrase = (parent >= 0) & (mentions.method[parent] == "composed") & (mentions.end == mentions.end[parent])
    return mentions.take(indices(keep & ~(ends_phrase & ~keep[parent])))


def _twins(found: Mentions, path: Column) -> Column:
    """The other parts of a chosen short form that stands for several terms, as "N+V" does."""
    if len(short := indices(found.method == "abbreviation")) < 2:
        return NO_ROWS
    chosen, keys = path[found.method[path] == "abbreviation"], range_keys(found.first, found.stop)
    concepts = {(key, link.concept) for key, link in zip(keys[chosen].tolist(), found.link[chosen], strict=True)}
    scores = dict(zip(keys[chosen].tolist(), found.score[chosen].tolist(), strict=True))
    twins = []
    for row, key, score in zip(short.tolist(), keys[short].tolist(), found.score[short].tolist(), strict=True):
        if scores.get(key) == score and (key, found.link[row].concept) not in concepts:
            concepts.add((key, found.link[row].concept))
            twins.append(row)
    return np.array(twins, np.intp)
