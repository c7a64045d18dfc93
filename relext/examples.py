"""Candidate pairs with their features and gold labels, ready for learning."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from relext.features import FeatureSets, Scene
from relext.links import Kind, Links, Signature
from relext.model import contested, views
from relext.options import RelationOptions
from relext.pairs import candidate_pairs
from termino.columns import NO_ROWS, Column
from termino.document import Document

Key = tuple[object, ...]


class Lesson(NamedTuple):
    """A scene, and the gold documents that have its texts."""

    scene: Scene
    gold: Sequence[Document]
    kinds: Collection[Kind]  # what its corpus labels: silence about any other kind is no evidence
    overlap: bool = False  # whether a mention that only overlaps a gold entity stands for it

    def links(self, signature: Signature) -> Links:
        """The gold relations between the scene's mentions."""
        batch, rows_at = self.scene.batch, self._rows_by_key()
        numbers = {name: number for number, name in enumerate(signature.relations)}
        found: list[tuple[int, int, int]] = []
        for document, offset in zip(self.gold, batch.tokens.text_starts.tolist(), strict=False):
            rows_of = {}
            for entity in document.entities:
                keys = self._keys(entity.start + offset, entity.end + offset, entity.type)
                recognised = {row for key in keys for row in rows_at[key]}
                rows_of[entity.id] = rows_at[entity.start + offset, entity.id] or list(recognised)
            for relation in document.relations:
                if relation.type in numbers:
                    found += product([numbers[relation.type]], rows_of[relation.arg1], rows_of[relation.arg2])
        relation_numbers, arg1, arg2 = np.array(found, np.intp).reshape(-1, 3).T
        return Links(relation_numbers, arg1, arg2, np.ones(len(arg1)))

    def _rows_by_key(self) -> defaultdict[Key, list[int]]:
        """A given mention is known by its id, since two that differ in their fragments may share a span."""
        mentions, names = self.scene.batch.mentions.take(self.scene.rows), self.scene.batch.types.names
        columns = self.scene.rows, mentions.start, mentions.end, mentions.type, mentions.details
        rows_at: defaultdict[Key, list[int]] = defaultdict(list)
        for row, start, end, kind, details in zip(*(column.tolist() for column in columns), strict=True):
            for key in [(start, details["id"])] if self.scene.is_given[row] else self._keys(start, end, names[kind]):
                rows_at[key].append(row)
        return rows_at

    def _keys(self, start: int, end: int, type_name: str) -> list[Key]:
        """A recognised mention stands for a gold entity if they share one of these."""
        return [(place, type_name) for place in range(start, end)] if self.overlap else [(start, end, type_name)]


@dataclass
class Examples:
    """A row for each pair."""

    keys: Column  # of the matrix's columns
    matrix: Any
    doc: Column  # numbered through all the lessons
    contested: Column  # see `Classifiers.decide`
    judged: Column  # by relation: whether the types fit it, and the corpus labels that kind
    gold: Column  # by relation

    def take(self, rows: Column) -> Examples:
        return Examples(
            self.keys, *(part[rows] for part in (self.matrix, self.doc, self.contested, self.judged, self.gold))
        )


def collect(lessons: Iterable[Lesson], signature: Signature, options: RelationOptions) -> Examples:
    features, relations = FeatureSets(options.features), len(signature.relations)
    no_labels = np.zeros((0, relations), bool)
    rows, keys, docs = [np.zeros(0, np.int32)], [np.zeros(0, np.uint64)], [NO_ROWS]
    wanted, judged, gold = [NO_ROWS], [no_labels], [no_labels]
    pairs_so_far = docs_so_far = mentions_so_far = 0
    for lesson in lessons:
        labelled = signature.table(lesson.kinds)
        pairs = candidate_pairs(lesson.scene.batch, lesson.scene.rows, signature, options)
        pairs = pairs.take(labelled[pairs.type1, pairs.type2].max(axis=1))
        judged.append(labelled[pairs.type1, pairs.type2])
        gold.append(pairs.marked(lesson.links(signature), relations) & judged[-1])
        argument = contested(lesson.scene, pairs, features)
        wanted.append(np.where(argument >= 0, argument + mentions_so_far, -1))
        ruled = pairs.marked(signature.numbered(lesson.scene.ruled), relations)
        for view in views(lesson.scene, pairs, signature, ruled):
            dense, bag = features.keys(view)
            own = np.arange(pairs_so_far, pairs_so_far + len(view.doc), dtype=np.int32)
            rows += [np.tile(own, len(dense)), own[bag.pair]]
            keys += [dense.ravel(), bag.value]
            docs.append(view.doc + docs_so_far)
            pairs_so_far += len(own)
        docs_so_far += len(lesson.gold)
        mentions_so_far += len(lesson.scene.batch.mentions)
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    cells = np.concatenate(rows), columns.astype(np.int32)
    matrix = csr_matrix((np.ones(len(columns)), cells), (pairs_so_far, len(distinct)))
    return Examples(distinct, matrix, np.concatenate(docs), np.concatenate(wanted), np.vstack(judged), np.vstack(gold))
