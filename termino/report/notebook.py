"""A document in a notebook."""

import html

from termino.document import Document
from termino.report.markup import Palette, note_html, text_html
from termino.report.page import Part, concepts_in, page
from termino.schema import Schema


def notebook_html(document: Document) -> str:
    """The page in a frame, which keeps its style and the notebook's apart. The script fits the frame's height."""
    palette = Palette(Schema.load(), (entity.type for entity in document.entities))
    part = Part(note_html(document, [text_html(document, palette)]), concepts_in([document]))
    source = html.escape("".join(page([part], kind="notebook")))
    return f'<iframe title="termino" style="width: 100%; height: 320px; border: 0" srcdoc="{source}"></iframe>'
