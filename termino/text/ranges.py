"""Token ranges as columns."""

import numpy as np

from termino.columns import Column, filled, first_of_runs, indices


def range_keys(first: Column, stop: Column) -> Column:
    """One number for each range, in their order."""
    keys: Column = (first << 32) + stop
    return keys


def longest(first: Column, stop: Column) -> Column:
    """The rows, in text order, that a left-to-right longest match keeps. Of equal ranges, the earlier row wins."""
    if len(first) < 2:
        return np.arange(len(first))
    order: Column = ((first << 24) - (stop - first)).argsort(kind="stable")
    order = order[first_of_runs(first[order])]
    first, stop = first[order], stop[order]
    keep = filled(len(order), True, bool)
    keep[1:] = first[1:] >= np.maximum.accumulate(stop)[:-1]
    if np.count_nonzero(keep) == len(keep):
        return order
    # A range inside a kept one is out. Only after a range that sticks out of its predecessor is the answer in doubt.
    kept_until = np.maximum.accumulate(stop * keep)
    doubtful = indices(~keep & (first >= kept_until))
    reached = 0
    for row, left, right in zip(doubtful.tolist(), first[doubtful].tolist(), stop[doubtful].tolist(), strict=True):
        if left >= reached:
            keep[row], reached = True, right
    return order[keep]
