"""Between documents and a batch's columns: given entities in, results out."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

import numpy as np

from termino.batch import FLAG_BITS, Batch, Mentions
from termino.columns import first_of_runs, indices, objects
from termino.document import Document, Entity, Relation
from termino.lexicon.index import Link

_NO_LINK = Link(None, None, None, (), "")


def given_mentions(batch: Batch) -> Mentions:
    """The documents' own entities, each over the tokens that it touches, with its id among its details."""
    tokens = batch.tokens
    entities = [entity for document in batch.documents for entity in document.entities]
    doc = np.repeat(np.arange(len(batch.documents)), [len(document.entities) for document in batch.documents])
    start = tokens.text_starts[doc] + np.array([entity.start for entity in entities], np.intp)
    end = tokens.text_starts[doc] + np.array([entity.end for entity in entities], np.intp)
    first = np.minimum(tokens.end.searchsorted(start, "right"), tokens.text_firsts[doc + 1] - 1)
    stop = np.maximum(tokens.start.searchsorted(end), first + 1)
    links = [
        Link(entity.concept, entity.name, entity.term, entity.candidates or (entity.concept,), entity.type)
        if entity.concept
        else None
        for entity in entities
    ]
    details = [{"id": entity.id, "fragments": entity.fragments, "attributes": entity.attributes} for entity in entities]
    types = batch.types.numbers(entity.type for entity in entities)
    mentions = Mentions.of(
        tokens, first, stop, types, "given", start=start, end=end, link=objects(links), details=objects(details)
    )
    return mentions.take(indices(first >= tokens.text_firsts[doc])).in_order()  # a blank note has no tokens


def documents_of(batch: Batch, keep_given: bool = False) -> Iterator[Document]:
    mentions = batch.mentions
    doc = batch.doc[mentions.first]
    bounds = doc.searchsorted(np.arange(len(batch.documents) + 1))
    ids = _entity_ids(batch, bounds.tolist(), keep_given)
    entities = _entities(batch, ids)
    related = batch.relations
    related = related.take(np.lexsort((related.arg2, related.arg1)))
    related = related.take(first_of_runs(related.arg1, related.arg2, related.type))
    arguments = ([ids[row] for row in rows.tolist()] for rows in (related.arg1, related.arg2))
    relations = list(map(Relation, related.type.tolist(), *arguments, related.score.round(3).tolist(), strict=True))
    entity_ranges = itertools.pairwise(bounds.tolist())
    relation_ranges = itertools.pairwise(related.arg1.searchsorted(bounds).tolist())
    for source, found, linked in zip(batch.documents, entity_ranges, relation_ranges, strict=True):
        own = entities[slice(*found)] or ([replace(entity) for entity in source.entities] if keep_given else [])
        yield Document(source.id, source.text, own, relations[slice(*linked)], source.metadata)


def _entity_ids(batch: Batch, bounds: list[int], keep_given: bool) -> list[str]:
    ranges = list(itertools.pairwise(bounds))
    ids: list[str] = []
    if not keep_given:
        numbered = [f"T{number + 1}" for number in range(max(stop - first for first, stop in ranges))]
        for first, stop in ranges:
            ids += numbered[: stop - first]
        return ids
    for source, (first, stop) in zip(batch.documents, ranges, strict=True):
        taken = {entity.id for entity in source.entities}
        free = itertools.filterfalse(taken.__contains__, map("T{}".format, itertools.count(1)))
        ids += [
            details["id"] if details and "id" in details else next(free)
            for details in batch.mentions.details[first:stop]
        ]
    return ids


def _entities(batch: Batch, ids: list[str]) -> list[Entity]:
    mentions, tokens = batch.mentions, batch.tokens
    if not len(mentions):
        return []
    offset = tokens.text_starts[batch.doc[mentions.first]]
    links = [link or _NO_LINK for link in mentions.link.tolist()]
    entities = list(
        map(
            Entity,
            ids,
            (mentions.start - offset).tolist(),
            (mentions.end - offset).tolist(),
            tokens.slices(mentions.start, mentions.end),
            objects(batch.types.names)[mentions.type].tolist(),
            *(map(attrgetter(field), links) for field in ("concept", "name", "term", "candidates")),
            objects([*ids, None])[mentions.parent].tolist(),
            objects(batch.section_names)[batch.section[mentions.first]].tolist(),
            mentions.method.tolist(),
            mentions.score.round(3).tolist(),
            *((mentions.flags & bit > 0).tolist() for bit in FLAG_BITS.values()),
            strict=True,
        )
    )
    for entity, details in zip(entities, mentions.details.tolist(), strict=True):
        if details:
            for field, value in details.items():
                setattr(entity, field, value)
    return entities
