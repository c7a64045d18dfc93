"""Typed token ranges, and their spelling as one label a token."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from termino.columns import NO_ROWS, Column, expand, filled, indices

BEGIN, INSIDE, END, SINGLE = range(4)
SCHEMES = {"bio": 2, "bioes": 4}  # labels to a type

_POSITIONS = np.array([INSIDE, END, BEGIN, SINGLE])


class Spans(NamedTuple):
    first: Column = NO_ROWS
    stop: Column = NO_ROWS
    type: Column = NO_ROWS  # places in the model's list of types
    score: Column = np.zeros(0)

    @classmethod
    def join(cls, parts: Iterable[Spans]) -> Spans:
        return cls(*map(np.concatenate, zip(cls(), *parts, strict=True)))

    def take(self, rows: Column) -> Spans:
        return Spans(*(column[rows] for column in self))

    def moved(self, tokens: int) -> Spans:
        return Spans(self.first + tokens, self.stop + tokens, self.type, self.score)


def rolled(column: Column, shift: int) -> Column:
    """`np.roll` at a fifth of the fixed cost."""
    return np.concatenate((column[-shift:], column[:-shift]))


def sequences(opens: Column) -> tuple[Column, Column]:
    """The first token and the length of each sequence, from a mask of the tokens that start one."""
    bounds = np.concatenate((indices(opens), (len(opens),)))
    return bounds[:-1], bounds[1:] - bounds[:-1]


def sources(opens: Column, offset: int) -> Column:
    """By token: the token at this offset from it, or -1 where that is in another sequence."""
    sequence, source = np.add.accumulate(opens, dtype=np.intp), np.arange(offset, len(opens) + offset)
    source[(sequence.take(source, mode="clip") != sequence) | (source < 0) | (source >= len(opens))] = -1
    return source


def owners(first: Column, stop: Column, size: int) -> Column:
    """By token: which of these ranges, none overlapping, it lies in, or -1."""
    rows = filled(size, -1)
    owner, places = expand(first, stop - first)
    rows[places] = owner
    return rows


def positions(first: Column, stop: Column) -> tuple[Column, Column, Column]:
    """Each token of the ranges, as (range number, token, where it stands in its range)."""
    owner, places = expand(first, stop - first)
    return owner, places, _POSITIONS[2 * (places == first[owner]) + (places == stop[owner] - 1)]


def labels_of(spans: Spans, scheme: str) -> tuple[Column, Column]:
    """Each token of the spans, and its label."""
    owner, places, position = positions(spans.first, spans.stop)
    if scheme == "bio":
        position = np.where((position == BEGIN) | (position == SINGLE), BEGIN, INSIDE)
    return places, 1 + spans.type[owner] * SCHEMES[scheme] + position


def to_labels(spans: Spans, size: int, scheme: str) -> Column:
    """Label 0 is for tokens outside every span."""
    labels, (places, own) = np.zeros(size, np.intp), labels_of(spans, scheme)
    labels[places] = own
    return labels


def possible_moves(label_count: int, scheme: str) -> Column:
    """A mask by label and next label."""
    types, position = np.divmod(np.arange(label_count) - 1, SCHEMES[scheme])
    goes_on = (types >= 0) & ((position == INSIDE) | (position == END))
    is_open = (types >= 0) & (position <= INSIDE)
    return np.where(goes_on, is_open[:, None] & (types[:, None] == types), ~is_open[:, None] | (scheme == "bio"))


def from_labels(labels: Column, opens: Column, scheme: str) -> Spans:
    """`opens` marks the tokens that no span runs into. A label out of sequence starts a span."""
    places = indices(labels)
    types, position = np.divmod(labels[places] - 1, SCHEMES[scheme])
    starts = opens[places] | (position == BEGIN) | (position == SINGLE)
    starts[1:] |= (places[1:] > places[:-1] + 1) | (types[1:] != types[:-1]) | (position[:-1] >= END)
    starts[:1] = True
    return Spans(places[starts], places[rolled(starts, -1)] + 1, types[starts], np.ones(np.count_nonzero(starts)))
