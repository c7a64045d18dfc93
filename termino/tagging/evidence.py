"""What the earlier stages found, as columns of feature values by token.

Values come from the names of types and sections, never from their numbers or from concept ids, so that a model keeps
working with another release of its lexicon.
"""

from functools import cached_property, lru_cache
from itertools import pairwise, repeat
from zlib import crc32

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import Column, filled, first_of_runs, indices
from termino.tagging.gazetteer import Sightings
from termino.tagging.spans import owners, positions, rolled, sequences
from termino.tagging.words import WordFeatures, combined
from termino.text.hashing import hash_words
from termino.text.ranges import longest
from termino.text.tokens import words_of

MAX_SEQUENCE = 160  # tokens; a longer sentence is tagged in pieces
_BLOCK = 1 << 15  # tokens scored at a time

_METHODS = {"exact": 1, "abbreviation": 2, "spelling": 3, "partial": 4, "pattern": 5}
_TOUCHING, _SPACED, _HYPHENED, _NEW_LINE = range(4)


@lru_cache(100_000)
def _branches(semantic_types: tuple[str, ...]) -> int:
    """The last of a concept's semantic types, cut to the first and to the second level of its tree: 32 bits each."""
    levels = max(semantic_types, default="").split(".")
    return crc32(levels[0].encode()) | crc32(".".join(levels[:2]).encode()) << 32


@lru_cache(64)
def _hashed(names: tuple[str | None, ...]) -> Column:
    return hash_words([name or "" for name in names])


class Evidence:
    def __init__(self, batch: Batch, words: WordFeatures, sightings: Sightings) -> None:
        self.batch, self.size, self.sightings = batch, len(batch.tokens), sightings
        self._words = words
        mentions = batch.mentions
        self._outer_rows = longest(mentions.first, mentions.stop)
        self._outer = mentions.take(self._outer_rows)
        self._type_values = _hashed(tuple(batch.types.names))
        self.columns: dict[str, Column] = {}  # the values of the features that have been asked for, by name

    @cached_property
    def opens(self) -> Column:
        """Which tokens start a sequence. A long sentence is not cut inside a match."""
        opens = first_of_runs(self.batch.sentence)
        starts, lengths = sequences(opens)
        if lengths.max(initial=0) > MAX_SEQUENCE:
            place = np.arange(self.size) - starts.repeat(lengths)
            cuts = indices((place % MAX_SEQUENCE == 0) & (place > 0))
            within = owners(self._outer.first, self._outer.stop, self.size)[cuts]
            opens[np.where(within >= 0, np.append(self._outer.first, 0)[within], cuts)] = True
        return opens

    @cached_property
    def sequence_starts(self) -> Column:
        return indices(self.opens)

    @cached_property
    def blocks(self) -> list[slice]:
        """Runs of whole sequences. They bound the memory that a huge note takes."""
        starts = self.sequence_starts
        cuts = dict.fromkeys(starts[starts.searchsorted(np.arange(0, self.size, _BLOCK), "right") - 1].tolist())
        return [slice(*bounds) for bounds in pairwise([*cuts, self.size])]

    def before(self, values: Column) -> Column:
        """The previous token's value, within a sequence."""
        shifted = rolled(values, 1)
        shifted[self.sequence_starts] = 0
        return shifted

    def of_word(self, name: str) -> Column:
        if name not in self.columns:
            self.columns[name] = self.batch.vocabulary.column(self._words)[name][self.batch.corrected]
        return self.columns[name]

    @cached_property
    def expansion_heads(self) -> tuple[Column, Column]:
        """The tokens of short forms, and the number of the last word that each stands for."""
        places = indices(self.batch.expansion.astype(bool))
        return places, self.batch.vocabulary.numbers(list(map(_head, self.batch.expansion[places].tolist())))

    def of_expansion(self, name: str) -> Column:
        places, heads = self.expansion_heads
        return self._scattered(places, self.batch.vocabulary.column(self._words)[name][heads])

    @property
    def edges(self) -> Column:
        """Never absent, so its weights are also each label's bias."""
        return combined(self.opens + 2 * rolled(self.opens, -1))

    @property
    def spacing(self) -> Column:
        """What stands on each side of a token: nothing, a space, a hyphen or a line end."""
        tokens = self.batch.tokens
        gap = np.where(tokens.start == rolled(tokens.end, 1), _TOUCHING, _SPACED)
        gap[(gap == _SPACED) & (tokens.bytes[tokens.start - 1] == ord("-"))] = _HYPHENED
        gap[self.sequence_starts] = _NEW_LINE
        both: Column = 4 * gap + rolled(gap, -1)
        return both

    @property
    def section(self) -> Column:
        names = _hashed(tuple(self.batch.section_names))
        known: Column = np.where(self.batch.in_heading, np.uint64(1), names[self.batch.section])
        return known

    @cached_property
    def _outer_positions(self) -> tuple[Column, Column, Column]:
        return positions(self._outer.first, self._outer.stop)

    def _over_matches(self, values: Column) -> Column:
        owner, places, position = self._outer_positions
        return self._scattered(places, combined(values[owner], position))

    def _scattered(self, places: Column, values: Column) -> Column:
        column = np.zeros(self.size, np.uint64)
        column[places] = values
        return column

    @cached_property
    def match(self) -> Column:
        return self._over_matches(self._type_values[self._outer.type])

    @property
    def next_match(self) -> Column:
        """The type of the match that starts straight after the token."""
        outer = self._outer
        inside = ~self.opens[outer.first]
        return self._scattered(outer.first[inside] - 1, self._type_values[outer.type[inside]])

    @property
    def method(self) -> Column:
        outer = self._outer
        methods = np.fromiter(map(_METHODS.get, outer.method.tolist(), repeat(0)), np.int64)
        return self._over_matches(combined(self._type_values[outer.type], methods, outer.score >= 0.9))

    @cached_property
    def _outer_branches(self) -> Column:
        semantic_types = [link.semantic_types if link else () for link in self._outer.link.tolist()]
        return np.fromiter(map(_branches, semantic_types), "<u8").view("<u4").reshape(-1, 2)

    def branch(self, level: int) -> Column:
        return self._over_matches(self._outer_branches[:, level])

    @property
    def inner(self) -> Column:
        """The shortest of the nested mentions."""
        is_inner = filled(len(self.batch.mentions), True, bool)
        is_inner[self._outer_rows] = False
        return self._shortest(self.batch.mentions, indices(is_inner))

    @property
    def candidates(self) -> Column:
        """The shortest candidate that was not chosen as an outer match."""
        found, ends = self.batch.candidates, np.zeros(self.size, np.intp)
        ends[self._outer.first] = self._outer.stop
        return self._shortest(found, indices(ends[found.first] != found.stop))

    def _shortest(self, mentions: Mentions, rows: Column) -> Column:
        if not len(rows):
            return np.zeros(self.size, np.uint64)
        first, stop, types = mentions.first[rows], mentions.stop[rows], self._type_values[mentions.type[rows]]
        order = np.lexsort((types, first, first - stop))  # of those over one token, the last is kept
        owner, places, position = positions(first[order], stop[order])
        return self._scattered(places, combined(types[order][owner], position))

    @cached_property
    def _seen_positions(self) -> tuple[Column, Column, Column]:
        return positions(self.sightings.first, self.sightings.stop)

    @cached_property
    def seen(self) -> Column:
        owner, places, position = self._seen_positions
        return self._scattered(places, combined(self.sightings.type[owner], self.sightings.trust[owner], position))

    @property
    def seen_type(self) -> Column:
        owner, places, position = self._seen_positions
        return self._scattered(places, combined(self.sightings.type[owner], position))


@lru_cache(100_000)
def _head(term: str) -> str:
    words = words_of(term) or (term,)
    return next((word for word in reversed(words) if len(word) > 2), words[-1])
