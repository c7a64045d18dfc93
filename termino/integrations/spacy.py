"""A spaCy component: `nlp.add_pipe("termino")`. spaCy imports this for every pipeline, so it loads little."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from termino.document import Document, Entity

if TYPE_CHECKING:
    from termino.pipeline.pipeline import Pipeline

KEY = "termino"  # of the span group, the extensions and the user data


class Component:
    """Puts every entity in `doc.spans["termino"]`, and with `set_ents` the outermost in `doc.ents`."""

    def __init__(self, settings: dict[str, Any], set_ents: bool) -> None:
        self._settings, self._set_ents = settings, set_ents
        _add_extensions()
        self.pipeline("")  # so that a bad setting is refused when the component is added

    @cached_property
    def pipeline(self) -> Pipeline:
        from termino.pipeline.pipeline import Pipeline

        return Pipeline(**self._settings)

    def __reduce__(self) -> tuple[Any, ...]:
        """For `n_process`: another process opens the lexicon for itself."""
        return type(self), (self._settings, self._set_ents)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        stream = iter(stream)
        while docs := list(islice(stream, batch_size)):
            for doc, document in zip(docs, self.pipeline.pipe(map(self._note, docs)), strict=True):
                self._annotate(doc, document)
                yield doc

    def _note(self, doc: Doc) -> Document:
        spans = enumerate(doc.ents if self.pipeline.given_entities else (), 1)
        given = [Entity(f"T{number}", span.start_char, span.end_char, span.text, span.label_) for number, span in spans]
        return Document("1", doc.text, given)

    def _annotate(self, doc: Doc, document: Document) -> None:
        from termino.schema import SIGNAL_ROLES

        # Plain data, which `DocBin` and `n_process` can carry.
        doc.user_data[KEY] = {
            "entities": {entity.id: entity.to_dict() for entity in document.entities},
            "relations": [relation.to_dict() for relation in document.relations],
        }
        spans = [(entity, span) for entity in document.entities if (span := _span(doc, entity)) is not None]
        doc.spans[KEY] = [span for _, span in spans]
        if self._set_ents:
            signals = self.pipeline.schema.types_with(*SIGNAL_ROLES)
            outer = filter_spans(span for entity, span in spans if entity.type not in signals)
            if not self.pipeline.given_entities:
                outer = [span for span in outer if not any(token.ent_type for token in span)]
            doc.set_ents(outer, default="unmodified")


def _span(doc: Doc, entity: Entity) -> Span | None:
    """The tokens that the entity touches: spaCy may cut the text elsewhere than termino."""
    return doc.char_span(
        entity.start, entity.end, entity.type, entity.concept or "", alignment_mode="expand", span_id=entity.id
    )


def _entity_of(span: Span) -> Entity | None:
    row = span.doc.user_data.get(KEY, {}).get("entities", {}).get(span.id_)
    if row is None or not (span.start_char <= row["start"] and row["end"] <= span.end_char):
        return None
    fields = {name: value for name, value in row.items() if name != "affirmed"}
    fields["candidates"] = tuple(row["candidates"])
    return Entity(**fields)


def _document_of(doc: Doc) -> Document | None:
    if (stored := doc.user_data.get(KEY)) is None:
        return None
    entities, relations = list(stored["entities"].values()), list(stored["relations"])
    return Document.from_dict({"id": "1", "text": doc.text, "entities": entities, "relations": relations})


def _add_extensions() -> None:
    Span.set_extension(KEY, getter=_entity_of, force=True)
    Doc.set_extension(KEY, getter=_document_of, force=True)


def make_component(
    nlp: Language,
    name: str,
    lexicon: str | None,
    model: str | None,
    mode: str | None,
    set_ents: bool,
    options: dict[str, Any],
) -> Component:
    """`options` are further keyword arguments of `Pipeline`."""
    return Component({"lexicon": lexicon, "model": model, "mode": mode, **options}, set_ents)


_DEFAULTS: dict[str, Any] = {"lexicon": None, "model": None, "mode": None, "set_ents": True, "options": {}}
Language.factory(KEY, default_config=_DEFAULTS, assigns=["doc.spans", "doc.ents"], func=make_component)
