"""What the layout rules ask of a token, as bits worked out once for each distinct word."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from termino.columns import Column, indices
from termino.text.characters import plain

(
    WORD,
    LOWER,  # starts in lower case
    CAPITALS,  # two or more letters, all capitals
    NUMBER,
    LIST_NUMBER,  # could number an item
    FULL_STOP,
    QUESTION,
    EXCLAMATION,
    COMMA,
    COLON,
    DASH,
    BRACKET,  # a closing one
    QUOTE,
    TITLE,
    SHORTENED,
    SPECIES,
    UNFINISHED,
    MAYBE_UNFINISHED,
    CONTINUING,
    NOTHING,
    BULLET,
) = (1 << place for place in range(21))

_MARKS = {".": FULL_STOP, "?": QUESTION, "!": EXCLAMATION, ",": COMMA, ":": COLON, "-": DASH, "—": DASH}
_MARKS |= {")": BRACKET, "]": BRACKET, '"': QUOTE, "'": QUOTE}
_LISTS = {
    "titles": TITLE,
    "shortened": SHORTENED,
    "species": SPECIES,
    "unfinished": UNFINISHED,
    "maybe_unfinished": MAYBE_UNFINISHED,
    "continuing": CONTINUING,
    "nothing": NOTHING,
    "bullets": BULLET,
}
_MARGIN = 3


class WordShapes:
    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        self._listed = dict(_MARKS)
        for name, bit in _LISTS.items():
            for word in lists[name]:
                self._listed[word] = self._listed.get(word, 0) | bit

    def __call__(self, words: Sequence[str]) -> Column:
        return np.fromiter(map(self._shape, words), np.int32, len(words))

    def _shape(self, word: str) -> int:
        word = plain(word)
        shape = self._listed.get(word, 0) | self._listed.get(word.lower(), 0)
        if word.isalpha():
            shape |= WORD | (LOWER if word[0].islower() else 0)
            return shape | (SHORTENED | LIST_NUMBER if len(word) == 1 else CAPITALS if word.isupper() else 0)
        if word[:1].isdigit():
            return shape | NUMBER | (LIST_NUMBER if len(word) <= 2 else 0)
        return shape


@cache
def _as_array(bits: int) -> Column:
    """NumPy would convert a number at each use."""
    return np.array(bits, np.int32)


class Shapes:
    """The shapes of a batch's tokens. Looking a few tokens past either end finds none."""

    def __init__(self, column: Column) -> None:
        self._column = np.concatenate([column, np.zeros(_MARGIN, column.dtype)])

    def where(self, bits: int) -> Column:
        return indices(self._column & bits != 0)

    def has(self, places: Column, bits: int) -> Column:
        found: Column = (self._column[places] & _as_array(bits)).astype(bool)
        return found
