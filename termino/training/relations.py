"""Learning relations from annotated documents."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from relext.examples import Examples, Lesson, collect
from relext.features import FeatureSets
from relext.links import Kind, Signature
from relext.model import PART, RelationModel
from relext.options import RelationOptions
from relext.svm import fit_model
from termino.columns import Column, covered
from termino.corpora.corpus import signatures
from termino.document import Document
from termino.errors import TerminoError
from termino.evaluation.folds import split_folds
from termino.evaluation.scope import unlabelled
from termino.model import LexiconRecord, Model, Part
from termino.pipeline.lexicon import Lexicon
from termino.pipeline.pipeline import Pipeline
from termino.schema import Schema
from termino.training.privacy import count_documents, find_public_spans, find_rare_words, number_distinct_texts
from termino.training.settings import Settings

_CROSS_FIT_FOLDS = 3


def given_pipeline(schema: Schema, lexicon: Lexicon, **options: Any) -> Pipeline:
    """One that keeps a corpus's own entities, whatever its schema. `options` are those of `Pipeline`."""
    untrained = Model(schema, LexiconRecord.of(lexicon, lexicon.is_builtin))
    return Pipeline(lexicon, untrained, given_entities=True, **options)


def lessons_of(
    documents: Sequence[Document], pipeline: Pipeline, kinds: Collection[Kind] | None = None
) -> list[Lesson]:
    """The documents' texts through a pipeline, which either keeps their entities or recognises its own.

    `kinds` are the relations that their corpus labels: by default, those that they have.
    """
    kinds = signatures(documents) if kinds is None else kinds
    lessons, done = [], 0
    for scene in pipeline.scenes(unlabelled(documents, pipeline.given_entities)):
        size = len(scene.batch.documents)
        lessons.append(Lesson(scene, documents[done : done + size], kinds))
        done += size
    return lessons


def train_relations(lessons: Sequence[Lesson], options: RelationOptions, min_documents: int) -> RelationModel | None:
    """None if there is no relation to learn.

    `min_documents` is that of `termino.training.privacy`.
    """
    signature = Signature(kind for lesson in lessons for kind in lesson.kinds)
    if not signature.relations:
        return None
    check_options(options, signature.relations)
    return fit_model(_collect_storable(lessons, signature, options, min_documents), signature, options)


def _collect_storable(
    lessons: Sequence[Lesson], signature: Signature, options: RelationOptions, min_documents: int
) -> Examples:
    """Return the examples without the features that quote a string from fewer than `min_documents` documents."""
    if min_documents <= 1:
        return collect(lessons, signature, options)
    text_ids = number_distinct_texts(document for lesson in lessons for document in lesson.gold)
    batches = [lesson.scene.batch for lesson in lessons]
    is_public = [
        covered(*find_public_spans(batch, lesson.gold), len(batch.tokens))
        for batch, lesson in zip(batches, lessons, strict=True)
    ]

    def collect_hiding(token_masks: Iterable[Column]) -> Examples:
        pairs = zip(lessons, token_masks, strict=True)
        masked_lessons = (lesson._replace(scene=lesson.scene.hide_tokens(mask)) for lesson, mask in pairs)
        return collect(masked_lessons, signature, options)

    is_rare = find_rare_words(batches, text_ids, min_documents)
    examples = collect_hiding(rare & ~public for rare, public in zip(is_rare, is_public, strict=True))
    # Common words can form a rare string, such as a first name with a surname. A feature's key does not show what it
    # quotes, so a rare key is stored only if it also arises with every token hidden but the public ones.
    public_keys = collect_hiding(~public for public in is_public).keys
    cells = examples.matrix.tocoo()
    is_frequent = count_documents(cells.col, text_ids[examples.doc[cells.row]], len(examples.keys)) >= min_documents
    columns = np.flatnonzero(is_frequent | np.isin(examples.keys, public_keys))
    return replace(examples, keys=examples.keys[columns], matrix=examples.matrix[:, columns])


def add_relations(
    model: Model,
    documents: Sequence[Document],
    settings: Settings,
    train_tagger: Callable[[Sequence[Document]], Model],
    lexicon: Lexicon | Path | None = None,
    **options: Any,
) -> None:
    """Gives the model a relation part, if the documents have relations.

    With cross-fitting it also learns from the entities that taggers recognise in documents they have not seen.
    """
    if not (kinds := signatures(documents)):
        return
    lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)
    lessons, chosen = lessons_of(documents, given_pipeline(model.schema, lexicon, **options)), settings.relations
    if chosen.cross_fit:
        for seen, unseen in split_folds(documents, _CROSS_FIT_FOLDS):
            lessons += lessons_of(unseen, Pipeline(lexicon, train_tagger(seen), **options), kinds)
    if learnt := train_relations(lessons, chosen, settings.min_documents):
        model.parts[PART] = Part(*learnt.to_part())


def check_options(options: RelationOptions, relations: Iterable[str]) -> None:
    FeatureSets(options.features).check_installed()
    if unknown := options.taus.keys() - set(relations):
        raise TerminoError(f"a tau is given for {min(unknown)}, which the corpus does not have")
