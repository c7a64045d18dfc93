"""What every reader yields: one document's annotations as its file gives them, not yet checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from termino.corpora.report import Loss

Span = tuple[int, int]

UNTYPED = "Mention"  # the type of a mention whose file gives none


@dataclass(eq=False)
class Mention:
    type: str
    spans: Sequence[Span]
    line: int | None = None
    key: str | None = None  # what the file's relations call it
    quoted: str | None = None  # the file's own copy of the text, against which the offsets are checked
    concepts: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)  # further keys of the entity's JSON form, such as flags


@dataclass
class Link:
    type: str
    arg1: str
    arg2: str
    line: int | None = None
    score: float = 1.0
    path: Path | None = None  # where a format keeps relations in a file of their own


@dataclass
class Draft:
    id: str
    text: str
    path: Path
    line: int | None = None
    mentions: list[Mention] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    losses: list[Loss] = field(default_factory=list)

    def add_concept_relation(self, label: str, first: str, second: str) -> None:
        """One that joins two concepts for the whole document, not two mentions."""
        self.metadata.setdefault("concept_relations", []).append([label, first, second])

    def drop(self, kind: str, reason: str, label: str, line: int | None, *, fault: bool = False) -> None:
        self.losses.append(Loss(kind, reason, label, self.path, line, fault))

    def drop_link(self, link: Link, reason: str, *, fault: bool = False) -> None:
        self.losses.append(Loss("relation", reason, link.type, link.path or self.path, link.line, fault))
