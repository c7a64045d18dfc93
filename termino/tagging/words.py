"""The features that depend on a word alone. A value is a 64-bit hash, and 0 means that the feature is absent."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from termino.columns import Arrays, Column, offsets_of
from termino.text.characters import fold
from termino.text.english import english_words, medical_words
from termino.text.hashing import PADDING, chain, hash_spans, hash_words
from termino.text.inflection import base_of

PREFIXES = {"prefix3": 3, "prefix4": 4}
SUFFIXES = {"suffix2": 2, "suffix3": 3, "suffix4": 4, "suffix5": 5}
AFFIXES = (*PREFIXES, *SUFFIXES)
# What is known of a word from outside the corpus, each as two arrays: sorted hashes, and a class for each.
BY_WORD = ("in_terms", "as_head", "cluster", "wide_cluster")
ENDINGS = ("suffix3", "suffix4", "suffix5")  # the longest that the lexicon's words have decides

_MULTIPLIER, _NOTHING = np.array([0xFF51AFD7ED558CCD], np.uint64), np.zeros(1, np.uint64)
_AFFIX_LENGTHS = np.array([*PREFIXES.values(), *SUFFIXES.values()])[:, None]
_LONGEST_NUMBER = 2  # longer ones are known by their shape alone


def combined(*columns: Column) -> Column:
    """One value for each combination of values."""
    values = _MULTIPLIER + columns[0].astype(np.uint64, copy=False)
    for column in columns[1:]:
        values = values * _MULTIPLIER + column.astype(np.uint64, copy=False)
    return chain(values, _NOTHING)


def affixes(words: Sequence[str]) -> dict[str, Column]:
    """Of words that are longer than the affix and made of letters."""
    encoded = [fold(word).encode(errors="surrogatepass") if word.isalpha() else b"" for word in words]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    buffer, offsets = b"".join(encoded) + PADDING, offsets_of(lengths)
    starts = np.maximum(offsets[1:] - _AFFIX_LENGTHS, 0)
    starts[: len(PREFIXES)] = offsets[:-1]
    hashes = hash_spans(buffer, starts.ravel(), _AFFIX_LENGTHS.repeat(len(words))).reshape(starts.shape)
    return dict(zip(AFFIXES, hashes * (lengths > _AFFIX_LENGTHS), strict=True))


def _shape(word: str) -> str:
    if word.islower():
        return "x" * min(len(word), 4)
    if word[0].isdigit():
        return "0.0" if "." in word else "0" * min(len(word), 5)
    if word.isupper():
        return "X" * min(len(word), 6)
    if word.istitle():
        return "Xx" if len(word) < 4 else "Xxxx"
    if not word[0].isalpha():
        return word[0]
    return "XXs" if word[:-1].isupper() else "XxX" if word[0].isupper() else "xX"


def _commonness(bases: Sequence[str], counts: dict[str, int]) -> Column:
    """About a step for each factor of ten."""
    bits: Column = np.frexp(np.fromiter(map(counts.get, bases, repeat(0)), float))[1]
    return np.asarray((bits + 2) // 3, np.uint64)


class WordFeatures:
    """Gives a row of values for each word."""

    NAMES = ("word", "shape", "commonness", "ending", *AFFIXES, *BY_WORD)
    _ROW = np.dtype([(name, np.uint64) for name in NAMES])

    def __init__(self, knowledge: Arrays) -> None:
        self._knowledge = knowledge
        self._last: tuple[Sequence[str], Column] = ([], np.zeros(0, self._ROW))

    def __call__(self, words: Sequence[str]) -> Column:
        if words != self._last[0]:
            self._last = words, self._values(words)
        return self._last[1]

    def _values(self, words: Sequence[str]) -> Column:
        values = np.zeros(len(words), self._ROW)
        bases = list(map(base_of, words))
        hashes, parts = hash_words(bases), affixes(words)
        values["word"] = hashes * np.array([len(word) <= _LONGEST_NUMBER or not word[0].isdigit() for word in words])
        values["shape"] = hash_words(list(map(_shape, words)))
        for name in BY_WORD:
            values[name] = self._known(name, hashes)
        in_lexicon = values["in_terms"] > 0
        english, medical = _commonness(bases, english_words()), _commonness(bases, medical_words())
        values["commonness"] = combined(english, medical // np.uint64(2))
        ending = np.zeros(len(words), np.uint64)
        for name in ENDINGS:
            known = self._known("ending", parts[name])
            ending = np.where(known > 0, known, ending)
        values["ending"] = combined(ending, in_lexicon, english > 0) * (ending > 0)
        for name in AFFIXES:
            values[name] = parts[name]
        return values

    def _known(self, name: str, hashes: Column) -> Column:
        keys = self._knowledge.get(f"{name}.words")
        if keys is None or not len(keys):
            return np.zeros(len(hashes), np.uint64)
        rows, found = places_in(keys, hashes)
        classes: Column = self._knowledge[f"{name}.classes"][rows] * found
        return classes


def places_in(keys: Column, hashes: Column) -> tuple[Column, Column]:
    """A row of the sorted keys for each hash, and whether it is that hash's."""
    rows = np.minimum(keys.searchsorted(hashes), len(keys) - 1)
    return rows, keys[rows] == hashes


def pack_knowledge(name: str, hashes: Column, classes: Column) -> dict[str, Column]:
    """Classes count from 1."""
    keys, rows = np.unique(hashes, return_index=True)
    return {f"{name}.words": keys, f"{name}.classes": classes[rows].astype(np.uint16)}
