"""From a reader's draft to a document: check it, rename its labels, merge repeats and find what nests."""

from itertools import count
from typing import Any

from termino.corpora.concept_ids import join_ids
from termino.corpora.draft import Draft, Link, Mention
from termino.corpora.offsets import check_offsets
from termino.document import FLAGS, Document, Entity, Relation
from termino.errors import InputError, TerminoError
from termino.limits import DEEPEST
from termino.schema import Schema

_TRUE = frozenset({"true", "yes", "1"})


def assemble(draft: Draft, schema: Schema | None) -> Document:
    _give_keys(draft)
    declared = {mention.key for mention in draft.mentions}
    check_offsets(draft)
    labels = {mention.key: mention.type for mention in draft.mentions}
    _set_flags(draft, schema)
    if schema:
        _rename_entities(draft, schema)
    kept = _merge_repeats(draft)
    relations: dict[tuple[str, str, str], float] = {}
    for link in draft.links:
        if link.arg1 not in declared or link.arg2 not in declared:
            draft.drop_link(link, "an argument is not an entity of the document", fault=True)
        elif link.arg1 not in kept or link.arg2 not in kept:
            draft.drop_link(link, "an argument was dropped")
        elif schema and not _rename_link(link, labels, kept, schema):
            draft.drop_link(link, "the schema has no such relation between these types")
        elif kept[link.arg1] is kept[link.arg2]:
            draft.drop_link(link, "it joins an entity to itself")
        elif (triple := (link.type, str(kept[link.arg1].key), str(kept[link.arg2].key))) in relations:
            draft.drop_link(link, "it repeats another")
        else:
            relations[triple] = link.score
    records = _entity_records(draft)
    try:
        entities = [Entity.from_dict(record, draft.text) for record in records]
    except TerminoError as error:
        raise InputError(draft.path, str(error), draft.line) from error
    links = [Relation(*triple, score) for triple, score in relations.items()]
    return Document(draft.id, draft.text, entities, links, draft.metadata)


def _give_keys(draft: Draft) -> None:
    taken = {mention.key for mention in draft.mentions}
    fresh = (key for number in count(1) if (key := f"T{number}") not in taken)
    seen = set()
    for mention in draft.mentions:
        if mention.key in seen:
            reason = "an earlier entity has its id, and takes its relations"
            draft.drop("entity id", reason, str(mention.key), mention.line, fault=True)
        if mention.key is None or mention.key in seen:
            mention.key = next(fresh)
        seen.add(mention.key)


def _set_flags(draft: Draft, schema: Schema | None) -> None:
    for mention in draft.mentions:
        for name, value in list(mention.attributes.items()):
            if name.lower() in FLAGS:
                mention.fields[name.lower()] = mention.attributes.pop(name).lower() in _TRUE
            elif schema and (flag := schema.renaming.flags.get((name, value))):
                mention.fields[flag] = True


def _rename_entities(draft: Draft, schema: Schema) -> None:
    for mention in draft.mentions:
        mention.type = schema.renaming.entities.get(mention.type, mention.type)
        if mention.type not in schema.entities:
            draft.drop("entity", "the schema has no such type", mention.type, mention.line)
    draft.mentions = [mention for mention in draft.mentions if mention.type in schema.entities]


def _rename_link(link: Link, labels: dict[str | None, str], kept: dict[str | None, Mention], schema: Schema) -> bool:
    """Give the link its name in the schema, and say whether the schema allows it."""

    def fits(key: str, types: tuple[str, ...]) -> bool:
        return not types or labels[key] in types or kept[key].type in types

    flag = None
    for rule in schema.renaming.relations:
        if rule.label == link.type and fits(link.arg1, rule.arg1) and fits(link.arg2, rule.arg2):
            link.type, flag = rule.name, rule.flag
            if rule.swap:
                link.arg1, link.arg2 = link.arg2, link.arg1
            break
    allowed = schema.relations.get(link.type)
    if not allowed or kept[link.arg1].type not in allowed.arg1 or kept[link.arg2].type not in allowed.arg2:
        return False
    if flag:
        kept[link.arg2].fields[flag] = True
    return True


def _merge_repeats(draft: Draft) -> dict[str | None, Mention]:
    """Keep one mention of a span and type, with the ids and flags of all. Returns the one kept for each key."""
    firsts: dict[tuple[object, ...], Mention] = {}
    kept = {}
    for mention in draft.mentions:
        first = kept[mention.key] = firsts.setdefault((mention.type, *mention.spans), mention)
        if first is not mention:
            first.concepts += mention.concepts
            first.attributes = mention.attributes | first.attributes
            first.fields |= {flag: True for flag in FLAGS if mention.fields.get(flag)}
            draft.drop(
                "entity", "it repeats another's span and type, and was merged with it", mention.type, mention.line
            )
    draft.mentions = list(firsts.values())
    return kept


def _entity_records(draft: Draft) -> list[dict[str, Any]]:
    """The entities in reading order."""
    records = []
    around: list[Mention] = []
    for mention in sorted(draft.mentions, key=lambda mention: (mention.spans[0][0], -mention.spans[-1][1])):
        start, end = mention.spans[0][0], mention.spans[-1][1]
        around = [outer for outer in around if outer.spans[-1][1] > start]
        if len(around) >= DEEPEST:
            raise InputError(draft.path, f"entities overlap here past the limit of {DEEPEST}", mention.line)
        record = mention.fields | {
            "id": mention.key,
            "start": start,
            "end": end,
            "type": mention.type,
            "concept": join_ids(mention.concepts),
            "parent": _parent(mention, around),
        }
        if len(mention.spans) > 1:
            record["fragments"] = mention.spans
        if mention.attributes:
            record["attributes"] = mention.attributes
        records.append(record)
        around.append(mention)
    return records


def _parent(mention: Mention, around: list[Mention]) -> str | None:
    """The parent that the file states, if it was kept, or else the innermost longer mention that encloses this."""
    if "parent" in mention.fields:
        stated = mention.fields["parent"]
        if stated is None or any(outer.key == stated for outer in around):
            return None if stated is None else str(stated)
    return next((outer.key for outer in reversed(around) if _encloses(outer, mention)), None)


def _encloses(outer: Mention, inner: Mention) -> bool:
    """A mention in the gap of a discontinuous one is not inside it."""
    return outer.spans != inner.spans and all(
        any(start <= inner_start and inner_end <= end for start, end in outer.spans)
        for inner_start, inner_end in inner.spans
    )
