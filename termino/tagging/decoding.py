"""The best labels of many sequences at once, and how sure they are."""

import numpy as np

from termino.columns import Column, expand, offsets_of
from termino.tagging.marginals import Marginals
from termino.tagging.spans import sequences
from termino.tagging.steps import Steps

LARGEST_MOVE = 8000  # of the transitions' weights, either way
CONTEXT = 2  # tokens on each side of a span whose labels are left open when its confidence is worked out


def viterbi(scores: Column, transitions: Column, opens: Column) -> Column:
    """Each token's label. Scores are by token and label, and transitions by label and next label."""
    steps = Steps.of(*sequences(opens))
    ordered, moves = scores.take(steps.places, axis=0)[:, : len(transitions)], transitions.astype(np.int32)
    square, floor, largest = transitions[:, :, None], np.array(-LARGEST_MOVE * 3, np.int32), np.maximum.reduce
    best: list[Column] = []  # for each step, by label and sequence
    for left, right in steps.ranges:
        here = ordered[left:right].T.astype(np.int32, order="C")
        if best:
            before = best[-1][:, : right - left]
            # Counted down from each sequence's best, the square of labels fits 16 bits, and is summed twice as fast.
            behind = np.maximum(before - largest(before), floor).astype(np.int16)
            here += largest(behind[:, None] + square)
        best.append(here)

    labels, following = np.empty(len(opens), np.intp), np.zeros(0, np.intp)
    for (left, right), here in zip(reversed(steps.ranges), reversed(best), strict=True):
        here[:, : len(following)] += moves.take(following, axis=1)
        labels[steps.places[left:right]] = following = here.argmax(axis=0)
    return labels


def confidence(
    scores: Column, transitions: Column, scale: float, opens: Column, labels: Column, first: Column, stop: Column
) -> Column:
    """For each span, the probability of its least sure label, given the labels beyond its context."""
    if not len(first):
        return np.zeros(0)
    closes = np.append(opens, True)
    left, right = first, stop
    for _ in range(CONTEXT):
        left, right = left - ~closes[left], right + ~closes[right]
    bounds = offsets_of(right - left)
    tokens = expand(left, right - left)[1]
    local = scores.take(tokens, axis=0)[:, : len(transitions)].astype(np.float64)
    local[bounds[:-1]] += transitions[labels[left - 1]] * ~closes[left, None]
    local[bounds[1:] - 1] += transitions.T[labels.take(right, mode="clip")] * ~closes[right, None]
    marginals = Marginals(local, transitions, scale, bounds[:-1], right - left)
    inside = expand(bounds[:-1] + first - left, stop - first)[1]
    chosen = marginals.of(inside)[np.arange(len(inside)), labels[tokens[inside]]]
    least: Column = np.minimum.reduceat(chosen, offsets_of(stop - first)[:-1])
    return least
