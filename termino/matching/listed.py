"""Where a user's own term is found though a release's term would not be."""

from collections.abc import Sequence

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import Column, first_of_runs, indices, objects
from termino.lexicon.index import Link
from termino.lexicon.own_terms import OwnTerms
from termino.matching.lattice import linked_mentions
from termino.text.acronyms import amid_capitals, is_acronym
from termino.text.english import FUNCTION_WORDS
from termino.text.tokens import LETTER


class ListedTerms:
    def __init__(self, own: OwnTerms) -> None:
        self._own = own

    def function_words(self, batch: Batch) -> Mentions:
        """Terms such as the grade "A" or the element "As", which the compiled lexicon leaves out as grammar."""
        tokens = batch.tokens
        links = batch.per_token(self._links)
        first = indices(links.astype(bool))
        first = first[tokens.whole_words(tokens.start[first], tokens.end[first])]
        opens_sentence = first_of_runs(batch.sentence)
        word_follows = np.append((tokens.kind[1:] == LETTER) & ~opens_sentence[1:], False)
        word_precedes = np.append(False, tokens.kind[:-1] == LETTER) & ~opens_sentence
        first = first[word_precedes[first] | ~word_follows[first]]  # not "A man" or "Plan: A scan"
        spans = zip(tokens.start[first].tolist(), tokens.end[first].tolist(), strict=True)
        first = first[np.array([not amid_capitals(tokens.text, *span) for span in spans], bool)]
        return linked_mentions(batch, first, first + 1, links[first], "exact")

    def _links(self, words: Sequence[str]) -> Column:
        return objects(list(map(self._link, words)))

    def _link(self, word: str) -> Link | None:
        link = self._own.lookup(word) if word.istitle() and word.lower() in FUNCTION_WORDS else None
        return link if link and link.term == word else None

    def may_head(self, batch: Batch, found: Mentions) -> Column:
        """Which of the mentions in headings stay. "Allergies: none" reports no condition, and "FH:" no acronym."""
        ends_note = found.stop == batch.tokens.text_firsts[batch.doc[found.first] + 1]
        listed = np.array([link in self._own for link in found.link], bool) & (found.method == "exact")
        is_short = np.array([is_acronym(link.term) for link in found.link], bool)
        kept: Column = listed & (ends_note | ~(is_short | batch.types.with_role("condition")[found.type]))
        return kept
