"""The layout stage of the pipeline."""

import itertools
from collections.abc import Sequence
from functools import cache

import numpy as np

from termino.batch import Batch, Types
from termino.columns import Column, covered, first_of_runs, indices
from termino.document import Document
from termino.layout.sections import SectionFinder
from termino.layout.sentences import Breaks
from termino.layout.shapes import Shapes, WordShapes
from termino.resources import data_toml
from termino.rule_files import RuleFile
from termino.schema import Schema
from termino.text.vocabulary import Vocabulary


class Layout:
    """Sets a batch's sentences, paragraphs, sections and headings."""

    def __init__(self, rule_file: RuleFile | None = None) -> None:
        data = data_toml("layout.toml")
        headings: dict[str, str] = {}
        for table in ((rule_file or RuleFile()).phrases("headings"), data["headings"]):
            for section, phrases in table.items():
                for phrase in phrases:
                    headings.setdefault(phrase.lower().rstrip(": ") or phrase, section)
        self._shapes = WordShapes(data["words"])
        self._sections = SectionFinder(headings, data["bare_headings"], data["subheadings"], data["long_sections"])
        self.section_names = self._sections.names

    def __call__(self, batch: Batch) -> None:
        tokens, size = batch.tokens, len(batch.tokens)
        batch.section_names = self.section_names
        if not size:
            return
        shapes = Shapes(batch.per_token(self._shapes))
        breaks = Breaks(tokens, batch.doc, shapes)
        headings, batch.section = self._sections(tokens, shapes, breaks)
        batch.in_heading = covered(headings.first, headings.stop, size)
        marked_up = breaks.item[headings.first - 1] | breaks.item[headings.first - 2]
        unmarked = headings.first[breaks.line[headings.first] | ~marked_up]
        breaks.sentence[unmarked] = breaks.paragraph[unmarked] = True
        breaks.sentence[headings.stop[breaks.line[headings.stop]]] = True
        batch.sentence, batch.paragraph = _numbers(breaks.sentence[:size]), _numbers(breaks.paragraph[:size])


def _numbers(starts: Column) -> Column:
    return np.add.accumulate(starts, dtype=np.intp) - 1


def sentence_spans(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """For each text, the start and end of each sentence."""
    layout, types = _default_layout()
    batch = Batch([Document("", text) for text in texts], Vocabulary(), types)
    layout(batch)
    tokens = batch.tokens
    first = indices(first_of_runs(batch.sentence))
    last = np.append(first, len(tokens))[1:] - 1
    offset = tokens.text_starts[batch.doc[first]]
    spans = list(zip((tokens.start[first] - offset).tolist(), (tokens.end[last] - offset).tolist(), strict=True))
    return [spans[left:right] for left, right in itertools.pairwise(first.searchsorted(tokens.text_firsts).tolist())]


@cache
def _default_layout() -> tuple[Layout, Types]:
    return Layout(), Types(Schema.load())
