"""Telling the user's own terms, which are taken as meant, from a release's, which context may overrule."""

from functools import lru_cache

from termino.lexicon.database import TERM_TABLE
from termino.lexicon.index import Link
from termino.lexicon.store import TermStore

_REMEMBERED = 50_000
_MOST_CHOSEN = 10_000  # strings


class OwnTerms:
    """Holds the links whose strings come from a term table or from additions. It is false if there are none."""

    def __init__(self, lexicon: TermStore) -> None:
        self._lexicon = lexicon
        self._sources = set(lexicon.database.column("SELECT id FROM sources WHERE version = ?", [TERM_TABLE]))
        self._added = {term.text for term in lexicon.additions.terms}
        self.strings = lru_cache(_REMEMBERED)(self._strings)

    def __bool__(self) -> bool:
        return bool(self._sources or self._added)

    def __contains__(self, link: Link | None) -> bool:
        if not (self and link and link.term):
            return False
        return link.term in self._added or bool(self._sources and self.strings(link.concept).get(link.term))

    def lookup(self, term: str) -> Link | None:
        link = self._lexicon.lookup(term) if self else None
        return link if link in self else None

    def was_chosen(self, term: str) -> bool:
        """Whether someone picked the term. A very large table is an export, and has words such as "disease"."""
        link = self.lookup(term)
        return link is not None and (link.term in self._added or len(self._lexicon.index.strings) <= _MOST_CHOSEN)

    def _strings(self, concept: str | None) -> dict[str, bool]:
        """The concept's strings, each with whether a table gave it."""
        query = "SELECT text, source FROM strings WHERE concept = ? AND held_back IS NOT 1"
        rows = self._lexicon.database.rows(query, [concept])
        return {text: source in self._sources for text, source in sorted(rows, key=lambda row: row[1] in self._sources)}
