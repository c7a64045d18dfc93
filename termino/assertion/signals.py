"""Cues of negation and doubt as entities, and their relations to what they modify."""

import numpy as np

from termino.batch import Batch, Mentions, Relations
from termino.columns import Column, distinct_rows, filled, indices


def add_signals(batch: Batch, first: Column, stop: Column, modified: Column, given_entities: bool) -> None:
    """Each row is a cue's token range and the mention that it modifies. The batch's mentions are renumbered."""
    schema, mentions = batch.types.schema, batch.mentions
    signal_types = schema.types_with("negation")
    if not signal_types or not len(modified):
        return
    existing = indices(batch.has_role("negation"))
    signal = _overlapping(mentions, existing, first, stop)
    new = signal < 0
    if given_entities:
        new &= ~np.isin(batch.doc[first], batch.doc[mentions.first[existing]])
    example, number = distinct_rows(first[new])
    signal[new] = len(mentions) + number
    cues = indices(new)[example]
    added = Mentions.of(batch.tokens, first[cues], stop[cues], batch.types.number(signal_types[0]), "rule")
    mentions = Mentions.join([mentions, added])
    order = np.lexsort((-mentions.end, mentions.start))
    batch.mentions, new_row = mentions.take(order), order.argsort()

    signal, modified = new_row[signal[signal >= 0]], new_row[modified[signal >= 0]]
    parts = [batch.relations]
    for relation in schema.relations.values():
        if not set(relation.arg1).isdisjoint(signal_types):
            fits = batch.types.named(*relation.arg1)[batch.mentions.type[signal]]
            fits = indices(fits & batch.types.named(*relation.arg2)[batch.mentions.type[modified]])
            names, scores = filled(len(fits), relation.name, object), filled(len(fits), 1, float)
            parts.append(Relations(names, signal[fits], modified[fits], scores))
    batch.relations = Relations.join(parts)


def _overlapping(mentions: Mentions, rows: Column, first: Column, stop: Column) -> Column:
    """For each token range, one of these mentions that overlaps it, or -1."""
    if not len(rows):
        return filled(len(first), -1)
    last = rows[np.maximum(mentions.first[rows].searchsorted(stop) - 1, 0)]
    return np.where((mentions.first[last] < stop) & (mentions.stop[last] > first), last, -1)
