"""Exact matching alone: the quickest way from notes to concept ids."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from termino.collector import collector_paused
from termino.columns import Column, indices, objects
from termino.lexicon.index import Matches, Stream
from termino.lexicon.store import TermStore
from termino.text.english import english_words
from termino.text.ranges import longest
from termino.text.tokens import Tokens, batches, check_note, check_several


class Hits:
    """Matches in text order, as NumPy columns of equal length. `doc` is the text's place in the input."""

    def __init__(self, doc: Column, matches: Matches, lexicon: TermStore) -> None:
        self.doc, self.start, self.end = doc, matches.start, matches.end
        self.concept = lexicon.concept_ids(matches)
        self._matches, self._lexicon = matches, lexicon

    @cached_property
    def candidates(self) -> Column:
        """For each hit, every concept that its string names, `concept` first."""
        return objects([link.candidates for link in self._lexicon.links(self._matches)])

    def __len__(self) -> int:
        return len(self.doc)


class Matcher:
    """Finds a lexicon's terms as whole words, whatever their case, accents, hyphens, number or UK or US spelling."""

    def __init__(self, lexicon: TermStore) -> None:
        self.lexicon = lexicon
        lexicon.index.phrases.load()
        english_words()  # telling acronyms from words needs it

    def match(self, texts: Iterable[str] | str, overlapping: bool = False) -> Hits:
        """The leftmost longest matches or, with `overlapping`, all of them."""
        check_several(texts)
        texts = [texts] if isinstance(texts, str) else texts
        parts, done = [], 0
        for batch in batches((text, len(check_note(text))) for text in texts):
            with collector_paused():
                parts.append(self._match_batch(batch, done, overlapping))
            done += len(batch)
        parts = parts or [self._match_batch([], 0, overlapping)]
        doc, *columns = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        return Hits(doc, Matches(*columns), self.lexicon)

    def _match_batch(self, texts: list[str], first_doc: int, overlapping: bool) -> tuple[Column, ...]:
        tokens = Tokens(texts)
        found = self.lexicon.find(Stream.of(tokens))
        rows = indices(tokens.whole_words(found.start, found.end))
        first, stop = found.first[rows], found.stop[rows]
        found = found.take(rows[np.lexsort((-stop, first)) if overlapping else longest(first, stop)])
        doc = tokens.text_starts.searchsorted(found.start, "right") - 1
        offset = tokens.text_starts[doc]
        return doc + first_doc, *found._replace(start=found.start - offset, end=found.end - offset)
