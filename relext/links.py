"""Relations as numbered columns, and the argument types that each relation takes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product, repeat
from typing import NamedTuple

import numpy as np

from termino.batch import Batch, Relations, Types
from termino.columns import NO_ROWS, Column, objects
from termino.schema import Schema

Kind = tuple[str, str, str]  # a relation's name and the types of its arguments
ONE_OWNER = ("site", "result")  # the roles of second arguments that seldom have two partners


class Links(NamedTuple):
    relation: Column = NO_ROWS  # places in a `Signature`
    arg1: Column = NO_ROWS  # rows of the batch's mentions
    arg2: Column = NO_ROWS
    score: Column = np.zeros(0)

    @classmethod
    def join(cls, parts: Iterable[Links]) -> Links:
        return cls(*map(np.concatenate, zip(cls(), *parts, strict=True)))

    def take(self, rows: Column) -> Links:
        return Links(*[column[rows] for column in self])


class Signature:
    """Which relations may join which types. It numbers types itself, so that a model does not depend on a batch's."""

    def __init__(self, kinds: Iterable[Sequence[str]]) -> None:
        self.kinds: list[Kind] = sorted({(relation, first, second) for relation, first, second in kinds})
        self.relations = sorted({kind[0] for kind in self.kinds})
        self.types = sorted({name for kind in self.kinds for name in kind[1:]})
        self._numbers = {name: number for number, name in enumerate(self.types)}
        self._relation_numbers = {name: number for number, name in enumerate(self.relations)}
        self._names = objects(self.relations)
        self.allowed = self.table(self.kinds)
        self.pairable: Column = np.max(self.allowed, axis=2, initial=False)  # by first and second type
        self.takes_part = np.max(self.pairable | self.pairable.T, axis=0)
        # The one relation that takes two types, or -1 if there are none or several.
        self.only_relation = np.where(self.allowed.sum(axis=2) == 1, self.allowed @ np.arange(len(self.relations)), -1)
        self._fits = np.pad(self.allowed, ((0, 0), (0, 0), (0, 1)))  # relation -1 fits nothing
        self._renumbering = lru_cache(4)(self._own_numbers)

    @classmethod
    def of(cls, schema: Schema) -> Signature:
        return cls(kind for each in schema.relations.values() for kind in product([each.name], each.arg1, each.arg2))

    def table(self, kinds: Iterable[Kind]) -> Column:
        """By first type, second type and relation, whether it is among these kinds and the signature's."""
        size = len(self.types) + 1  # the last is for any other type
        table = np.zeros((size, size, len(self.relations)), bool)
        for relation, first, second in set(kinds).intersection(self.kinds):
            table[self._numbers[first], self._numbers[second], self._relation_numbers[relation]] = True
        return table

    def numbered(self, relations: Relations) -> Links:
        """Relations of other names get -1."""
        numbers = map(self._relation_numbers.get, relations.type.tolist(), repeat(-1))
        return Links(np.fromiter(numbers, np.intp, len(relations.type)), *relations[1:])

    def named(self, links: Links) -> Relations:
        return Relations(self._names[links.relation], *links[1:])

    def mention_types(self, batch: Batch) -> Column:
        return self._renumbering(batch.types, len(batch.types.names))[batch.mentions.type]

    def fits(self, batch: Batch, links: Links) -> Column:
        types = self.mention_types(batch)
        return np.asarray(self._fits[types[links.arg1], types[links.arg2], links.relation])

    def _own_numbers(self, types: Types, count: int) -> Column:
        return np.array([self._numbers.get(name, len(self.types)) for name in types.names[:count]], np.intp)
