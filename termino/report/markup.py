"""A note as HTML. It is readable with no script, and all that comes from a user is escaped here."""

import heapq
import html
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from termino.document import FLAGS, Document, Entity
from termino.schema import SIGNAL_ROLES, Schema
from termino.terminal import harmless

_COLOURS = 12  # in page.css
_DETAILS = ("concept", "method", "value", "unit", "dose", "route", "frequency")


class Palette:
    """A class for each type. Types take colours in order, so that a schema looks the same on every page."""

    def __init__(self, schema: Schema, types: Iterable[str] | None = None) -> None:
        used = set(schema.entities if types is None else types)
        self._classes = dict.fromkeys(schema.types_with(*SIGNAL_ROLES), "signal")
        known = [name for name in schema.entities if name not in self._classes]
        places = {name: place for place, name in enumerate(known) if name in used}
        others = sorted(used - schema.entities.keys())
        free = (place for place in range(len(used) + len(known)) if place not in places.values())
        places |= dict(zip(others, free, strict=False))
        self._classes |= {name: f"c{place % _COLOURS}" for name, place in places.items()}

    def __getitem__(self, name: str) -> str:
        return self._classes.get(name) or f"c{zlib.crc32(name.encode()) % _COLOURS}"


class Verdicts(NamedTuple):
    """How one side of a comparison fared."""

    entities: Mapping[str, str]  # by id
    relations: Mapping[tuple[str, str, str], str]  # by type and arguments


def escape(value: object) -> str:
    return html.escape(harmless(str(value)))


def note_html(document: Document, rows: Iterable[str]) -> str:
    """A note's heading above rows of its marked text."""
    columns = "".join(
        f"<span><i>{escape(name)}</i> {escape(value)}</span>"
        for name, value in document.metadata.items()
        if value is not None and value != ""
    )
    heading = f"<header><h2>{escape(document.id)}</h2>{columns}</header>"
    body = "".join(f'<div class="sides">{row}</div>' for row in rows)
    return f'<article class="note">{heading}{body}</article>\n'


def text_html(document: Document, palette: Palette, side: str = "", verdicts: Verdicts | None = None) -> str:
    triples = [(relation.type, relation.arg1, relation.arg2) for relation in document.relations]
    links = [(*triple, verdicts.relations[triple]) if verdicts else triple for triple in triples]
    # JSON goes in single quotes, which spares escaping its many double ones.
    relations = json.dumps(links, separators=(",", ":")).replace("&", "&amp;").replace("'", "&#39;")
    relations = relations.replace("<", "&lt;").replace(">", "&gt;")
    marked = "".join(_marked(document, palette, verdicts.entities if verdicts else {}))
    named = f' data-side="{side}"' if side else ""
    return f"<div class=\"text\"{named} data-relations='{relations}'>{marked}</div>"


def _marked(document: Document, palette: Palette, verdicts: Mapping[str, str]) -> Iterator[str]:
    """Elements must nest, so a mention that crosses the end of another is cut there, like a discontinuous one."""
    text, entities = document.text, document.entities
    waiting = [
        (start, -end, place)
        for place, entity in enumerate(entities)
        for start, end in entity.fragments or [(entity.start, entity.end)]
    ]
    heapq.heapify(waiting)
    ends: list[int] = []
    begun: set[int] = set()
    done = 0
    while waiting or ends:
        if ends and (not waiting or ends[-1] <= waiting[0][0]):
            yield f"{escape(text[done : ends[-1]])}</mark>"
            done = ends.pop()
            continue
        start, minus_end, place = heapq.heappop(waiting)
        if ends and -minus_end > ends[-1]:
            heapq.heappush(waiting, (ends[-1], minus_end, place))
            minus_end = -ends[-1]
        entity = entities[place]
        yield escape(text[done:start])
        yield _opening(entity, palette, verdicts.get(entity.id), is_first=place not in begun)
        begun.add(place)
        ends.append(-minus_end)
        done = start
    yield escape(text[done:])


def _opening(entity: Entity, palette: Palette, verdict: str | None, is_first: bool) -> str:
    flags = [flag for flag in FLAGS if getattr(entity, flag)]
    data: dict[str, object] = {"id": entity.id, "verdict": verdict}
    if is_first:
        data |= {name: getattr(entity, name) for name in ("type", *_DETAILS)}
        data["cues"] = "; ".join(f"“{cue}” ({flag})" for flag, cue in (entity.cues or {}).items())
        data["score"] = entity.score if entity.score != 1 else None
        data["unaffirmed"] = None if entity.affirmed else 1
        data["flags"] = " ".join(flags)
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in data.items() if value not in (None, ""))
    return f'<mark class="{" ".join([palette[entity.type], *flags])}"{attributes}>'
