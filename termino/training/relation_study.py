"""Cross-validating relation classifiers on a corpus, scored as Roberts et al. score them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from relext.examples import Examples, Lesson, collect
from relext.links import Signature
from relext.options import RelationOptions
from relext.pairs import candidate_pairs
from relext.svm import fit_classifiers, predict
from termino.columns import Column, offsets_of
from termino.corpora.corpus import Corpus, signatures
from termino.document import Document
from termino.errors import TerminoError
from termino.evaluation.folds import cross_validate, mean_over_folds, split_folds
from termino.evaluation.scores import Counts, Scores
from termino.evaluation.scoring import triples
from termino.model import Model
from termino.pipeline.lexicon import Lexicon
from termino.pipeline.pipeline import Pipeline
from termino.schema import Schema
from termino.training.relations import given_pipeline, lessons_of
from termino.training.run import train_tagger

Guess = Callable[[Column, Column], Column]  # from masks of the pairs to learn from and to label, to the labels


@dataclass
class Outcome:
    """One column of a results table."""

    name: str
    folds: list[Scores]  # against every gold relation
    within_window: list[Scores] | None = None  # against those whose arguments are near enough to be paired
    x: int | None = None  # its place on a curve

    def to_dict(self) -> dict[str, Any]:
        def figures(relation: str | None) -> dict[str, Any]:
            pooled = Scores.pooled(self.folds)
            found = mean_over_folds(self.folds, relation)._asdict()
            found["count"] = (pooled.by_type[relation] if relation else pooled.overall).gold
            if self.within_window:
                found["within_window"] = mean_over_folds(self.within_window, relation)._asdict()
            return found

        relations = {relation: figures(relation) for relation in Scores.pooled(self.folds).by_type}
        return {"name": self.name, "x": self.x, "relations": relations, "overall": figures(None)}


class Study:
    def __init__(self, corpus: Corpus, lexicon: Path | None = None, folds: int = 10, seed: int = 0) -> None:
        self.documents = documents = corpus.documents
        self.folds, self.seed = folds, seed
        self._schema, self._lexicon_path, self._lexicon = corpus.schema, lexicon, Lexicon(lexicon)
        self.signature = Signature(signatures(documents))
        if not self.signature.relations:
            raise TerminoError("the corpus has no relations to experiment on")
        self.lessons = lessons_of(documents, given_pipeline(corpus.schema, self._lexicon), self.signature.kinds)
        counts = [Counter(name for name, _, _ in triples(document)) for document in documents]
        self._gold = np.array([[count[name] for name in self.signature.relations] for count in counts])

    def distances(self) -> tuple[Column, Column, Column]:
        """For each gold relation: its document, its number, and the sentence boundaries between its arguments."""
        found = []
        for lesson, offset in zip(self.lessons, _offsets(self.lessons), strict=False):
            batch, links = lesson.scene.batch, lesson.links(self.signature)
            sentence = batch.sentence[batch.mentions.first].astype(np.intp)
            distance = np.abs(sentence[links.arg1] - sentence[links.arg2])
            found.append(np.stack([lesson.scene.doc[links.arg1] + offset, links.relation, distance]))
        doc, relation, distance = np.concatenate(found, axis=1)
        return doc, relation, distance

    def splits(self, size: int | None = None) -> list[tuple[Column, Column]]:
        """Masks of the documents to train and to test on. With a size, of a random part of the corpus."""
        order = np.random.default_rng(self.seed).permutation(len(self.documents))[:size]
        place = {id(document): number for number, document in enumerate(self.documents)}
        every = np.arange(len(self.documents))
        return [
            (np.isin(every, [place[id(each)] for each in learn]), np.isin(every, [place[id(each)] for each in test]))
            for learn, test in split_folds([self.documents[n] for n in order], self.folds, self.seed)
        ]

    def recognisers(self, jobs: int | None = None) -> list[Pipeline]:
        """For each fold, a pipeline whose tagger has learnt from the other folds."""
        learn = partial(_train_tagger, self._schema, self._lexicon_path)
        models = cross_validate(self.documents, learn, self.folds, seed=self.seed, jobs=jobs)
        return [Pipeline(self._lexicon, model) for model in models]

    def svm(self, name: str, options: RelationOptions, size: int | None = None) -> Outcome:
        examples = collect(self.lessons, self.signature, options)

        def guess(learn: Column, test: Column) -> Column:
            return predict(fit_classifiers(examples.take(learn), self.signature, options), examples.take(test))

        return self._cross_validate(name, examples, guess, options, size)

    def baselines(self, options: RelationOptions) -> list[Outcome]:
        """The rules, and the commonest class among the training pairs that are alike in types, order or sentence."""
        examples = collect(self.lessons, self.signature, options)
        facts, ruled = [], []
        for scene in (lesson.scene for lesson in self.lessons):
            pairs = candidate_pairs(scene.batch, scene.rows, self.signature, options)
            sentence = scene.batch.sentence[scene.batch.mentions.first]
            types = pairs.type1 * len(self.signature.allowed) + pairs.type2
            facts.append(np.stack([types, pairs.arg1 < pairs.arg2, sentence[pairs.arg1] == sentence[pairs.arg2]]))
            ruled.append(pairs.marked(self.signature.numbered(scene.ruled), len(self.signature.relations)))
        types, order, same_sentence = np.concatenate(facts, axis=1)
        by_rule = np.concatenate(ruled) & examples.judged
        guesses: dict[str, Guess] = {
            "types": _majority(types, examples.gold),
            "types+order": _majority(2 * types + order, examples.gold),
            "types+sentence": _majority(2 * types + same_sentence, examples.gold),
            "types+order+sentence": _majority(4 * types + 2 * order + same_sentence, examples.gold),
            "rules": lambda _, test: by_rule[test],
        }
        return [self._cross_validate(name, examples, guess, options) for name, guess in guesses.items()]

    def outcome(
        self, name: str, tested: Sequence[tuple[Column, Examples, Column]], options: RelationOptions
    ) -> Outcome:
        """From each fold's mask of documents, their pairs, and the labels that those were given."""
        doc, relation, distance = self.distances()
        near = (options.sentences[0] <= distance) & (distance <= options.sentences[1])
        folds, within_window = [], []
        for documents, pairs, labels in tested:
            hits = (labels & pairs.gold).sum(axis=0), labels.sum(axis=0)
            folds.append(self._scores(*hits, self._gold[documents].sum(axis=0)))
            reachable = np.bincount(relation[near & documents[doc]], minlength=labels.shape[1])
            within_window.append(self._scores(*hits, reachable))
        return Outcome(name, folds, within_window)

    def _cross_validate(
        self, name: str, examples: Examples, guess: Guess, options: RelationOptions, size: int | None = None
    ) -> Outcome:
        tested = [
            (test, examples.take(test[examples.doc]), guess(learn[examples.doc], test[examples.doc]))
            for learn, test in self.splits(size)
        ]
        return self.outcome(name, tested, options)

    def _scores(self, correct: Column, predicted: Column, gold: Column) -> Scores:
        counts = map(Counts, correct.tolist(), predicted.tolist(), gold.tolist(), strict=True)
        return Scores([dict(zip(self.signature.relations, counts, strict=True))])


def _train_tagger(schema: Schema, lexicon: Path | None, documents: list[Document], _tested: list[Document]) -> Model:
    return train_tagger(documents, schema, lexicon=lexicon)


def _offsets(lessons: Sequence[Lesson]) -> Column:
    return offsets_of(np.array([len(lesson.gold) for lesson in lessons]))


def _majority(group: Column, gold: Column) -> Guess:
    classes = np.where(gold.any(axis=1), gold.argmax(axis=1) + 1, 0)

    def guess(learn: Column, test: Column) -> Column:
        counts = np.zeros((group.max(initial=0) + 1, gold.shape[1] + 1), np.intp)
        np.add.at(counts, (group[learn], classes[learn]), 1)
        return np.asarray(counts.argmax(axis=1)[group[test], None] == np.arange(1, gold.shape[1] + 1))

    return guess
