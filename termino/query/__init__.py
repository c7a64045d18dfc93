"""Asking a results database questions, through the lexicon's hierarchy and the assertion flags."""

from termino.query.answers import Answer, Mention
from termino.query.results import Results

__all__ = ["Answer", "Mention", "Results"]
