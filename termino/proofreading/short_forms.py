"""What each short form in a batch stands for: by the note's own definition, the user's list, or the inventory."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from termino.batch import Batch
from termino.columns import Column, indices
from termino.lexicon.own_terms import OwnTerms
from termino.lexicon.store import TermStore
from termino.proofreading.definitions import definitions
from termino.proofreading.senses import IN_NOTE, NEARBY, NEIGHBOUR, Context, Senses, read_senses
from termino.text.acronyms import amid_capitals
from termino.text.characters import plain
from termino.text.english import english_words
from termino.text.phrases import PhraseList
from termino.text.ranges import longest
from termino.text.tokens import DIGIT, LETTER

DEFINED, ADDED, LISTED, INFERRED = 0.98, 0.97, 0.95, 0.85  # scores
_MOST_DEFINED = 1000  # short forms in one note


class Expansion(NamedTuple):
    first: int  # tokens
    stop: int
    term: str | None  # None where nothing decides among the senses
    score: float
    overrules: bool  # whether the lexicon's own entry for the short form gives way


class _Form(NamedTuple):
    senses: Senses
    is_english: bool
    is_users: bool
    lacks_capitals: bool = False  # it is ambiguous, and typed in lower case


@cache
def inventory() -> dict[str, Senses]:
    return read_senses("abbreviations.tsv")


class ShortForms:
    def __init__(self, lexicon: TermStore, own: OwnTerms) -> None:
        self._lexicon, self._own = lexicon, own
        self._users = {form: Senses([term], [""]) for form, term in lexicon.additions.abbreviations.items()}
        self._senses = inventory() | self._users
        self._any_case = {form.lower(): form for form, senses in self._senses.items() if not senses.needs_context}
        self._in_lower_case = {form.lower(): form for form in self._senses if len(form) > 1}
        # "C.O.P.D." is COPD, but two such letters are more often someone's initials.
        acronyms = (form for form in self._senses if len(form) > 2 and form.isalpha() and form.isupper())
        self._undotted = {dotted: form for form in acronyms if (dotted := ".".join(form)) not in self._senses}
        self._phrases = PhraseList([*self._senses, *self._undotted])
        self.form = lru_cache(100_000)(self._form)
        self._overrules = lru_cache(None)(self._lexicon_gives_way)
        self._is_redefined = lru_cache(100_000)(self._redefines)

    def __call__(self, batch: Batch, context: Context) -> list[Expansion]:
        """In text order, and not overlapping."""
        defined = [
            Expansion(first, stop, term, DEFINED, self._is_redefined(form, term))
            for first, stop, form, term in _defined(batch)
        ]
        expansions = [*defined, *self._listed(batch, context)]
        if not expansions:
            return []
        first, stop, *_ = zip(*expansions, strict=True)
        return [expansions[row] for row in longest(np.array(first), np.array(stop)).tolist()]

    def _form(self, surface: str) -> _Form | None:
        surface = plain(" ".join(surface.split()))
        surface = self._undotted.get(surface, surface)
        is_english = surface.lower() in english_words()
        singular = surface[:-1] if surface.endswith("s") and surface[-2:-1].isupper() else surface
        form = next((form for form in (surface, singular) if form in self._senses), None)
        if form is None and not is_english and (len(surface) > 2 or surface.isupper()):
            form = self._any_case.get(surface.lower()) or self._any_case.get(singular.lower())
        if form:
            return _Form(self._senses[form], is_english, form in self._users)
        if not is_english and (form := self._in_lower_case.get(surface)) and form not in self._users:
            return _Form(self._senses[form], False, False, lacks_capitals=True)
        return None

    def _listed(self, batch: Batch, context: Context) -> Iterator[Expansion]:
        tokens = batch.tokens
        first, stop, _ = batch.find(self._phrases)
        start, end = tokens.start[first], tokens.end[stop - 1]
        surfaces = tokens.slices(start, end)
        forms = {surface: form for surface in set(surfaces) if (form := self.form(surface))}
        if not forms:
            return
        self._lexicon.prefetch([text for surface, form in forms.items() for text in (surface, *form.senses.terms)])
        is_form = np.fromiter(map(forms.__contains__, surfaces), bool, len(surfaces))
        rows = indices(is_form & words_or_before_values(batch, first, stop, start, end) & ~batch.in_heading[first])
        for row, place in zip(rows.tolist(), context.places(first[rows], stop[rows]), strict=True):
            surface = surfaces[row]
            form = forms[surface]
            senses = form.senses
            shouted = form.is_english and surface.isupper() and amid_capitals(tokens.text, start[row], end[row])
            if not senses.needs_context:
                if not shouted:
                    score = ADDED if form.is_users else LISTED
                    yield Expansion(place[1], place[2], senses.terms[0], score, form.is_users)
                continue
            if form.lacks_capitals:  # it may be a unit or a slip, so only its own sentence can speak for it
                is_unit = tokens.kind[place[1] - 1] == DIGIT and place[0] < place[1]
                if not is_unit and (term := context.choose(senses, place, NEARBY, use_note=False)):
                    yield Expansion(place[1], place[2], term, INFERRED, False)
                continue
            least = NEIGHBOUR if shouted else NEARBY if form.is_english or len(surface) == 1 else IN_NOTE
            term = context.choose(senses, place, least, use_note=not form.is_english and len(surface) > 1)
            yield Expansion(place[1], place[2], term, INFERRED, self._overrules(surface, senses, term))

    def _lexicon_gives_way(self, surface: str, senses: Senses, term: str | None) -> bool:
        """It does unless it means something by the form that the inventory knows nothing of, or the same thing."""
        if (own := self._lexicon.lookup(surface)) is None:
            return False
        concepts = {sense: link.concept for sense in senses.terms if (link := self._lexicon.lookup(sense))}
        if own in self._own and (term is None or set(own.candidates).isdisjoint(concepts.values())):
            return False  # a user's term gives way only to a sense that is known to be another
        if term in concepts:
            return own.candidates != (concepts[term],)
        return len(senses.terms) > 1 and not set(own.candidates).isdisjoint(concepts.values())

    def _redefines(self, form: str, term: str) -> bool:
        """Whether a definition overrules the lexicon. For a user's term, the lexicon must spell out one of the two."""
        if (own := self._own.lookup(form)) is None or self._lexicon.lookup(term):
            return True
        return any(any(definitions(f"{text} ({form})")) for text in self._own.strings(own.concept) if text != own.term)


def words_or_before_values(batch: Batch, first: Column, stop: Column, start: Column, end: Column) -> Column:
    """Which ranges are whole words, or would be but for a value straight after them, as in "aspirin81mg" or "Hb9.1"."""
    tokens = batch.tokens
    whole = tokens.whole_words(start, end)
    if not len(cut := indices(~whole)):
        return whole
    stop = stop[cut]
    start, end = tokens.start[first[cut]], tokens.end[stop - 1]
    following = np.minimum(stop, len(tokens) - 1)
    digits = np.where(tokens.kind[following] == DIGIT, tokens.end[following] - end, 0)
    glued = (tokens.start[following] == end) & (tokens.kind[stop - 1] == LETTER) & tokens.whole_words(start, start * 0)
    decimal = tokens.bytes[tokens.end[following] - 2] == ord(".")
    whole[cut] = glued & (digits > 0) & ((end - start >= 5) | decimal)
    return whole


def _defined(batch: Batch) -> Iterator[tuple[int, int, str, str]]:
    """Each use of a form that its note defines: its tokens, the form, and its latest meaning or else the first."""
    tokens = batch.tokens
    for doc, document in enumerate(batch.documents):
        meanings: dict[str, list[tuple[int, str]]] = {}
        text, offset = document.text, int(tokens.text_starts[doc])
        for short, long in definitions(text):
            form = text[slice(*short)]
            form = form[:-1] if form.endswith("s") and form[-2].isupper() and len(form) > 2 else form
            if len(form) > 1:  # a lone letter has too many other uses
                meanings.setdefault(form, []).append((short[0], " ".join(text[slice(*long)].split())))
        if not meanings:
            continue
        forms = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)[:_MOST_DEFINED]))
        uses = list(re.finditer(rf"(?<![^\W_])({forms})s?(?![^\W_])", text))
        first = tokens.start.searchsorted([offset + use.start() for use in uses]).tolist()
        stop = tokens.start.searchsorted([offset + use.end() for use in uses]).tolist()
        for use, left, right in zip(uses, first, stop, strict=True):
            given = meanings[use[1]]
            if left < right:
                term = given[max(bisect(given, use.start(), key=itemgetter(0)) - 1, 0)][1]
                yield left, right, use[1], term
