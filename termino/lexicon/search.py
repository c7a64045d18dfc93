"""Searching compiled strings: for a whole term, for a beginning, or for something like it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from termino.columns import Column, StringTable
from termino.errors import TerminoError
from termino.lexicon.compiler import HELD_BACK, IS_NAME
from termino.lexicon.index import TermIndex
from termino.text.characters import fold
from termino.text.inflection import base_form, forms_of
from termino.text.tokens import Tokens

METHODS = ("exact", "prefix", "fuzzy")

_LOWER_CASE = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_SCAN_BYTES = 1 << 20
_NEAR_WORDS = 3  # spellings tried for each word of the query
_ANCHOR_WORDS = 2
_ANCHOR_LETTERS = 3  # a shorter word is part of most strings
_SCORED_STRINGS = 20_000
_LEAST_SIMILARITY = 0.6


class SearchHit(NamedTuple):
    concept: str
    name: str
    type: str
    term: str  # the string that was found
    score: float
    status: str = ""  # "held back", "added" or "blocked"


class StringSearch:
    def __init__(self, index: TermIndex) -> None:
        self._index = index
        self._bytes, self._offsets = index.arrays["strings.bytes"], index.arrays["strings.offsets"]

    def __call__(self, query: str, method: str) -> Iterator[SearchHit]:
        """A hit for each string that fits, best first."""
        if method not in METHODS:
            raise TerminoError(f"no search method {method!r}; the choices are {', '.join(METHODS)}")
        query, index = " ".join(query.split()), self._index
        search = {"exact": self._exact, "prefix": self._prefix, "fuzzy": self._fuzzy}[method]
        for string, score in search(query) if query else ():
            concept = index.concept_row(index.arrays["string_concepts"][string])
            status = "held back" if index.arrays["string_flags"][string] & HELD_BACK else ""
            yield SearchHit(concept.id, concept.name, concept.type, index.strings[string], round(score, 3), status)

    def _exact(self, query: str) -> Iterable[tuple[int, float]]:
        strings = self._index.strings_of(query)
        return [(string, 1.0) for string in sorted(strings, key=lambda string: self._index.strings[string] != query)]

    def _prefix(self, query: str) -> Iterable[tuple[int, float]]:
        """Narrow all the strings down, a byte at a time. Those with other than ASCII there are folded one by one."""
        prefix = fold(query)
        lengths = np.diff(self._offsets)
        rows, found = np.arange(len(lengths), dtype=np.int32), []
        for place, wanted in enumerate(prefix.encode(errors="replace")):
            rows = rows[lengths[rows] > place]
            met = _LOWER_CASE[self._bytes[self._offsets[rows] + place]]
            found += [row for row in rows[met > 127].tolist() if fold(self._index.strings[row]).startswith(prefix)]
            rows = rows[(met == wanted) & (met <= 127)]
        rows = np.concatenate([rows, np.array(found, np.int32)])
        rows = rows[np.lexsort((self._index.arrays["string_flags"][rows] & IS_NAME == 0, lengths[rows]))]
        return ((row, min(1.0, len(query) / int(lengths[row]))) for row in map(int, rows))

    def _fuzzy(self, query: str) -> Iterable[tuple[int, float]]:
        """Respell the words as the lexicon has them, then score the strings that hold the rarest ones."""
        from rapidfuzz import fuzz

        words = _words(query)
        near = [self._near_words(word) for word in words]
        respelt = " ".join(self._words[codes[0]] if codes else word for word, codes in zip(words, near, strict=True))
        telling = [codes for word, codes in zip(words, near, strict=True) if codes and len(word) >= _ANCHOR_LETTERS]
        anchors = sorted(telling, key=lambda codes: -codes[0])[:_ANCHOR_WORDS]
        rows = self._containing({form for codes in anchors for code in codes for form in forms_of(self._words[code])})
        excess = np.abs(self._offsets[rows + 1] - self._offsets[rows] - len(query))
        rows = rows[np.argsort(excess, kind="stable")[:_SCORED_STRINGS]]
        scores = dict(self._exact(query))
        wanted = fold(query)
        for row in (*self._index.strings_of(respelt), *rows.tolist()):
            text = fold(self._index.strings[row])
            # Another word order, or a spelling that only the respelt query has, ranks just below the same wording.
            other = max(fuzz.token_sort_ratio(wanted, text), fuzz.token_sort_ratio(respelt, text) - 10) - 2
            if (score := max(fuzz.ratio(wanted, text), other) / 100) >= _LEAST_SIMILARITY:
                scores.setdefault(row, score)
        return sorted(scores.items(), key=lambda pair: -pair[1])

    @cached_property
    def _words(self) -> list[str]:
        """Base forms, commonest first."""
        table = StringTable(self._index.arrays, "words")
        return [table[code] for code in range(len(table))]

    def _near_words(self, word: str) -> list[int]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        edits = min(3, len(word) // 4) if word.isalpha() else 0
        near = process.extract(base_form(word), self._words, scorer=OSA.distance, score_cutoff=edits, limit=_NEAR_WORDS)
        return [code for _, _, code in near]

    def _containing(self, words: set[str]) -> Column:
        """The strings in which any of the words occurs, as a word or part of one."""
        needles = [word.encode() for word in words if not any(other in word for other in words - {word})]
        overlap, places = max(map(len, needles), default=0), []
        for start in range(0, len(self._bytes), _SCAN_BYTES):
            chunk = self._bytes[start : start + _SCAN_BYTES + overlap].tobytes().lower()
            for needle in needles:
                place = -1
                while (place := chunk.find(needle, place + 1)) >= 0:
                    places.append(start + place)
        return np.unique(self._offsets.searchsorted(np.array(places, np.int64), "right") - 1)


def _words(text: str) -> list[str]:
    tokens = Tokens([text])
    return [fold(word) for word in tokens.slices(tokens.start, tokens.end) if word.isalnum()]
