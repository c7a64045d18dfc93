"""A corpus in figures, as in Table 2 of Wang (2009)."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from termino.document import FLAGS, Document

_COLUMNS = ("outer", "inner", "all", "with_id", "discontinuous")
_USUAL_EMPTY_SHARE = 0.2


def statistics(documents: Sequence[Document]) -> dict[str, Any]:
    """Words are runs of characters between white space, as Wang counts them."""
    types: dict[str, dict[str, int]] = {}
    words = covered = outer_words = 0
    for document in documents:
        spans = [match.span() for match in re.finditer(r"\S+", document.text)]
        starts, ends = [start for start, _ in spans], [end for _, end in spans]
        inside: set[int] = set()
        for entity in document.entities:
            row = types.setdefault(entity.type, dict.fromkeys(_COLUMNS, 0))
            is_outer = entity.parent is None
            for column, holds in zip(
                _COLUMNS, (is_outer, not is_outer, True, entity.concept, entity.fragments), strict=True
            ):
                row[column] += bool(holds)
            its = {
                word
                for start, end in entity.fragments or [(entity.start, entity.end)]
                for word in range(bisect_right(ends, start), bisect_left(starts, end))
            }
            inside |= its
            outer_words += len(its) * is_outer
        words += len(spans)
        covered += len(inside)
    total = {column: sum(row[column] for row in types.values()) for column in _COLUMNS}
    entities = [entity for document in documents for entity in document.entities]
    return {
        "documents": len(documents),
        "words": words,
        "concept_density": covered / max(words, 1),
        "words_per_outer_entity": outer_words / max(total["outer"], 1),
        "entities": dict(sorted(types.items())),
        "total": total,
        "flags": Counter(flag for entity in entities for flag in FLAGS if getattr(entity, flag)),
        "relations": Counter(sorted(relation.type for document in documents for relation in document.relations)),
        "concept_relations": sum(len(document.metadata.get("concept_relations", ())) for document in documents),
    }


def doubts(documents: Sequence[Document]) -> Iterator[str]:
    """What is no fault of the files, but is seldom meant."""
    empty = sum(not document.entities for document in documents)
    if _USUAL_EMPTY_SHARE * len(documents) < empty < len(documents):
        cause = f"{empty:,} of {len(documents):,} documents have no entities"
        yield f"Warning: {cause}; leave out any that are not annotated yet, or they teach that nothing is there"
    first_of: dict[str, str] = {}
    for label in dict.fromkeys(entity.type for document in documents for entity in document.entities):
        if (first := first_of.setdefault(label.strip().lower(), label)) != label:
            yield f"Warning: the label {label!r} is kept apart from {first!r}"
