"""An additions file compiled in memory, and laid over the matches of a lexicon."""

from functools import cached_property, lru_cache

import numpy as np

from termino.columns import Column, indices, objects
from termino.errors import InputError, TerminoError
from termino.lexicon.additions import AddedTerm, Additions
from termino.lexicon.compiler import ConceptRow, StringRow, compile_terms
from termino.lexicon.concepts import sole_concept
from termino.lexicon.database import Database
from termino.lexicon.index import Link, Matches, Stream, TermIndex
from termino.schema import Schema
from termino.text.acronyms import has_case_of, is_acronym
from termino.text.phrases import PhraseList
from termino.text.ranges import range_keys
from termino.text.tokens import Tokens

_NO_CONCEPT = ConceptRow("", "", "", "")  # row 0: what a short form means when the lexicon lacks its full term


class Overlay:
    """Answers as a `TermIndex` does. The added strings are numbered after those of the base."""

    def __init__(self, base: TermIndex, additions: Additions, database: Database, schema: Schema) -> None:
        self._base, self._database, self._schema = base, database, schema
        self._shift = len(base.strings)
        self.new_concepts: dict[str, ConceptRow] = {}
        self.terms: list[tuple[str, ConceptRow]] = []
        self._by_text: dict[str, ConceptRow] = {}
        # A line with a type may bring in a concept that the other lines name.
        for term in sorted(additions.terms, key=lambda term: term.type is None):
            try:
                concept = self._concept_of(term)
            except TerminoError as error:
                raise InputError(additions.path or "additions", str(error), term.line) from error
            self.terms.append((term.text, concept))
            self._by_text.setdefault(term.text.lower(), concept)
        for short, full in additions.abbreviations.items():
            self.terms += [(short, concept) for concept in self._candidates(full) or [_NO_CONCEPT]]
        rows = {row: number for number, row in enumerate(dict.fromkeys([_NO_CONCEPT, *(r for _, r in self.terms)]))}
        strings = [StringRow(rows[row], text, is_acronym(text), False, False) for text, row in self.terms]
        self.index = TermIndex(compile_terms(rows, strings))
        self._blocked = additions.blocked
        self._blocked_phrases = PhraseList(self._blocked)
        self._respects_case = np.array(list(map(is_acronym, self._blocked)), bool)
        self.is_blocked = lru_cache(50_000)(self._is_blocked)

    def _concept_of(self, term: AddedTerm) -> ConceptRow:
        if term.type is None:
            if candidates := self._candidates(term.concept):
                if len(candidates) > 1 and (link := self._base.lookup(term.concept)):
                    sole_concept(self._database, term.concept, link)
                return candidates[0]
            cause = f"the lexicon has no concept or term {term.concept!r}; to make a new concept, add its type"
            example = f"{term.text} = LOCAL:1 | {next(iter(self._schema.entities), 'Type')}"
            raise TerminoError(f"{cause}, as in: {example}")
        entity_type = next((name for name in self._schema.entities if name.lower() == term.type.lower()), term.type)
        if entity_type not in self._schema.entities and entity_type not in self._own_types:
            choices = ", ".join(dict.fromkeys([*self._schema.entities, *self._own_types]))
            raise TerminoError(f"no type {term.type!r}; the choices are {choices}")
        if (known := self._with_id(term.concept)) is None:
            known = self.new_concepts[term.concept] = ConceptRow(term.concept, term.text, entity_type, "")
        return known._replace(type=entity_type)

    @cached_property
    def _own_types(self) -> list[str]:
        """A term table's types need not be in the schema."""
        return self._database.column("SELECT DISTINCT type FROM concepts WHERE type NOT NULL")

    def _with_id(self, concept: str) -> ConceptRow | None:
        for current in self._database.current_ids(concept):
            return self._base.concept_row(self._database.value("SELECT rowid FROM concepts WHERE id = ?", [current]))
        return self.new_concepts.get(concept)

    def _candidates(self, id_or_term: str) -> list[ConceptRow]:
        if known := self._with_id(id_or_term) or self._by_text.get(id_or_term.lower()):
            return [known]
        link = self._base.lookup(id_or_term)
        return list(filter(None, map(self._with_id, link.candidates if link else ())))

    def find(self, stream: Stream) -> Matches:
        found, added = self._base.find(stream), self.index.find(stream)
        if len(added.first):
            is_replaced = np.isin(range_keys(found.first, found.stop), range_keys(added.first, added.stop))
            found = found.take(indices(~is_replaced))
            added = added.take(indices(self.index.arrays["string_concepts"][added.string] > 0))
            added = added._replace(string=added.string + self._shift)
            found = Matches(*map(np.concatenate, zip(found, added, strict=True)))
        return found.take(indices(~self.inside_blocked(stream, found.first, found.stop)))

    def _blocked_ranges(self, stream: Stream) -> tuple[Column, Column]:
        first, stop, entry = self._blocked_phrases.find(stream.hashes, stream.joins)
        start, end = stream.start[first], stream.end[stop - 1]
        fits = stream.tokens.whole_words(start, end)
        for row in indices(self._respects_case[entry]).tolist():
            fits[row] &= has_case_of(self._blocked[entry[row]], stream.tokens.text[start[row] : end[row]])
        return first[fits], stop[fits]

    def inside_blocked(self, stream: Stream, first: Column, stop: Column) -> Column:
        reach = np.zeros(len(stream.hashes), np.intp)
        if self._blocked:
            np.maximum.at(reach, *self._blocked_ranges(stream))
        inside: Column = np.maximum.accumulate(reach)[first] >= stop
        return inside

    def _is_blocked(self, text: str) -> bool:
        if not self._blocked or not len(tokens := Tokens([" ".join(text.split())])):
            return False
        first, stop = self._blocked_ranges(Stream.of(tokens))
        return bool((stop - first == len(tokens)).any())

    def lookup(self, term: str) -> Link | None:
        if self.is_blocked(term):
            return None
        link = self.index.lookup(term) or self._base.lookup(term)
        return link if link and link.concept else None

    def links(self, matches: Matches) -> Column:
        shift, added, base = self._shift, self.index.link, self._base.link
        pairs = zip(matches.strings.tolist(), matches.string.tolist(), strict=True)
        return objects([base(fit or (best,)) if best < shift else added(fit or (best - shift,)) for fit, best in pairs])

    def concept_ids(self, strings: Column) -> Column:
        is_added = strings >= self._shift
        ids = np.empty(len(strings), object)
        ids[~is_added] = self._base.concept_ids(strings[~is_added])
        ids[is_added] = self.index.concept_ids(strings[is_added] - self._shift)
        return ids
