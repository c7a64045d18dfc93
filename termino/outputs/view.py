"""The view for a terminal: each note with its entities coloured, then a table of them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from termino.document import FLAGS, Document, Entity
from termino.io.overwrite import OutputKind
from termino.io.signatures import read_first_line, read_tail
from termino.outputs.writer import Options, Provenance, Writer
from termino.schema import SIGNAL_ROLES
from termino.terminal import harmless, one_line

_COLOURS = ("red", "green", "blue", "magenta", "cyan", "yellow")
_WIDEST = 40  # a longer cell does not widen its column
_MEASURES = ("value", "unit", "dose", "route", "frequency")


def _has_signature(path: Path) -> bool:
    """The view starts with a note's title and ends with an indented table."""
    return bool(re.fullmatch(rb"== .* ==\n", read_first_line(path)) and re.search(rb"\n  .*\n\n\Z", read_tail(path)))


class ViewWriter(Writer):
    output_kinds = (OutputKind("text view", _has_signature),)
    can_stream = True

    def __init__(self, provenance: Provenance, options: Options) -> None:
        super().__init__(provenance, options)
        self._signals = provenance.schema.types_with(*SIGNAL_ROLES)
        types = (name for name in provenance.schema.entities if name not in self._signals)
        self._colours = {name: _COLOURS[place % len(_COLOURS)] for place, name in enumerate(types)}

    def render(self, documents: Sequence[Document]) -> Sequence[bytes]:
        return ["".join(f"{block}\n\n" for document in documents for block in self._blocks(document) if block).encode()]

    def _blocks(self, document: Document) -> Iterator[str]:
        title = f"== {one_line(document.id)} =="
        title = click.style(title, bold=True) if self.options.colour else title
        yield f"{title}\n{''.join(self._marked(document)).rstrip()}"
        entities = [entity for entity in document.entities if entity.type not in self._signals]
        yield "\n".join(self._entity_lines(entities)) or "  No entities found."
        words = {entity.id: one_line(entity.text) for entity in document.entities}
        yield "\n".join(
            f"  {words[link.arg1]} --{one_line(link.type)}--> {words[link.arg2]}" for link in document.relations
        )

    def _marked(self, document: Document) -> Iterator[str]:
        done = 0
        for entity in document.entities:
            if entity.start >= done:  # a nested one shows in the table
                yield harmless(document.text[done : entity.start])
                yield self._painted(harmless(entity.text), entity)
                done = entity.end
        yield harmless(document.text[done:])

    def _painted(self, text: str, entity: Entity) -> str:
        if not self.options.colour:
            return text
        if entity.type in self._signals:
            return click.style(text, italic=True)
        return click.style(text, self._colours.get(entity.type), bold=True, strikethrough=entity.negated or None)

    def _entity_lines(self, entities: Sequence[Entity]) -> Iterator[str]:
        rows = list(map(_cells, entities))
        widths = [min(max(map(len, column)), _WIDEST) for column in zip(*rows, strict=True)]
        for entity, cells in zip(entities, rows, strict=True):
            line = "  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True) if width).rstrip()
            yield f"  {self._painted(cells[0], entity)}{line[len(cells[0]) :]}"


def _cells(entity: Entity) -> list[str]:
    measures = " ".join(str(value) for name in _MEASURES if (value := getattr(entity, name)))
    codes = [f"{system} {' '.join(codes)}" for system, codes in (entity.codes or {}).items()]
    remarks = ", ".join(filter(None, [*(flag for flag in FLAGS if getattr(entity, flag)), measures, *codes]))
    text, *rest = (one_line(cell or "") for cell in (entity.text, entity.type, entity.concept, entity.name, remarks))
    return [f"  {text}" if entity.parent else text, *rest]
