"""Annotated corpora: reading them in any format, renaming their labels, and writing them again."""

from termino.corpora.corpus import Corpus, read_corpus
from termino.corpora.report import Loss, Report
from termino.corpora.writers import write_corpus

__all__ = ["Corpus", "Loss", "Report", "read_corpus", "write_corpus"]
