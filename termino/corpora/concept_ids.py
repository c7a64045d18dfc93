"""Concept ids as corpora write them. An entity with several keeps them in `concept`, joined by "|"."""

import re
from collections.abc import Iterable

NO_CONCEPT = "-1"
_MEANS_NONE = frozenset({"", "-", NO_CONCEPT, "cui-less"})
_NCBI_SEPARATOR = re.compile(r"[+;,]")


def split_ids(written: str | None) -> list[str]:
    ids = (part.strip() for part in (written or "").split("|"))
    return [id_ for id_ in ids if id_.lower() not in _MEANS_NONE]


def split_ncbi_ids(written: str) -> list[str]:
    """PubTator and BioC corpora also join ids with characters that elsewhere may be part of one."""
    return split_ids(_NCBI_SEPARATOR.sub("|", written))


def join_ids(ids: Iterable[str]) -> str | None:
    return "|".join(dict.fromkeys(ids)) or None
