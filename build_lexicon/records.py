"""The one stream that every reader yields and the writer stores."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Source(NamedTuple):
    """A terminology and its release, as in `Source("MeSH", "2024")`."""

    name: str
    version: str = ""


class Term(NamedTuple):
    text: str
    source: Source
    case_sensitive: bool | None = None  # None leaves it to the term's shape: short acronyms respect case
    abbreviation_of: str | None = None  # the full form
    held_back: bool = False  # an everyday word: stored, but found only where its context supports it


@dataclass(slots=True)
class ConceptRecord:
    """What one source says of a concept. Records with the same id are merged, and the first names it.

    Where a string belongs to several concepts, the one that has it as its name comes first, then the earliest.
    """

    id: str
    name: str
    source: Source
    terms: list[Term] = field(default_factory=list)  # every string to match, the name included
    type: str | None = None  # None leaves it to the schema's mapping of `semantic_types`
    semantic_types: list[str] = field(default_factory=list)  # "UMLS:T047", "SNOMED:404684003", "MESH:C08.381"
    codes: list[tuple[str, str]] = field(default_factory=list)  # (system, code)
    parents: list[str] = field(default_factory=list)
    replaces: list[str] = field(default_factory=list)  # retired or alternative ids
