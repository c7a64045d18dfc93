"""The page around the notes."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from termino.document import Document
from termino.io.signatures import read_head, read_tail
from termino.lexicon.concepts import codes_of, names_of
from termino.lexicon.database import Database
from termino.report.markup import escape

_SCRIPTS = ("arrows.js", "card.js", "filters.js", "page.js")

Concepts = dict[str, tuple[str | None, dict[str, list[str]] | None]]  # by id, the name and the codes


class Part(NamedTuple):
    """Some notes, and the concepts that they mention."""

    html: str
    concepts: Concepts


def concepts_in(documents: Iterable[Document]) -> Concepts:
    entities = (entity for document in documents for entity in document.entities)
    return {entity.concept: (entity.name, entity.codes) for entity in entities if entity.concept}


def page(
    parts: Iterable[Part], versions: str = "", lexicon: Database | None = None, kind: str = "report", lead: str = ""
) -> Iterator[str]:
    """The page, piece by piece. `lead` is HTML to go above the notes, and `lexicon` supplies the concepts' codes."""
    style, script = _file("page.css"), "".join(map(_file, _SCRIPTS))
    before, after = map(Template, _file("page.html").split("$notes"))
    # Should escaping ever fail, the browser still runs no other script and fetches nothing.
    policy = f"default-src 'none'; base-uri 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    yield before.substitute(policy=policy, style=style, kind=kind, lead=lead)
    concepts: Concepts = {}
    for part in parts:
        concepts |= part.concepts
        yield part.html
    names = names_of(lexicon, concepts) if lexicon else {}
    described = [
        (id_, name or names.get(id_), codes or (codes_of(lexicon, id_) if lexicon else {}))
        for id_, (name, codes) in concepts.items()
    ]
    table = json.dumps(described, separators=(",", ":")).replace("<", r"\u003c")
    yield after.substitute(versions=escape(versions), concepts=table, script=script)


def is_page(kind: str, path: Path) -> bool:
    """Return whether a file starts and ends as `page` writes one of this kind."""
    start = rb"<!doctype html>\s+<html .*<title>termino report</title>.*<body class=\"%b\">" % kind.encode()
    is_complete = read_tail(path).split()[-2:] == [b"</body>", b"</html>"]
    return is_complete and bool(re.match(start, read_head(path), re.DOTALL))


def _file(name: str) -> str:
    return (files("termino.report") / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
