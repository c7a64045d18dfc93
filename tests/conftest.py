import itertools
import os

import pytest

import termino
from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.writer import write_lexicon
from termino.schema import Schema

os.environ["PYTHONWARNINGS"] = "error"  # for the processes that tests start


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests start from an empty cache, unless TERMINO_CACHE names one to reuse."""
    os.environ.setdefault("TERMINO_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def make_lexicon(tmp_path_factory):
    """Builds a lexicon from (id, term) or (id, term, type) rows. A concept's first term names it."""
    folder, numbers, source = tmp_path_factory.mktemp("lexicons"), itertools.count(), Source("test", "1")

    def make(*rows):
        records = [
            ConceptRecord(concept, term, source, [Term(term, source)], kind[0] if kind else "Condition")
            for concept, term, *kind in rows
        ]
        path = folder / f"{next(numbers)}.db"
        write_lexicon(records, path, Schema.load())
        return termino.Lexicon(path)

    return make


@pytest.fixture(scope="session")
def builtin():
    return termino.Lexicon()


@pytest.fixture(scope="session")
def rules(builtin):
    return termino.Pipeline(builtin, mode="rules")
