"""Which mode a pipeline runs in, and with which model."""

from dataclasses import replace
from os import PathLike

from termino.errors import TerminoError
from termino.model import Model
from termino.pipeline.lexicon import Lexicon
from termino.schema import Schema

MODES = ("exact", "rules", "hybrid")

ModelSource = Model | str | PathLike[str] | None


def choose_mode(mode: str | None, lexicon: Lexicon, model: ModelSource) -> str:
    if mode is None:
        return "hybrid" if model is not None or lexicon.is_builtin else "rules"
    if mode not in MODES:
        raise TerminoError(f"no mode {mode!r}; the choices are {', '.join(MODES)}")
    return mode


def open_model(source: ModelSource, lexicon: Lexicon, mode: str) -> Model | None:
    """Only the hybrid mode has one."""
    if mode != "hybrid":
        return None
    model = Model.builtin() if source is None else source if isinstance(source, Model) else Model.load(source)
    model.check_lexicon(lexicon, lexicon.is_builtin)
    return model


def with_matched_types(schema: Schema, matched: Schema) -> Schema:
    """A model's schema with its lexicon's types too, whose roles the matcher needs. They never reach the output."""
    others = {name: each for name, each in matched.entities.items() if "negation" not in each.roles}
    return replace(
        schema, entities={**schema.entities, **{name: others[name] for name in others if name not in schema.entities}}
    )
