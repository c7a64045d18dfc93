"""What a build is asked to keep, and its account of what it left out."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    prune: bool = True
    builtin: bool = False  # add the built-in lexicon, after the sources
    type: str | None = None  # for concepts to which neither the source nor the schema gives one
    languages: tuple[str, ...] = ("ENG",)  # UMLS
    vocabularies: tuple[str, ...] = ()  # UMLS sources or OMOP vocabularies; none means all
    without_vocabularies: tuple[str, ...] = ()
    licence_levels: tuple[int, ...] = ()  # UMLS; none means all
    semantic_types: tuple[str, ...] = ()  # UMLS types (T047) or groups (DISO); none leaves it to the schema
    parents: bool = False  # read MRREL, by far the largest file of UMLS
    dialect: str = "us"  # SNOMED CT: a name in releases/dialects.tsv, or a language refset's id
    related_synonyms: bool = False  # OBO: take more than the exact synonyms


@dataclass
class Tally:
    """Concepts and strings left out, and strings changed, by reason."""

    concepts: Counter[str] = field(default_factory=Counter)
    strings: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
