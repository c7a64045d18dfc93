"""The cues that stand in a batch, and ways to look along the text for them."""

import numpy as np

from termino.assertion.cue_list import CueList
from termino.assertion.finding import find_cues
from termino.assertion.targets import MARGIN, Targets
from termino.batch import Batch
from termino.columns import NO_ROWS, Column, filled, first_of_runs, indices

_MOST_SKIPPED = 5
# Most of the phrases in a text are only of these kinds, so a search for any other kind passes them by.
_GRAMMAR = (
    "commas conjunctions prepositions fillers links pauses afterwords relative_words escorts attributions predicates "
    "singular_verbs plural_verbs negation_verbs family_verbs ends_clause ends_family ends_negation ends_hypothetical "
    "statement_openers instruction_openers label_ends"
)


class Cues:
    """Cues in text order, none overlapping. `kinds` arguments are keys of the cue list, with spaces between."""

    def __init__(self, batch: Batch, cue_list: CueList, targets: Targets) -> None:
        self._mask = cue_list.mask
        self.size = size = len(batch.tokens)
        starts_sentence = first_of_runs(batch.sentence)
        self.sentences = np.append(indices(starts_sentence), size)
        self._sentence = batch.sentence

        self.first, self.stop, self._kinds = find_cues(batch, cue_list, targets, starts_sentence)
        # By token: the cue that starts there, and the one that stops there. The spare last cue has no kind.
        self._starting, self._ending = filled((2, size + MARGIN), -1)
        self._starting[self.first] = self._ending[self.stop] = np.arange(len(self.first))
        self._kinds = np.append(self._kinds, np.uint64(0))
        self._grammar = self._mask(_GRAMMAR)
        self._scarce = indices(self._kinds & ~self._grammar != 0)
        self._scarce_kinds = self._kinds[self._scarce]
        self._present = int(np.bitwise_or.reduce(self._kinds))
        self._rows: dict[str, Column] = {}
        self._places: dict[str, tuple[Column, Column]] = {}

    def any(self, kinds: str) -> bool:
        return bool(self._present & int(self._mask(kinds)))

    def rows(self, kinds: str) -> Column:
        if not self.any(kinds):
            return NO_ROWS
        if kinds not in self._rows:
            mask = self._mask(kinds)
            if mask & self._grammar:
                self._rows[kinds] = (self._kinds & mask).astype(bool).nonzero()[0]
            else:
                self._rows[kinds] = self._scarce[(self._scarce_kinds & mask).astype(bool)]
        return self._rows[kinds]

    def are(self, rows: Column, kinds: str) -> Column:
        found: Column = (self._kinds[rows] & self._mask(kinds)).astype(bool)
        return found

    def starts_at(self, places: Column, kinds: str) -> Column:
        return self.are(self._starting[places], kinds)

    def stops_at(self, places: Column, kinds: str) -> Column:
        return self.are(self._ending[places], kinds)

    def places(self, kinds: str) -> tuple[Column, Column]:
        """The token ranges of such cues, between one before the text and one after it."""
        if kinds not in self._places:
            rows = self.rows(kinds)
            first, stop = edges = np.empty((2, len(rows) + 2), np.intp)
            edges[:, 0], edges[:, -1] = -1, self.size
            first[1:-1], stop[1:-1] = self.first.take(rows), self.stop.take(rows)
            self._places[kinds] = first, stop
        return self._places[kinds]

    def next(self, places: Column, kinds: str) -> Column:
        """Where the first such cue at or after each place starts, or the end of the text."""
        first, _ = self.places(kinds)
        found: Column = first[first.searchsorted(np.minimum(places, self.size))]
        return found

    def previous(self, places: Column, kinds: str) -> tuple[Column, Column]:
        """The token range of the last such cue that starts before each place, or -1."""
        first, stop = self.places(kinds)
        rows = np.maximum(first.searchsorted(places) - 1, 0)
        return first[rows], stop[rows]

    def skip(self, places: Column, kinds: str, limit: Column) -> Column:
        """Each place, moved on past any run of such cues."""
        for _ in range(_MOST_SKIPPED):
            rows = self._starting[places]
            moves = self.are(rows, kinds) & (places < limit)
            if not np.count_nonzero(moves):
                break
            places = np.where(moves, self.stop[rows], places)
        return np.minimum(places, limit)

    def skip_back(self, places: Column, kinds: str, limit: Column) -> Column:
        for _ in range(_MOST_SKIPPED):
            rows = self._ending[places]
            moves = self.are(rows, kinds) & (places > limit)
            if not np.count_nonzero(moves):
                break
            places = np.where(moves, self.first[rows], places)
        return np.maximum(places, limit)

    def sentence_start(self, places: Column) -> Column:
        found: Column = self.sentences[self._sentence[places]]
        return found

    def sentence_stop(self, places: Column) -> Column:
        found: Column = self.sentences[self._sentence[places] + 1]
        return found
