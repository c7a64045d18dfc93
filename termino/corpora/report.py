"""The account of every annotation that was left out, with its reason, file and line."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Loss(NamedTuple):
    kind: str  # "entity", "relation", "attribute", "concept id", "document", "line" or "file"
    reason: str
    label: str
    path: Path
    line: int | None = None
    fault: bool = False  # a mistake in the file, not something that the schema or the format has no place for

    @property
    def place(self) -> str:
        return str(self.path) if self.line is None else f"{self.path}, line {self.line}"

    def __str__(self) -> str:
        return f"{self.place}: {self.kind} {self.label}".rstrip() + f" dropped: {self.reason}"


@dataclass
class Report:
    losses: list[Loss] = field(default_factory=list)

    @property
    def faults(self) -> list[Loss]:
        return [loss for loss in self.losses if loss.fault]

    def counts(self) -> Counter[tuple[str, str]]:
        """How many were dropped, by kind and reason."""
        return Counter((loss.kind, loss.reason) for loss in self.losses)

    def summary(self, places: bool = True) -> list[str]:
        """A line for each reason, with its count and the first place where it applied."""
        first = {(loss.kind, loss.reason): loss for loss in reversed(self.losses)}
        return [
            f"Dropped {count:,} {_plural(kind, count)}: {reason}"
            + (f" (first at {first[kind, reason].place})" if places else "")
            for (kind, reason), count in self.counts().most_common()
        ]


def _plural(kind: str, count: int) -> str:
    if count == 1:
        return kind
    return f"{kind[:-1]}ies" if kind.endswith("y") else f"{kind}s"
