"""Small tools for data kept as NumPy columns.

On one note's columns a NumPy call costs more than its work, so those on the hot path avoid NumPy's Python wrappers.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Column = NDArray[Any]
Arrays = Mapping[str, Column]

NO_ROWS = np.zeros(0, np.intp)


def indices(mask: Column) -> Column:
    """The rows that are true. It is `np.flatnonzero` at a fifth of the fixed cost."""
    return mask.nonzero()[0]


def filled(size: int | tuple[int, ...], value: object, dtype: DTypeLike = np.intp) -> Column:
    """`np.full` at a third of the fixed cost."""
    column = np.empty(size, dtype)
    column.fill(value)
    return column


def offsets_of(counts: Column) -> Column:
    """Where each of a run of groups starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=offsets[1:])
    return offsets


def rows_of(wanted: Column, keys: Column) -> Column:
    """For each wanted key, the first row of `keys` that equals it, or -1."""
    if not (len(keys) and len(wanted)):
        return filled(len(wanted), -1)
    order = keys.argsort(kind="stable")
    rows = order.take(keys[order].searchsorted(wanted), mode="clip")
    return np.where(keys[rows] == wanted, rows, -1)


def expand(starts: Column, counts: Column) -> tuple[Column, Column]:
    """Every position in the given ranges, as (range number, position)."""
    if not len(starts):
        return NO_ROWS, NO_ROWS
    owner = np.arange(len(starts)).repeat(counts)
    return owner, np.arange(len(owner)) + (starts - offsets_of(counts)[:-1])[owner]


def first_of_runs(*keys: Column) -> Column:
    """A mask of the rows that differ from the row before."""
    new = np.empty(len(keys[0]), bool)
    new[:1] = True
    np.not_equal(keys[0][1:], keys[0][:-1], out=new[1:])
    for key in keys[1:]:
        new[1:] |= key[1:] != key[:-1]
    return new


def distinct_rows(keys: Column) -> tuple[Column, Column]:
    """A row for each distinct key, in the keys' order, and each row's place among those."""
    order = keys.argsort()
    new = first_of_runs(keys[order])
    place = np.empty(len(keys), np.intp)
    place[order] = np.add.accumulate(new, dtype=np.intp) - 1
    return order[new], place


def covered(starts: Column, stops: Column, size: int) -> Column:
    """A mask of the positions inside any of the ranges."""
    mask = np.zeros(size, bool)
    if len(starts):
        mask[expand(starts, stops - starts)[1]] = True
    return mask


def objects(values: Collection[Any]) -> Column:
    """A column of Python objects, tuples included."""
    return np.fromiter(values, object, len(values))


class StringTable:
    """Many strings in two arrays, so that they can stay on disk."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._bytes, self._offsets = arrays[f"{name}.bytes"].data, arrays[f"{name}.offsets"].data

    @staticmethod
    def pack(strings: Iterable[str], name: str) -> dict[str, Column]:
        packed = bytearray()

        def append(string: str) -> int:
            before = len(packed)
            packed.extend(string.encode())
            return len(packed) - before

        offsets = offsets_of(np.fromiter(map(append, strings), np.int64))
        return {f"{name}.bytes": np.frombuffer(packed, np.uint8), f"{name}.offsets": offsets}

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._offsets[row] : self._offsets[row + 1]], "utf-8")
