"""Sentences, paragraphs and sections."""

from termino.layout.stage import Layout, sentence_spans

__all__ = ["Layout", "sentence_spans"]
