"""Many sequences sorted by length and laid out step by step, so that each step is a few operations on whole arrays."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from termino.columns import Column, expand, offsets_of


class Steps(NamedTuple):
    places: Column  # each sequence's first place, longest sequence first; then each one's second, and so on
    ranges: list[tuple[int, int]]  # of `places`, for each step

    @classmethod
    def of(cls, first: Column, lengths: Column) -> Steps:
        counts = np.bincount(lengths)[::-1].cumsum()[::-1][1:]
        step, sequence = expand(np.zeros(len(counts), np.intp), counts)
        places = first[(-lengths).argsort(kind="stable")][sequence] + step
        return cls(places, list(pairwise(offsets_of(counts).tolist())))
