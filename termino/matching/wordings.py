"""Everyday wordings and brand names that a lexicon lacks, linked through a term that it has."""

from functools import lru_cache

from termino.batch import Batch
from termino.columns import Column, indices, objects
from termino.lexicon.index import Link
from termino.lexicon.store import TermStore
from termino.resources import DATA, data_lines, data_rows
from termino.text.acronyms import is_acronym
from termino.text.phrases import PhraseList


class Wordings:
    def __init__(self, lexicon: TermStore, with_open_lists: bool) -> None:
        self._lexicon = lexicon
        rows = [(terms.split("|"), wordings.split("|")) for terms, wordings in data_rows("wordings.tsv")]
        for path in sorted(DATA.glob("open/added_*.tsv")) if with_open_lists else ():
            for anchor, _, *rest in data_rows(f"open/{path.name}"):
                synonyms = [term for term in rest[0].split("|") if term and not is_acronym(term)] if rest else []
                rows.append(([anchor], synonyms))
        everyday = set(data_lines("everyday_words.txt"))
        self._pairs = [(wording, terms) for terms, wordings in rows for wording in wordings if wording not in everyday]
        self._phrases = PhraseList([wording for wording, _ in self._pairs])
        self._link = lru_cache(None)(self._link_of)

    def __call__(self, batch: Batch) -> tuple[Column, Column, Column]:
        """Token ranges and their links."""
        tokens = batch.tokens
        first, stop, rows = batch.find(self._phrases)
        if not len(rows):
            return first, stop, objects([])
        met = (self._pairs[row] for row in set(rows.tolist()))
        self._lexicon.prefetch([term for wording, terms in met for term in (wording, *terms)])
        links = objects(list(map(self._link, rows.tolist())))
        found = indices(links.astype(bool) & tokens.whole_words(tokens.start[first], tokens.end[stop - 1]))
        return first[found], stop[found], links[found]

    def _link_of(self, row: int) -> Link | None:
        wording, terms = self._pairs[row]
        link = next(filter(None, map(self._lexicon.lookup, terms)), None)
        is_possessive = wording.endswith("'s")  # without its ending it would match a surname
        return (
            None
            if not link or is_possessive or self._lexicon.lookup(wording) or self._lexicon.is_blocked(wording)
            else link
        )
