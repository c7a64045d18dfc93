"""Running patterns over a batch's symbols, each only on the sentences that hold all that it needs."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from termino.columns import Column, expand, indices
from termino.patterns.syntax import Pattern

END = 1  # the symbol between sentences. The one between paragraphs is 0.

_WORTH_SIFTING = 5000  # symbols
_MOST_PIECES = 50_000  # past this many, sentences are sifted several at a time


def _as_string(symbols: Column) -> str:
    return symbols.astype("<u4", copy=False).tobytes().decode("utf-32-le")


class Spelt:
    """One symbol for each item of a batch. Every sentence starts with a break."""

    def __init__(self, symbols: Column) -> None:
        self._symbols, self._whole = symbols, _as_string(symbols)
        self._holding: dict[frozenset[str], Column] = {}

    def find(self, patterns: Sequence[Pattern], first: str, last: str) -> Column:
        """A row for each match: its pattern's number, then the ranges of two labels (-1 to -1 if absent)."""
        parts = [np.zeros((0, 5), np.intp)]
        for number, pattern in enumerate(patterns):
            if any(map(self._met.isdisjoint, pattern.needs)):
                continue
            places = self._sifted(pattern)
            text, cells = self._whole if places is None else _as_string(self._symbols[places]), list[int]()
            for match in pattern.expression.finditer(text):
                start, end = match.span(first)
                if start < end and text[match.start() - 1] not in pattern.not_after:
                    cells += (number, start, end, *match.span(last))
            if cells:
                parts.append(found := np.array(cells).reshape(-1, 5))
                if places is not None:
                    shift = places[found[:, 1:2]] - found[:, 1:2]  # a match lies within one sentence
                    found[:, 1:] += shift * (found[:, 1:] >= 0)
        return np.concatenate(parts) if parts[1:] else parts[0]

    def _sifted(self, pattern: Pattern) -> Column | None:
        """The places of the sentences in which it could match, or None for all."""
        if len(self._whole) < _WORTH_SIFTING or not pattern.needs or chr(END) in pattern.expression.pattern:
            return None
        starts, sizes, _ = self._sentences
        kept = indices(np.logical_and.reduce(list(map(self._sentences_with, pattern.needs))))
        return expand(starts[kept], sizes[kept])[1]

    def _sentences_with(self, symbols: frozenset[str]) -> Column:
        if symbols not in self._holding:
            self._holding[symbols] = np.logical_or.reduce(self._sentences[2][list(map(ord, symbols & self._met))])
        return self._holding[symbols]

    @cached_property
    def _met(self) -> frozenset[str]:
        return frozenset(map(chr, indices(np.bincount(self._symbols)).tolist()))

    @cached_property
    def _sentences(self) -> tuple[Column, Column, Column]:
        """Their starts, their sizes, and by symbol a mask of those that hold it."""
        starts = indices(self._symbols <= END)
        starts = starts[:: len(starts) // _MOST_PIECES + 1]
        sizes = np.diff(starts, append=len(self._symbols))
        holds = np.zeros((ord(max(self._met)) + 1, len(starts)), bool)
        holds[self._symbols, np.arange(len(starts)).repeat(sizes)] = True
        return starts, sizes, holds
