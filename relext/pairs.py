"""Candidate pairs: mentions whose types some relation takes, and that stand near each other."""

from typing import NamedTuple

import numpy as np

from relext.links import Links, Signature
from relext.options import RelationOptions
from termino.batch import Batch
from termino.columns import Column, expand

_PAST_ALL = np.array([np.iinfo(np.int64).max])


class Pairs(NamedTuple):
    """In order of `arg1`, then `arg2`. Where the types fit either way round, both ways are candidates."""

    arg1: Column  # rows of the batch's mentions
    arg2: Column
    type1: Column  # numbers of the signature
    type2: Column

    def take(self, rows: Column | slice) -> Pairs:
        return Pairs(*[column[rows] for column in self])

    def places_of(self, links: Links) -> Column:
        """The pair of each link, or -1."""
        keys, wanted = np.concatenate([self.arg1 << 32 | self.arg2, _PAST_ALL]), links.arg1 << 32 | links.arg2
        place = keys.searchsorted(wanted)
        return np.where(keys[place] == wanted, place, -1)

    def marked(self, links: Links, relations: int) -> Column:
        """By pair and relation, whether it is among the links."""
        marks = np.zeros((len(self.arg1) + 1, relations + 1), bool)
        marks[self.places_of(links), links.relation] = True
        return marks[:-1, :-1]


def candidate_pairs(batch: Batch, rows: Column, signature: Signature, options: RelationOptions) -> Pairs:
    """Pairs among the mentions of `rows`."""
    fits, types = signature.pairable, signature.mention_types(batch)
    rows = rows[signature.takes_part[types[rows]]]
    first = batch.mentions.first[rows]
    # Sentences are numbered through the batch; a gap between notes keeps their mentions apart.
    fewest, most = (min(count, len(batch.tokens)) for count in options.sentences)
    sentence = batch.sentence[first].astype(np.int64) + batch.doc[first] * (most + 1)
    start = np.maximum(np.arange(1, len(rows) + 1), sentence.searchsorted(sentence + fewest))
    stop = np.minimum(sentence.searchsorted(sentence + most, "right"), start + min(options.reach, len(rows)))
    left, right = (rows[places] for places in expand(start, np.maximum(stop - start, 0)))
    forward, backward = fits[types[left], types[right]], fits[types[right], types[left]]
    keys = np.concatenate([(left << 32 | right)[forward], (right << 32 | left)[backward]])
    keys.sort()
    arg1, arg2 = keys >> 32, keys & 0xFFFFFFFF
    return Pairs(arg1, arg2, types[arg1], types[arg2])
