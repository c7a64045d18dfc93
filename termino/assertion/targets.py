"""The mentions that cues can modify."""

import numpy as np

from termino.batch import Batch
from termino.columns import Column, covered, expand, filled, indices
from termino.schema import ROLES, SIGNAL_ROLES

MARGIN = 2  # spare places in columns by token, so that rules can look past either end


class Targets:
    """Every mention but the signals. Cues reach the outermost ones, and pass from them to those inside."""

    def __init__(self, batch: Batch) -> None:
        self.rows = rows = indices(~batch.has_role(*SIGNAL_ROLES))
        mentions, size = batch.mentions, len(batch.tokens) + MARGIN
        self.first, self.stop = first, stop = mentions.first[rows], mentions.stop[rows]

        condition, site, drug, test, result = (
            batch.has_role(role)[rows] for role in ("condition", "site", "drug", "test", "result")
        )
        untyped = ~batch.has_role(*ROLES)[rows]  # it could be anything, so every cue applies
        finding = condition | untyped
        self.groups = {
            "any": filled(len(rows), True, bool),
            "finding": finding,
            "site": site & ~finding,
            "test": test & ~finding,
            "drug": drug & ~finding,
            "result": result & ~finding,
            "finding or substance": finding | drug,
            "finding or action": finding | ~(site | result),
            "action": ~(finding | site | result),
            "action or site": ~(finding | result),
            "allergen": ~(condition | site | result),
        }

        sticks_out = filled(len(rows), True, bool)
        sticks_out[1:] = stop[1:] > np.maximum.accumulate(stop)[:-1]
        self.root = np.maximum.accumulate(sticks_out * np.arange(len(rows)))
        is_outer = (first == first[self.root]) & (stop == stop[self.root])
        self.outer, self.inner = indices(is_outer), indices(~is_outer)
        self._outer_first = first[self.outer]

        # By token. A result such as "not raised" is no term: its words may be cues.
        terms = self.outer[~self.groups["result"][self.outer]]
        self.inside = covered(first[terms] + 1, stop[terms], size)  # carries on a term
        self.starting, self.ending = filled((2, size), -1)  # the outermost mention that starts or stops there
        self.starting[first[self.outer]], self.ending[stop[self.outer]] = self.outer, self.outer
        self.word_count = np.add.accumulate(~self.inside, dtype=np.intp)  # a term counts as one word

    def within(self, begin: Column, end: Column) -> tuple[Column, Column]:
        """The outermost mentions that start in each token range, as (range number, mention)."""
        left, right = self._outer_first.searchsorted(begin), self._outer_first.searchsorted(end)
        owner, place = expand(left, np.maximum(right - left, 0))
        return owner, self.outer[place]

    def is_in(self, group: str, mentions: Column) -> Column:
        """False for -1, which is no mention."""
        found: Column = self.groups[group][mentions] & (mentions >= 0)
        return found
