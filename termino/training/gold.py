"""A corpus's entities as spans of a batch's tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from termino.batch import Batch
from termino.columns import Column, objects
from termino.pipeline.results import given_mentions
from termino.tagging.spans import Spans
from termino.text.ranges import longest


class Gold(NamedTuple):
    outer: Spans  # what the CRF learns: in order, and none overlapping
    concepts: Column  # of the outer spans; None where the corpus gives none
    inner: Spans

    @classmethod
    def of(cls, batch: Batch, types: Sequence[str]) -> Gold:
        mentions = given_mentions(batch)
        numbers = batch.types.numbers(types)
        places = np.zeros(len(batch.types.names), np.intp)
        places[numbers] = np.arange(len(types))
        spans = Spans(mentions.first, mentions.stop, places[mentions.type], mentions.score)
        outer = longest(spans.first, spans.stop)
        concepts = objects([link and link.concept for link in mentions.link[outer].tolist()])
        return cls(spans.take(outer), concepts, spans.take(np.setdiff1d(np.arange(len(mentions)), outer)))
