"""A training run: from a corpus to a model, and a model's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from termino.corpora.corpus import entity_types
from termino.document import Document
from termino.errors import TerminoError
from termino.evaluation import ConceptComparer, Evaluation, evaluate, unlabelled
from termino.model import LexiconRecord, Model
from termino.pipeline.pipeline import Pipeline
from termino.schema import Schema
from termino.tagging.crf import PART
from termino.training.relations import add_relations, check_options
from termino.training.settings import Settings
from termino.training.tagger import TaggerData

Options = Mapping[str, Any]  # arguments of `Pipeline`, such as the lexicon


def tagger_data(documents: Sequence[Document], rules: Pipeline, settings: Settings) -> TaggerData:
    if not (types := sorted(entity_types(documents))):
        raise TerminoError("the corpus has no annotated entities to learn from")
    return TaggerData(rules.matched(documents), types, rules.lexicon, settings)


def train(documents: Sequence[Document], schema: Schema, settings: Settings | None = None, **options: Any) -> Model:
    """Learn the entity types and relations that the documents have. The same input gives the same model."""
    settings = settings or Settings()

    def tagger(training: Sequence[Document]) -> Model:
        return train_tagger(training, schema, settings, **options)

    check_options(settings.relations, schema.relations)
    model = tagger(documents)
    add_relations(model, documents, settings, tagger, **options)
    return model


def train_tagger(
    documents: Sequence[Document], schema: Schema, settings: Settings | None = None, **options: Any
) -> Model:
    settings = settings or Settings()
    rules = Pipeline(mode="rules", **options)
    data = tagger_data(documents, rules, settings)
    model = Model(schema, LexiconRecord.of(rules.lexicon, rules.lexicon.is_builtin))
    model.parts[PART] = data.part(data.fit())
    model.settings[PART] = asdict(settings) | {"scheme": data.scheme, "documents": len(documents)}
    return model


def score(
    model: Model | None, gold: Sequence[Document], corpus: Sequence[Document] | None = None, **options: Any
) -> Evaluation:
    """Where `gold` is one fold, give the whole as `corpus`."""
    pipeline = Pipeline(model=model, **options)
    predicted = list(pipeline.pipe(unlabelled(gold)))
    ids = (entity.concept for document in predicted for entity in document.entities)
    return evaluate(gold, predicted, None, ConceptComparer.from_lexicon(pipeline.lexicon.path, ids), corpus)
