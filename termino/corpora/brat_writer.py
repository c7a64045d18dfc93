"""Writing documents as a folder of brat standoff."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from termino.corpora.brat import NO_DATABASE
from termino.corpora.concept_ids import split_ids
from termino.document import FLAGS, Document, Entity
from termino.io.overwrite import OutputKind
from termino.io.permissions import open_private

BRAT_COLLECTION = OutputKind("brat collection", member_suffixes=(".txt", ".ann", ".conf"))

_LINE = re.compile(r"[^\n-\r\x1c-\x1e\x85\u2028\u2029]+")  # brat ends a line wherever `str.splitlines` does
_REMEMBERED = 50_000


def write_files(folder: Path, notes: Iterable[Sequence[str]]) -> None:
    """Each note is an id, a text and its standoff. Names stay inside the folder, and differ in more than case."""
    uses: Counter[str] = Counter()
    for id_, *contents in notes:
        name = base = re.sub(r"[^\w.~-]", "_", id_).lstrip(".")[:60] or "_"
        while name.lower() in uses:
            uses[base.lower()] += 1
            name = f"{base}~{uses[base.lower()]}"
        uses[name.lower()] = 1
        for suffix, content in zip((".txt", ".ann"), contents, strict=True):
            with open(folder / f"{name}{suffix}", "wb", opener=open_private) as stream:
                stream.write(content.encode(errors="replace"))


def standoff(document: Document) -> str:
    lines, keys, number = [], {}, 0
    for place, entity in enumerate(document.entities, 1):
        key = keys[entity.id] = f"T{place}"
        if entity.fragments or not entity.text.isprintable():
            lines.append(f"{key}\t{_word(entity.type)} {_in_fragments(entity, document.text)}\n")
        else:
            lines.append(f"{key}\t{_word(entity.type)} {entity.start} {entity.end}\t{entity.text}\n")
        if entity.concept:
            for reference in _references(entity.concept, entity.name or entity.text):
                lines.append(f"N{(number := number + 1)}\tReference {key} {reference}\n")
        if entity.historical or entity.attributes or not entity.affirmed:
            for kind, rest in _attributes(entity, key):
                lines.append(f"{kind}{(number := number + 1)}\t{rest}\n")
    for place, relation in enumerate(document.relations, 1):
        lines.append(f"R{place}\t{_word(relation.type)} Arg1:{keys[relation.arg1]} Arg2:{keys[relation.arg2]}\n")
    return "".join(lines)


def _in_fragments(entity: Entity, text: str) -> str:
    """brat keeps line ends out of a span by making it discontinuous."""
    parts = [part for span in entity.fragments or [(entity.start, entity.end)] for part in _LINE.finditer(text, *span)]
    return ";".join(f"{part.start()} {part.end()}" for part in parts) + "\t" + " ".join(part[0] for part in parts)


@lru_cache(_REMEMBERED)
def _references(concept: str, name: str) -> list[str]:
    return [
        f"{_word(id_ if ':' in id_ else NO_DATABASE + id_)}\t{' '.join(name.split())}" for id_ in split_ids(concept)
    ]


def _attributes(entity: Entity, key: str) -> Iterator[tuple[str, str]]:
    for flag in FLAGS:
        if getattr(entity, flag):
            yield "A", f"{flag} {key}"
    for name, value in (entity.attributes or {}).items():
        words = str(value).split()
        if len(words) > 1 or name == "AnnotatorNotes":
            yield "#", f"{_word(name)} {key}\t{' '.join(words)}"
        else:
            yield "A", " ".join([_word(name), key, *([] if words == ["true"] else words)])


@lru_cache(_REMEMBERED)
def _word(label: str) -> str:
    return "_".join(label.split())
