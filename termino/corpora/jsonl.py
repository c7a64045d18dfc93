"""termino's own JSON Lines, in which an entity needs only its offsets and type."""

from typing import Any

from termino.corpora.concept_ids import split_ids
from termino.corpora.draft import Draft, Link, Mention

_REBUILT = ("fragments", "attributes")
_OWN_KEYS = ("id", "text", "entities", "relations")


def read_jsonl(draft: Draft, record: dict[str, Any]) -> None:
    draft.text = record["text"]
    draft.metadata = {key: value for key, value in record.items() if key not in _OWN_KEYS}
    for entity in record.get("entities") or []:
        spans = [(int(start), int(end)) for start, end in entity.get("fragments") or [(entity["start"], entity["end"])]]
        concept = entity.get("concept")
        concepts = split_ids("|".join(map(str, concept)) if isinstance(concept, list) else str(concept or ""))
        attributes = {name: str(value) for name, value in (entity.get("attributes") or {}).items()}
        fields = {name: value for name, value in entity.items() if name not in _REBUILT}
        key = None if entity.get("id") is None else str(entity["id"])
        mention = Mention(str(entity["type"]), spans, draft.line, key, entity.get("text"), concepts, attributes, fields)
        draft.mentions.append(mention)
    for relation in record.get("relations") or []:
        ends = str(relation["arg1"]), str(relation["arg2"])
        draft.links.append(Link(str(relation["type"]), *ends, draft.line, relation.get("score", 1.0)))
