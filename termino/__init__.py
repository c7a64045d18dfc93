"""Turn clinical notes into coded facts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termino.version import VERSION

if TYPE_CHECKING:
    from termino.document import Document, Entity, Relation
    from termino.errors import TerminoError
    from termino.inputs import read_notes
    from termino.matching.exact import Matcher
    from termino.outputs.arrow import to_arrow, to_pandas
    from termino.pipeline.building import build_lexicon
    from termino.pipeline.lexicon import Lexicon
    from termino.pipeline.pipeline import Pipeline, annotate
    from termino.query import Results

__version__ = VERSION
__all__ = [
    "Document",
    "Entity",
    "Lexicon",
    "Matcher",
    "Pipeline",
    "Relation",
    "Results",
    "TerminoError",
    "annotate",
    "build_lexicon",
    "read_notes",
    "to_arrow",
    "to_pandas",
]

# Imported on first use, so that `termino --help` and the other packages do not pay for the pipeline.
_MODULES = {
    "document": ("Document", "Entity", "Relation"),
    "errors": ("TerminoError",),
    "inputs": ("read_notes",),
    "outputs.arrow": ("to_arrow", "to_pandas"),
    "matching.exact": ("Matcher",),
    "pipeline.building": ("build_lexicon",),
    "pipeline.lexicon": ("Lexicon",),
    "pipeline.pipeline": ("Pipeline", "annotate"),
    "query": ("Results",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"termino.{module}"), name)
    raise AttributeError(f"module 'termino' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
