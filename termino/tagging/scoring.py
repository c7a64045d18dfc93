"""Summing the weights of a batch's features into a row of scores for each token."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from termino.columns import Arrays, Column, filled, indices
from termino.tagging.evidence import Evidence
from termino.tagging.features import Feature
from termino.tagging.words import WordFeatures
from termino.text.hashing import HashTables

_ABSENT = np.array(0, np.uint64)
_SPARSE = 0.3  # a feature on fewer of the tokens is added to those alone
_FEW_TOKENS = 500  # unless there are so few that the calls cost more than the work


class Scorer:
    """Weights are 16-bit whole numbers, so sums are exact. A feature has them by offset, value and label, and the last
    value, all zeros, is for any that it does not know. Rows may be padded past the last label.
    """

    def __init__(self, arrays: Arrays, features: Sequence[Feature], words: WordFeatures) -> None:
        self._words = words
        self._of_words = [feature for feature in features if feature.values is None]
        self._of_tokens = [feature for feature in features if feature.values]
        self._names = [feature.name for feature in features]
        self._tables = HashTables(arrays, self._names)
        # By feature: each offset with its weights.
        self._weights = {
            feature.name: list(zip(feature.offsets, arrays[f"{feature.name}.weights"], strict=True))
            for feature in features
        }
        self._reach = max(abs(offset) for feature in features for offset in feature.offsets)
        self.width: int = arrays[f"{features[0].name}.weights"].shape[2]

    def word_scores(self, words: Sequence[str]) -> Column:
        """All that a word adds to the tokens around it, by offset and label."""
        values = self._words(words)
        scores = np.zeros((2 * self._reach + 1, len(words), self.width), np.int16)
        self._add_features(
            dict(enumerate(scores, -self._reach)), {each.name: values[each.name] for each in self._of_words}
        )
        return np.ascontiguousarray(scores.swapaxes(0, 1))

    def blocks(self, evidence: Evidence) -> Iterator[Column]:
        """For each of the evidence's blocks, its scores by token and label."""
        batch, reach = evidence.batch, self._reach
        batch.vocabulary.column(self._words)  # straight before the scores, which then reuse the new words' values
        by_word = batch.vocabulary.column(self.word_scores).reshape(-1, self.width)
        columns = {feature.name: feature.column(evidence) for feature in self._of_tokens}
        for block in evidence.blocks:
            # By offset, what each token gives to the token that has it at that offset.
            word_rows = batch.corrected[block] * (2 * reach + 1) + reach
            given = {offset: by_word.take(word_rows + offset, axis=0) for offset in range(-reach, reach + 1)}
            self._add_features(given, {name: column[block] for name, column in columns.items()})
            scores = given[0]
            for distance, cut in enumerate(_cuts(evidence.opens[block], reach), 1):
                earlier, later = given[-distance][:-distance], given[distance][distance:]
                earlier[cut] = later[cut] = 0
                scores[distance:] += earlier
                scores[:-distance] += later
            yield scores

    def _add_features(self, given: Mapping[int, Column], columns: Mapping[str, Column]) -> None:
        """The columns are in the features' order."""
        if not columns:
            return
        places = {name: indices(column > _ABSENT) for name, column in columns.items()}
        values = np.concatenate([columns[name].take(own) for name, own in places.items()])
        rows, done = self._tables.get(values, [len(places.get(name, ())) for name in self._names]), 0
        for name, own in places.items():
            _add(given, self._weights[name], own, rows[done : done + len(own)])
            done += len(own)


def _cuts(opens: Column, reach: int) -> Iterator[Column]:
    """For each distance from 1, the tokens that are not in the same sequence as the one so far after them."""
    sequence = np.add.accumulate(opens, dtype=np.intp)
    return (indices(sequence[distance:] != sequence[:-distance]) for distance in range(1, reach + 1))


def _add(given: Mapping[int, Column], weights: list[tuple[int, Column]], places: Column, rows: Column) -> None:
    size = len(given[0])
    if len(places) > (size * _SPARSE if size > _FEW_TOKENS else 0):
        if len(places) < size:
            rows, known = filled(size, -1), rows
            rows[places] = known
        for offset, table in weights:
            np.add(given[offset], table.take(rows, axis=0), out=given[offset])
    elif len(places):
        for offset, table in weights:
            target = given[offset]
            whole_row = f"V{target.strides[0]}"  # as one item, which NumPy moves far faster
            summed = target.take(places, axis=0) + table.take(rows, axis=0)
            target.view(whole_row).put(places, summed.view(whole_row))
