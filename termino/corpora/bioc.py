"""BioC, as XML or JSON. The XML is put into the JSON's shape, so that one reader serves both."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from termino.corpora.concept_ids import split_ncbi_ids
from termino.corpora.draft import UNTYPED, Draft, Link, Mention

_CONCEPT_INFONS = ("identifier", "concept_id", "concept", "mesh", "omim", "cui")
_PUBTATOR_ROLES = ("role1", "role2")
_LONGEST_GAP = 1_000_000


def record_of(element: Element, lines: dict[Element, int]) -> dict[str, Any]:
    record: dict[str, Any] = {**element.attrib, "line": lines[element], "infons": {}}
    for child in element:
        if child.tag == "infon":
            record["infons"][child.get("key", "")] = child.text or ""
        elif child.tag in ("id", "offset", "text"):
            record[child.tag] = child.text or ""
        else:
            record.setdefault(f"{child.tag}s", []).append(record_of(child, lines))
    return record


def documents_in(record: dict[str, Any]) -> Any:
    """The documents of a JSON collection, of an export from PubTator 3, or a lone one. None if it is not BioC."""
    return [record] if "passages" in record else record.get("documents", record.get("PubTator3"))


def read_bioc(path: Path, line: int, document: dict[str, Any]) -> Draft:
    draft = Draft(str(document.get("id") or f"{path.stem}-{line}"), "", path, line)
    parts = list(_parts(document))
    # Where each passage's offset falls in the text: passages that overlap, as when each says 0, go end to end.
    shift = 0
    for part in parts:
        if part is not document and (text := part.get("text")):
            gap = int(part["offset"]) - len(draft.text)
            if gap > _LONGEST_GAP:
                raise ValueError
            padding = gap if gap >= 0 else 1
            draft.text += " " * padding + text
            shift = padding - gap
        for annotation in part.get("annotations", []):
            _read_annotation(draft, annotation, shift)
    for part in parts:
        for relation in part.get("relations", []):
            _read_relation(draft, relation)
    return draft


def _parts(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield document
    for passage in document.get("passages", []):
        yield passage
        yield from passage.get("sentences", [])


def _read_annotation(draft: Draft, annotation: dict[str, Any], shift: int) -> None:
    infons = {key: str(value) for key, value in annotation.get("infons", {}).items() if value is not None}
    line = annotation.get("line", draft.line)
    label = infons.pop("type", UNTYPED)
    if infons.get("CompositeRole") == "IndividualMention":
        draft.drop("entity", "it is a part of a composite mention, which has its id", label, line)
        return
    concepts = [
        id_ for key in list(infons) if key.lower() in _CONCEPT_INFONS for id_ in split_ncbi_ids(infons.pop(key))
    ]
    places = [(int(place["offset"]) + shift, int(place["length"])) for place in annotation.get("locations", [])]
    spans = [(start, start + length) for start, length in places]
    key = str(annotation["id"]) if "id" in annotation else None
    draft.mentions.append(Mention(label, spans, line, key, annotation.get("text"), concepts, infons))


def _read_relation(draft: Draft, relation: dict[str, Any]) -> None:
    infons = dict(relation.get("infons", {}))
    line = relation.get("line", draft.line)
    label = str(infons.pop("type", None) or infons.pop("relation", "related"))
    nodes = [str(node["refid"]) for node in relation.get("nodes", [])]
    if all(isinstance(infons.get(role), dict) for role in _PUBTATOR_ROLES):
        draft.add_concept_relation(label, *(str(infons[role].get("identifier")) for role in _PUBTATOR_ROLES))
    elif len(nodes) == 2:
        draft.links.append(Link(label, nodes[0], nodes[1], line))
    elif not nodes and len(infons) >= 2:
        draft.add_concept_relation(label, *map(str, list(infons.values())[:2]))
    else:
        draft.drop("relation", "it does not have two arguments", label, line)
