"""64-bit hashes of words and word sequences, and a table that looks up a column of them at once."""

from collections.abc import Sequence

import numpy as np

from termino.columns import Arrays, Column, indices, offsets_of

PADDING = bytes(8)  # a hashed buffer ends in this, since words are read eight bytes at a time

# Arrays with no dimensions, since NumPy would convert a scalar at each use.
_MULTIPLIER = np.array(0x9E3779B97F4A7C15, np.uint64)
_SECOND_MULTIPLIER = np.array(0xD6E8FEB86659FD93, np.uint64)
_HALF = np.array(32, np.uint64)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_HASHED_BYTES = 256  # past this only a word's length counts, so that a giant word costs no more


def chain(hashes: Column, values: Column) -> Column:
    """The hash of a sequence, from the hash of its start and its next value."""
    mixed: Column = hashes * _SECOND_MULTIPLIER + values
    mixed *= _MULTIPLIER
    mixed ^= mixed >> _HALF
    return mixed


def hash_spans(buffer: bytes, starts: Column, lengths: Column) -> Column:
    eights = np.ndarray(len(buffer) - 7, "<u8", buffer, strides=(1,))
    hashes = chain(lengths.astype(np.uint64), eights[starts] & _FIRST_BYTES.take(lengths, mode="clip"))
    longer = indices(lengths > 8)
    for done in range(8, _HASHED_BYTES, 8):
        if not len(longer):
            break
        left = lengths[longer] - done
        hashes[longer] = chain(hashes[longer], eights[starts[longer] + done] & _FIRST_BYTES.take(left, mode="clip"))
        longer = longer[left > 8]
    return hashes


def hash_words(words: Sequence[str]) -> Column:
    encoded = [word.encode(errors="surrogatepass") for word in words]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    return hash_spans(b"".join(encoded) + PADDING, offsets_of(lengths)[:-1], lengths)


def slots(hashes: Column, size: int | Column) -> Column:
    """A place below `size` for each hash."""
    places: Column = hashes >> _HALF
    places *= size
    places >>= _HALF
    return places.view(np.int64)


def _other_slots(hashes: Column, size: int | Column) -> Column:
    return slots(hashes * _SECOND_MULTIPLIER, size)


class HashTable:
    """A cuckoo table from hashes to row numbers: two probes a key, whatever its size."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._keys, self._values = arrays[f"{name}.keys"], arrays[f"{name}.values"]
        self._size = np.array(len(self._keys), np.uint64)

    @staticmethod
    def pack(keys: Column, values: Column, name: str) -> dict[str, Column]:
        """Of equal keys, the first counts."""
        keys, kept = np.unique(keys, return_index=True)
        size = len(keys) * 5 // 2 + 16
        while (rows := _settle(keys, size)) is None:
            size += size // 7
        return {
            f"{name}.keys": np.append(keys, np.uint64(0))[rows],
            f"{name}.values": np.append(values[kept], np.int64(-1)).astype(np.int32)[rows],
        }

    def get(self, hashes: Column) -> Column:
        """The value of each hash, or -1."""
        places = slots(hashes, self._size)
        missed = indices(self._keys.take(places) != hashes)
        places[missed] = second = _other_slots(hashes := hashes.take(missed), self._size)
        values: Column = self._values.take(places)
        values[missed.compress(self._keys.take(second) != hashes)] = -1
        return values


class HashTables:
    """Several of those tables end to end, so that one look-up serves them all."""

    def __init__(self, arrays: Arrays, names: Sequence[str]) -> None:
        keys = [arrays[f"{name}.keys"] for name in names]
        self._keys, self._values = np.concatenate(keys), np.concatenate([arrays[f"{name}.values"] for name in names])
        self._sizes = np.array(list(map(len, keys)), np.uint64)
        self._starts = offsets_of(self._sizes)[:-1]

    def get(self, hashes: Column, counts: Sequence[int]) -> Column:
        """The value of each hash, or -1. `counts` says how many of them, in turn, are for each table."""
        size, start = self._sizes.repeat(counts), self._starts.repeat(counts)
        places = slots(hashes, size) + start
        missed = indices(self._keys.take(places) != hashes)
        places[missed] = second = _other_slots(hashes := hashes.take(missed), size.take(missed)) + start.take(missed)
        values: Column = self._values.take(places)
        values[missed[self._keys.take(second) != hashes]] = -1
        return values


def _settle(keys: Column, size: int) -> Column | None:
    """The key in each slot (-1 for none), or None if the keys do not fit."""
    rows = np.full(size, -1, np.int32)
    homeless, place = np.arange(len(keys), dtype=np.int32), slots(keys, size)
    for _ in range(300):
        if not len(homeless):
            return rows
        evicted = rows[place]
        rows[place] = homeless
        # Each key that won a slot is replaced, among the homeless, by the one that it pushed out.
        homeless = np.where(rows[place] == homeless, evicted, homeless)
        place, homeless = place[homeless >= 0], homeless[homeless >= 0]
        first = slots(keys[homeless], size)
        place = np.where(first == place, _other_slots(keys[homeless], size), first)
    return None
