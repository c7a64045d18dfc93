"""GATE XML: text with nodes in it, and sets of annotations from node to node."""

from pathlib import Path
from xml.etree.ElementTree import Element

from termino.corpora.concept_ids import split_ids
from termino.corpora.draft import Draft, Link, Mention

_GOLD_SET = "Key"
_MARKUP_SET = "Original markups"
_LAYOUT_TYPES = frozenset({"Token", "SpaceToken", "DEFAULT_TOKEN", "Sentence", "Split", "Lookup"})
_CONCEPT_FEATURES = ("concept", "cui", "inst")


def read_gate(path: Path, root: Element, lines: dict[Element, int], name: str) -> Draft:
    """Reads the set named Key, where GATE users keep a gold standard, or else every set."""
    text, places = root.findtext("TextWithNodes", ""), {}
    for node in root.iterfind("TextWithNodes/Node"):
        places[node.get("id")] = len(text)
        text += node.tail or ""
    draft = Draft(name, text, path)
    sets = root.findall("AnnotationSet")
    has_gold = any(each.get("Name") == _GOLD_SET for each in sets)
    for each in [*sets, *root.iterfind("RelationSet")]:
        is_read = each.get("Name") == _GOLD_SET if has_gold else each.get("Name") != _MARKUP_SET
        for item in each:
            label, line = item.attrib["Type"], lines[item]
            kind = "relation" if item.tag == "Relation" else "entity"
            if not is_read:
                draft.drop(kind, "its annotation set is not the gold standard", label, line)
            elif kind == "relation":
                _read_relation(draft, label, item.attrib["Members"].split(";"), line)
            elif label in _LAYOUT_TYPES:
                draft.drop(kind, "it is one of GATE's own tokens, sentences or look-ups", label, line)
            else:
                _read_annotation(draft, item, places, line)
    return draft


def _read_relation(draft: Draft, label: str, members: list[str], line: int) -> None:
    if len(members) == 2:
        draft.links.append(Link(label, members[0], members[1], line))
    else:
        draft.drop("relation", "it does not have two arguments", label, line)


def _read_annotation(draft: Draft, annotation: Element, places: dict[str | None, int], line: int) -> None:
    features = {each.findtext("Name", ""): each.findtext("Value", "") for each in annotation.iterfind("Feature")}
    names = [name for name in features if name.lower() in _CONCEPT_FEATURES]
    concepts = [id_ for name in names for id_ in split_ids(features.pop(name))]
    span = places.get(annotation.get("StartNode"), -1), places.get(annotation.get("EndNode"), -1)
    draft.mentions.append(
        Mention(annotation.attrib["Type"], [span], line, annotation.get("Id"), None, concepts, features)
    )
