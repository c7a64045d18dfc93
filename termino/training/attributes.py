"""A number for each feature, offset and value of the training data. The learners see only these, never a word."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from termino.columns import Column, objects, offsets_of, rows_of
from termino.tagging.evidence import Evidence
from termino.tagging.features import Feature
from termino.tagging.spans import sources
from termino.text.hashing import HashTable
from termino.training.privacy import TaggerPrivacy


class Attributes:
    def __init__(
        self, features: Sequence[Feature], evidence: Evidence, privacy: TaggerPrivacy, min_uses: int = 1
    ) -> None:
        self._features = features
        self._values = []
        for feature in features:
            values, value_ids, use_counts = np.unique(feature.column(evidence), return_inverse=True, return_counts=True)
            is_storable = privacy.find_storable_values(feature, value_ids, len(values))
            self._values.append(values[(values > 0) & (use_counts >= min_uses) & is_storable])
        sizes = [len(feature.offsets) * len(values) for feature, values in zip(features, self._values, strict=True)]
        self.bounds = offsets_of(np.array(sizes))

    @cached_property
    def names(self) -> Column:
        """The numbers in hexadecimal."""
        return objects([f"{number:x}" for number in range(self.bounds[-1])])

    def numbers(self, evidence: Evidence) -> Column:
        """By token, then by feature and offset. -1 is for none."""
        offsets = {offset for feature in self._features for offset in feature.offsets}
        shifts = {offset: sources(evidence.opens, offset) for offset in offsets}
        columns = []
        for feature, known, base in zip(self._features, self._values, self.bounds.tolist(), strict=False):
            rows = np.append(rows_of(feature.column(evidence), known), -1)
            for place, offset in enumerate(feature.offsets):
                shifted = rows[shifts[offset]]
                columns.append(np.where(shifted >= 0, base + place * len(known) + shifted, -1).astype(np.int32))
        return np.stack(columns, axis=1)

    def tables(self, weights: Column) -> Iterator[Column]:
        """From a row for each attribute: each feature's rows by offset and value."""
        for feature, (first, stop) in zip(self._features, pairwise(self.bounds.tolist()), strict=True):
            yield weights[first:stop].reshape(len(feature.offsets), -1, weights.shape[1])

    def pack(self, weights: Column) -> dict[str, Column]:
        """The arrays of a `Scorer`, from a row of whole numbers for each attribute."""
        arrays: dict[str, Column] = {}
        for feature, values, table in zip(self._features, self._values, self.tables(weights), strict=True):
            kept = np.flatnonzero(table.any(axis=(0, 2)))
            arrays |= HashTable.pack(values[kept], np.arange(len(kept)), feature.name)
            arrays[f"{feature.name}.weights"] = np.pad(table[:, kept], ((0, 0), (0, 1), (0, _padding(table.shape[2]))))
        return arrays


def _padding(labels: int) -> int:
    """NumPy is fastest with rows of 8, 16 or 32 bytes."""
    return next((width - labels for width in (4, 8, 16) if width >= labels), 0)
