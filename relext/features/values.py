"""Feature values as 64-bit hashes: joining them, counting roughly, and reading ranges of a sequence."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from termino.columns import Column, expand, filled
from termino.text.hashing import chain, hash_words

NOTHING, NUMBER, RARE = np.uint64(0), np.uint64(1), np.uint64(2)  # stand where a word's hash would

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)
_BUCKETS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, *[7] * 5, *[8] * 10, 9], np.uint64)


class Bag(NamedTuple):
    """A feature of which a pair has any number."""

    pair: Column
    value: Column


Features = Iterator[tuple[str, Column | Bag]]  # by name: one value for each pair, or a bag


def joint(*columns: Column) -> Column:
    """One value for each combination of the columns' values."""
    value = columns[0].astype(np.uint64, copy=False)
    for column in columns[1:]:
        value = chain(value, column.astype(np.uint64, copy=False))
    return value


@lru_cache(64)
def name_hashes(*names: str) -> Column:
    return hash_words(names)


def bucket(counts: Column) -> Column:
    """Small counts as they are, and larger ones ever more roughly."""
    return _BUCKETS.take(counts, mode="clip")


class Strip:
    """A sequence of hashes, one for each token or larger unit of a batch."""

    def __init__(self, values: Column, group: Column) -> None:
        """`group` has the note or the sentence of each value."""
        self.values, self.group = values, group

    def at(self, places: Column, group: Column) -> Column:
        """The values there, and `NOTHING` outside the given groups."""
        inside = (self.group.take(places, mode="clip") == group) & (places >= 0) & (places < len(self.values))
        return np.asarray(self.values.take(places, mode="clip") * inside)

    def span(self, first: Column, stop: Column) -> Column:
        """One hash for the values of each range, at the same cost whatever its length."""
        sums, inverses = self._prefixes
        return np.asarray((sums[np.maximum(first, stop)] - sums[first]) * inverses[first])

    def bag(self, first: Column, stop: Column, most: int, width: int = 1) -> Bag:
        """The runs of `width` values in each range: of a long range, the `most` that are nearest its ends."""
        count = np.maximum(stop - first - (width - 1), 0)
        pair, step = expand(np.zeros(len(first), np.intp), np.minimum(count, most))
        places = first[pair] + step + (step >= most // 2) * np.maximum(count - most, 0)[pair]
        return Bag(pair, joint(*(self.values[places + offset] for offset in range(width))))

    @cached_property
    def _prefixes(self) -> tuple[Column, Column]:
        size = len(self.values) + 1
        powers, inverses = (filled(size, base, np.uint64).cumprod() for base in (_BASE, _INVERSE))
        sums = np.zeros(size, np.uint64)
        np.add.accumulate(self.values * powers[:-1], out=sums[1:])
        return sums, inverses
