"""Numbers for distinct words, so that work on a word is done once however often it occurs."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from termino.columns import Column, indices

WordFunction = Callable[[Sequence[str]], Column]  # one row for each word, given as written


class Vocabulary:
    def __init__(self) -> None:
        self.words: list[str] = []
        self._numbers: dict[str, int] = {}
        self._columns: dict[WordFunction, tuple[Column, int]] = {}

    def __len__(self) -> int:
        return len(self.words)

    def numbers(self, words: Sequence[str]) -> Column:
        numbers = np.fromiter(map(self._numbers.get, words, itertools.repeat(-1)), np.intp, len(words))
        if not len(places := indices(numbers < 0)):
            return numbers
        unknown = [words[place] for place in places.tolist()]
        new = list(dict.fromkeys(unknown))
        self._numbers.update(zip(new, itertools.count(len(self.words))))
        self.words += new
        numbers[places] = list(map(self._numbers.__getitem__, unknown))
        return numbers

    def column(self, function: WordFunction) -> Column:
        """The function's value for every word so far, by word number. It is called on new words only."""
        values, done = self._columns.get(function, (None, 0))
        size = len(self.words)
        if values is None:
            values = function(self.words[:size])
        elif done < size:
            if len(values) < size:
                values = np.resize(values, (2 * size, *values.shape[1:]))
            values[done:size] = function(self.words[done:size])
        self._columns[function] = values, size
        return values[:size]
