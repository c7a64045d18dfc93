"""Looking up text in compiled terms, and choosing among the strings that share an entry."""

from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from termino.columns import Arrays, Column, StringTable, distinct_rows, indices, objects
from termino.lexicon.compiler import (
    ALL_HELD_BACK,
    CASE_SENSITIVE,
    ENGLISH_WORD,
    HELD_BACK,
    NEEDS_CAPITAL,
    POSSESSIVE,
    SETTLED,
    ConceptRow,
    spelling_key,
)
from termino.text.acronyms import amid_capitals, has_case_of
from termino.text.hashing import chain, hash_spans
from termino.text.phrases import PhraseIndex
from termino.text.tokens import Tokens

_REMEMBERED = 200_000
_HEAP_HINT_BYTES = 24 << 20


class Link(NamedTuple):
    """What the lexicon says of a matched string."""

    concept: str | None
    name: str | None
    term: str | None
    candidates: tuple[str, ...]
    type: str
    semantic_types: tuple[str, ...] = ()


class Stream(NamedTuple):
    """Words to match, each with its place in `tokens.text`: the tokens themselves, or their readings."""

    tokens: Tokens
    hashes: Column
    joins: Column
    start: Column
    end: Column

    @classmethod
    def of(cls, tokens: Tokens) -> Stream:
        return cls(tokens, tokens.hashes, tokens.joins, tokens.start, tokens.end)


class Matches(NamedTuple):
    """Ranges of a stream, with their offsets and the strings that they match."""

    first: Column
    stop: Column
    start: Column
    end: Column
    string: Column  # the best one
    strings: Column  # a tuple of all that fit, best first, or None where they agree on the concept

    def take(self, rows: Column) -> Matches:
        return Matches(*[column[rows] for column in self])


class _Choice(NamedTuple):
    strings: tuple[int, ...]
    best: int  # or -1
    needs_context: bool


class TermIndex:
    def __init__(self, arrays: Arrays) -> None:
        # Freeing one large block raises glibc's thresholds, so that a batch's temporaries are reused from the heap
        # instead of being faulted in afresh each time. The block is never touched, so it takes no memory.
        np.empty(_HEAP_HINT_BYTES, np.uint8)
        self.arrays = arrays
        self.phrases = PhraseIndex(arrays)
        self.strings, self._concepts = StringTable(arrays, "strings"), StringTable(arrays, "concepts")
        self._concept_ids = np.empty(len(self._concepts), object)
        self._decoded = np.zeros(len(self._concepts), bool)
        self._entry_offsets, self._entry_strings = arrays["entry_offsets"].data, arrays["entry_strings"].data
        self._entry_spellings, self._flags = arrays["entry_spellings"].data, arrays["string_flags"].data
        self._entries: dict[str, int] = {}
        self._choose = lru_cache(_REMEMBERED)(self._choose_strings)
        self.link = lru_cache(_REMEMBERED)(self._link)

    def find(self, stream: Stream) -> Matches:
        """Every match, overlapping ones included, in no order."""
        first, stop, entry = self.phrases.find(stream.hashes, stream.joins)
        start, kind = stream.start[first], self.arrays["entry_kinds"].take(entry)
        rows = indices((kind != ALL_HELD_BACK) & ((kind != NEEDS_CAPITAL) | stream.tokens.capital_at(start)))
        first, stop, entry, start = first[rows], stop[rows], entry[rows], start[rows]
        string = self.arrays["entry_strings"].take(self.arrays["entry_offsets"].take(entry))
        matches = Matches(first, stop, start, stream.end[stop - 1], string, np.empty(len(rows), object))
        self._settle(matches, indices(kind[rows] != SETTLED), entry, stream.tokens)
        fitting = indices(matches.string >= 0)
        return matches if len(fitting) == len(rows) else matches.take(fitting)

    def _settle(self, matches: Matches, rows: Column, entries: Column, tokens: Tokens) -> None:
        """Look at the text of the matches that need it. One that no string fits gets the string -1."""
        if not len(rows):
            return
        start, end, entries = matches.start[rows], matches.end[rows], entries[rows]
        keys = chain(hash_spans(tokens.plain, start, end - start), entries.astype(np.uint64))
        example, same = distinct_rows(keys)
        choices = map(self._choose, entries[example].tolist(), tokens.slices(start[example], end[example]), strict=True)
        strings, best, needs_context = zip(*choices, strict=True)
        matches.strings[rows], matches.string[rows] = objects(strings)[same], np.array(best)[same]
        for row in rows[np.array(needs_context)[same]].tolist():
            self._settle_by_context(matches, row, tokens)

    def _settle_by_context(self, matches: Matches, row: int, tokens: Tokens) -> None:
        text, start, end, strings = tokens.text, int(matches.start[row]), int(matches.end[row]), matches.strings[row]
        flags = self._flags_of(strings)
        if flags & ENGLISH_WORD and amid_capitals(text, start, end):
            strings = self._without(ENGLISH_WORD, strings)
        if flags & POSSESSIVE and tokens.plain[end : end + 2].lower() == b"'s" and not text[end + 2].isalnum():
            matches.end[row] += 2
        elif flags & POSSESSIVE and text[start:end].isalpha() and text[end - 1] not in "sS":
            strings = self._without(POSSESSIVE, strings)  # Mr Parkinson is not Parkinson's
        matches.strings[row], matches.string[row] = strings, strings[0] if strings else -1

    def _flags_of(self, strings: Iterable[int]) -> int:
        return reduce(or_, map(self._flags.__getitem__, strings), 0)

    def _without(self, flag: int, strings: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(string for string in strings if not self._flags[string] & flag)

    def _fits(self, string: int, surface: str) -> bool:
        return not self._flags[string] & CASE_SENSITIVE or has_case_of(self.strings[string], surface)

    def entry_strings(self, entry: int) -> list[int]:
        offsets = self._entry_offsets
        return list(dict.fromkeys(self._entry_strings[offsets[entry] : offsets[entry + 1]]))

    def _choose_strings(self, entry: int, surface: str) -> _Choice:
        """A string spelt like the text beats one that only shares its base form, then an acronym beats a word."""
        places, written = slice(*self._entry_offsets[entry : entry + 2]), spelling_key(surface)
        ranks, met = {}, 0
        for string, spelling in zip(self._entry_strings[places], self._entry_spellings[places], strict=True):
            flags = self._flags[string]
            if not flags & HELD_BACK and self._fits(string, surface):
                ranks[string] = 2 * (spelling != written) + (not flags & CASE_SENSITIVE)
                met |= flags
        fitting = tuple(sorted(ranks, key=ranks.__getitem__))
        return _Choice(fitting, fitting[0] if fitting else -1, bool(met & (ENGLISH_WORD | POSSESSIVE)))

    def prefetch(self, terms: Iterable[str]) -> None:
        """Make later look-ups of these terms quick: one pass for many costs little more than a pass for one."""
        if len(self._entries) > _REMEMBERED:
            self._entries = {}
        if new := [term for term in dict.fromkeys(terms) if term not in self._entries]:
            self._entries.update(zip(new, self._whole_entries(new), strict=True))

    def _whole_entries(self, terms: list[str]) -> list[int]:
        tokens = Tokens([" ".join(term.split()) for term in terms])
        first, stop, entry = self.phrases.find(tokens.hashes, tokens.joins)
        term = tokens.text_firsts.searchsorted(first, "right") - 1
        whole = (first == tokens.text_firsts[term]) & (stop == tokens.text_firsts[term + 1])
        entries = np.full(len(terms), -1)
        entries[term[whole]] = entry[whole]
        return list(entries.tolist())

    def _entry_of(self, term: str) -> int | None:
        if (entry := self._entries.get(term)) is None:
            (entry,) = self._whole_entries([term])
        return None if entry < 0 else entry

    def strings_of(self, term: str) -> list[int]:
        """Every string with the same base forms as a whole term."""
        return [] if (entry := self._entry_of(term)) is None else self.entry_strings(entry)

    def lookup(self, term: str) -> Link | None:
        """The link of a whole term, even if it is held back. Only an acronym must have its case."""
        if (entry := self._entry_of(term)) is None:
            return None
        strings = self._choose(entry, term).strings or [s for s in self.entry_strings(entry) if self._fits(s, term)]
        return self.link(tuple(strings)) if strings else None

    def concept_row(self, row: int) -> ConceptRow:
        return ConceptRow(*self._concepts[row].split("\t"))

    def concept_ids(self, strings: Column) -> Column:
        rows = self.arrays["string_concepts"].take(strings)
        if len(new := rows[~self._decoded.take(rows)]):
            new = new[distinct_rows(new)[0]]
            self._concept_ids[new] = [self._concepts[row].partition("\t")[0] for row in new.tolist()]
            self._decoded[new] = True
        return self._concept_ids.take(rows)

    def links(self, matches: Matches) -> Column:
        example, same = distinct_rows(matches.string)
        links = objects(list(map(self.link, zip(matches.string[example].tolist()))))[same]
        unsettled = indices(matches.strings.astype(bool))
        links[unsettled] = objects(list(map(self.link, matches.strings[unsettled].tolist())))
        return links

    def _link(self, strings: tuple[int, ...]) -> Link:
        concept_rows = self.arrays["string_concepts"].data
        concepts = [self.concept_row(row) for row in dict.fromkeys(concept_rows[s] for s in strings)]
        concept, name, entity_type, semantic_types = concepts[0]
        candidates = tuple(row.id for row in concepts)
        return Link(concept, name, self.strings[strings[0]], candidates, entity_type, tuple(semantic_types.split()))
