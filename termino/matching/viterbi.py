"""The best sequence of non-overlapping candidates."""

import numpy as np

from termino.columns import Column, filled, indices


def weights(score: Column, tokens: Column) -> Column:
    """A candidate's similarity, weighted so that one long match beats the short ones inside it.

    Whole numbers, so that sums are exact and a note's result does not depend on what came before it in the batch.
    """
    return np.asarray(np.rint(score * tokens**1.5 * 10_000), np.int64)


def best_path(first: Column, stop: Column, weight: Column) -> Column:
    """The rows, in text order, with the greatest total weight. Ties go to what ends first, then to the earlier row."""
    order = stop.argsort(kind="stable")
    first, stop = first[order], stop[order]
    keep = filled(len(order), True, bool)
    keep[1:] = first[1:] >= stop[:-1]
    keep[:-1] &= stop[:-1] <= np.minimum.accumulate(first[::-1])[-2::-1]
    if not len(rivals := indices(~keep)):
        return order
    before = stop[rivals].searchsorted(first[rivals], "right").tolist()  # how many rivals end before each starts

    best, total = [0], 0
    for previous, gain in zip(before, weight[order[rivals]].tolist(), strict=True):
        if best[previous] + gain > total:
            total = best[previous] + gain
        best.append(total)

    chosen, count = [], len(rivals)
    while count:
        if best[count] > best[count - 1]:
            chosen.append(count - 1)
            count = before[count - 1]
        else:
            count -= 1
    keep[rivals[chosen]] = True
    return order[keep]
