"""Finding every occurrence of many phrases in a column of word hashes.

Words become codes. A one-word phrase is a table look-up. The phrases made of the commonest words go into an
Aho-Corasick automaton of bounded size, which sees only runs of word pairs that occur in them. The long tail stays in
arrays that can be memory-mapped, and is found by extending a hash word by word while a filter knows the prefix.
"""

import itertools
import mmap
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import ahocorasick
import numpy as np

from termino.columns import Arrays, Column, expand, filled, indices, offsets_of
from termino.text.hashing import HashTable, slots
from termino.text.phrase_compiler import (
    AUTOMATON_CODES,
    AUTOMATON_LENGTH,
    CONTINUES_AUTOMATON_PHRASE,
    STARTS_AUTOMATON_PHRASE,
    TAIL_PHRASE,
    TAIL_PREFIX,
    CodedPhrases,
    compile_phrases,
    extend,
    pair_hashes,
)

_SMALL_BYTES = 32 << 20
# Three characters a word, each from an alphabet of its own, so that no match can start inside a word.
_SPELLINGS = ((np.arange(AUTOMATON_CODES + 1)[:, None] >> [0, 5, 10] & 31) + [32, 64, 96]).astype(np.uint8).view("S3")


class Found(NamedTuple):
    """Token ranges, and the entry of the phrase in each. Phrases with the same base forms share an entry."""

    first: Column
    stop: Column
    entry: Column


def _spell(codes: Column) -> str:
    """A code past the automaton's is spelt as the separator."""
    return str(_SPELLINGS.take(codes, mode="clip").tobytes(), "ascii")


class PhraseIndex:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._forms, self._tail = HashTable(arrays, "forms"), HashTable(arrays, "tail")
        self._word_entries, self._flags = arrays["word_entries"], arrays["flags"]

    @cached_property
    def automaton(self) -> ahocorasick.Automaton:
        automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        spelt = _spell(self._arrays["automaton.codes"])
        for row, (start, end) in enumerate(itertools.pairwise((3 * offsets_of(self._lengths)).tolist())):
            automaton.add_word(spelt[start:end], row)
        automaton.make_automaton()
        return automaton

    @property
    def _lengths(self) -> Column:
        return self._arrays["automaton.lengths"]

    def load(self) -> None:
        """Do now what the first search would: build the automaton and, if they are small, map the tables."""
        self.automaton  # noqa: B018
        tables = [array for name, array in self._arrays.items() if name.startswith(("forms", "tail", "flags", "word_"))]
        if sum(array.nbytes for array in tables) < _SMALL_BYTES:
            for array in tables:
                array[:: mmap.PAGESIZE // array.itemsize].sum()

    def codes(self, hashes: Column) -> Column:
        """The code of each word, or -1 for a word in no phrase."""
        return self._forms.get(hashes)

    def find(self, hashes: Column, joins: Column, words: Column | None = None) -> Found:
        """All occurrences, in no order. A phrase runs into a token only where `joins` is true.

        `hashes` are the tokens' own or, if `words` gives each token's place among them, those of the distinct words.
        """
        codes = self.codes(hashes).astype(np.intp)
        codes = codes if words is None else codes.take(words)
        entries = self._word_entries.take(codes)
        single = indices(entries >= 0)
        known = codes >= 0
        linked = np.zeros(len(codes) + 1, bool)
        linked[1:-1] = known[1:] & known[:-1] & joins[1:]
        second = indices(linked)
        parts = [Found(single, single + 1, entries[single])]
        if len(second):
            pairs = pair_hashes(codes.take(second - 1), codes.take(second))
            flags = self._flags.take(slots(pairs, len(self._flags)))
            parts += (*self._in_automaton(codes, second, flags), *self._in_tail(codes, linked, second, pairs, flags))
        return Found(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]

    def _in_automaton(self, codes: Column, second: Column, flags: Column) -> Iterable[Found]:
        run = second[flags & STARTS_AUTOMATON_PHRASE > 0]
        if not len(run):
            return
        state = np.zeros(len(codes) + 1, bool)
        state[second] = flags & CONTINUES_AUTOMATON_PHRASE > 0
        inside = np.zeros(len(codes) + 1, bool)  # the token carries on a run
        inside[run] = True
        for _ in range(AUTOMATON_LENGTH - 2):
            run = run + 1
            if not len(run := run[state[run]]):
                break
            inside[run] = True
        places = indices(inside[:-1] | inside[1:])
        fed = np.add.accumulate(2 - inside[places])  # a run starts after a separator
        stream = filled(fed[-1] + 1, AUTOMATON_CODES)
        stream[fed] = codes[places]
        matches = np.fromiter(itertools.chain.from_iterable(self.automaton.iter(_spell(stream))), np.int64)
        stop, rows = places[fed.searchsorted(matches[::2] // 3)] + 1, matches[1::2]
        yield Found(stop - self._lengths[rows], stop, self._arrays["automaton.entries"][rows])

    def _in_tail(self, codes: Column, linked: Column, last: Column, hashes: Column, flags: Column) -> Iterable[Found]:
        ended = []
        for length in itertools.count(2):
            if not len(known := indices(flags >= TAIL_PREFIX)):
                break
            stop, hashes, flags = last[known] + 1, hashes[known], flags[known]
            if len(whole := indices(flags >= TAIL_PHRASE)):
                ended.append((stop[whole] - length, stop[whole], hashes[whole]))
            if not len(going := indices((flags & TAIL_PREFIX > 0) & linked[stop])):
                break
            last = stop[going]
            hashes = extend(hashes[going], codes[last])
            flags = self._flags.take(slots(hashes, len(self._flags)))
        if ended:
            first, stop, hashes = map(np.concatenate, zip(*ended, strict=True))
            entries = self._tail.get(hashes)
            real = indices(entries >= 0)
            yield Found(first[real], stop[real], entries[real])


class PhraseList:
    """A short list of phrases, such as cues or headings, compiled in memory and matched as terms are."""

    def __init__(self, phrases: Sequence[str]) -> None:
        arrays, entries = compile_phrases(CodedPhrases(phrases))
        self._index = PhraseIndex(arrays)
        self.codes = self._index.codes
        self._phrases = np.argsort(entries, kind="stable")
        self._counts = np.bincount(entries)
        self._offsets = offsets_of(self._counts)

    def find(self, hashes: Column, joins: Column, words: Column | None = None) -> Found:
        """All occurrences, with each phrase's place in the list as its `entry`."""
        first, stop, entry = self._index.find(hashes, joins, words)
        row, place = expand(self._offsets[entry], self._counts[entry])
        return Found(first[row], stop[row], self._phrases[place])
