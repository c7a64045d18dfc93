"""The strings that the training corpus labels, with how it labels them and the concepts that it gives them."""

from functools import lru_cache
from typing import NamedTuple

from termino.batch import Batch
from termino.columns import NO_ROWS, Arrays, Column, StringTable, indices
from termino.lexicon.index import Link
from termino.text.phrases import Found, PhraseIndex
from termino.text.ranges import longest


class Sightings(NamedTuple):
    """Where known strings stand in a batch, none overlapping."""

    first: Column = NO_ROWS
    stop: Column = NO_ROWS
    type: Column = NO_ROWS  # the usual one
    trust: Column = NO_ROWS  # a grade, from 1, of how often and how regularly the string has that type

    @classmethod
    def longest_of(cls, found: Found, types: Column, trust: Column) -> Sightings:
        rows = indices(trust)
        rows = rows[longest(found.first[rows], found.stop[rows])]
        return cls(found.first[rows], found.stop[rows], types[rows], trust[rows])


def occurrences(index: PhraseIndex, batch: Batch) -> Found:
    """Each string has two entries, the second for when it is written in capitals: "NO" is not "no"."""
    tokens = batch.tokens
    first, stop, entry = index.find(tokens.hashes, tokens.joins)
    start = tokens.start[first]
    return Found(first, stop, 2 * entry + (tokens.capital_at(start) & tokens.capital_at(tokens.end[first] - 1)))


class Gazetteer:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays, self._index = arrays, PhraseIndex(arrays)
        self._concepts = StringTable(arrays, "concepts")
        self.has_concepts = len(arrays["concepts.bytes"]) > 0
        self.link = lru_cache(100_000)(self._link)

    def find(self, batch: Batch) -> Found:
        return occurrences(self._index, batch)

    def sightings(self, found: Found) -> Sightings:
        return Sightings.longest_of(found, self._arrays["types"][found.entry], self._arrays["trust"][found.entry])

    def _link(self, entry: int) -> Link | None:
        concept, _, name = self._concepts[entry].partition("\t")
        return Link(concept, name or None, None, (concept,), "") if concept else None
