"""Counts of hits and misses, and the precision, recall, F1 and confidence intervals that follow from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

RESAMPLES = 1000


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float

    @classmethod
    def mean(cls, parts: Iterable[Measures]) -> Measures:
        return cls(*map(fmean, zip(*(list(parts) or [cls(0.0, 0.0, 0.0)]), strict=True)))


class Counts(NamedTuple):
    """The measures are fractions, and 0 where nothing was counted."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def total(cls, parts: Iterable[Counts]) -> Counts:
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)

    @property
    def measures(self) -> Measures:
        return Measures(self.precision, self.recall, self.f1)

    def to_dict(self) -> dict[str, Any]:
        return self.measures._asdict() | self._asdict()


@dataclass(frozen=True)
class Scores:
    """Each document's counts by type."""

    documents: Sequence[Mapping[str, Counts]]

    @classmethod
    def pooled(cls, parts: Iterable[Scores]) -> Scores:
        return cls([document for part in parts for document in part.documents])

    @property
    def by_type(self) -> dict[str, Counts]:
        names = sorted({name for document in self.documents for name in document})
        return {name: Counts.total(self._of_type(name)) for name in names}

    @property
    def overall(self) -> Counts:
        """The micro average: every mention weighs the same."""
        return Counts.total(self._of_type(None))

    @property
    def macro(self) -> Measures:
        """The macro average: every type weighs the same."""
        return Measures.mean(counts.measures for counts in self.by_type.values())

    def interval(self, name: str | None = None, seed: int = 0) -> tuple[float, float] | None:
        """The 95% bootstrap interval of F1, overall or for one type. Whole documents are drawn, so it takes two."""
        size = len(self.documents)
        if size < 2:
            return None
        # Documents with the same counts are interchangeable, which keeps large corpora cheap.
        counts, repeats = np.unique(np.array(self._of_type(name)), axis=0, return_counts=True)
        drawn = np.random.default_rng(seed).multinomial(size, repeats / size, RESAMPLES)
        correct, predicted, gold = (drawn @ counts).T
        counted = predicted + gold > 0
        if not counted.any():
            return None
        low, high = np.percentile(2 * correct[counted] / (predicted + gold)[counted], [2.5, 97.5])
        return float(low), float(high)

    def to_dict(self) -> dict[str, Any]:
        return {
            "overall": self.overall.to_dict() | {"f1_interval": self.interval()},
            "macro": self.macro._asdict(),
            "types": {
                name: counts.to_dict() | {"f1_interval": self.interval(name)} for name, counts in self.by_type.items()
            },
        }

    def _of_type(self, name: str | None) -> list[Counts]:
        if name is None:
            return [Counts.total(document.values()) for document in self.documents]
        return [document.get(name, Counts()) for document in self.documents]
