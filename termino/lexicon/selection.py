"""The last stages of the pipeline: keeping only some branches of the hierarchy, and adding codes."""

import warnings
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from termino.batch import Batch
from termino.columns import indices
from termino.lexicon.concepts import branch_roots, code_systems, codes_of, parents_of
from termino.lexicon.store import TermStore

_REMEMBERED = 100_000


class BranchFilter:
    """Keeps the mentions of some concepts and of all below them, with the relations between those."""

    def __init__(self, lexicon: TermStore, roots: Iterable[str] | str) -> None:
        database = lexicon.database
        roots = [roots] if isinstance(roots, str) else roots
        self._roots = {id_ for root in roots for id_ in branch_roots(lexicon, root)}
        if not database.value("SELECT 1 FROM parents LIMIT 1"):
            warnings.warn(f"{lexicon.path} has no parent links, so only the given concepts are kept", stacklevel=3)
        # Walking up from the concepts met is quicker than listing a branch, which may hold a million.
        self._parents = lru_cache(_REMEMBERED)(lambda concept: parents_of(database, concept))
        self._is_under = lru_cache(_REMEMBERED)(self._reaches_root)

    def _reaches_root(self, concept: str) -> bool:
        level, seen = {concept}, set[str]()
        while level and self._roots.isdisjoint(level):
            seen |= level
            level = {parent for child in level for parent in self._parents(child)} - seen
        return bool(level)

    def __call__(self, batch: Batch) -> None:
        links, relations = batch.mentions.link.tolist(), batch.relations
        kept = np.array([bool(link and link.concept and self._is_under(link.concept)) for link in links], bool)
        batch.mentions = batch.mentions.take(indices(kept))
        relations = relations.take(indices(kept[relations.arg1] & kept[relations.arg2]))
        new_rows = np.cumsum(kept) - 1
        batch.relations = relations._replace(arg1=new_rows[relations.arg1], arg2=new_rows[relations.arg2])


class CodeAdder:
    """Gives each linked mention its concept's codes in the chosen systems."""

    def __init__(self, lexicon: TermStore, systems: Iterable[str] | str) -> None:
        database = lexicon.database
        typed = systems if isinstance(systems, str) else ",".join(systems)
        self.systems = code_systems(database, filter(str.strip, typed.split(",")))
        self._codes = lru_cache(_REMEMBERED)(lambda concept: codes_of(database, concept))

    def __call__(self, batch: Batch) -> None:
        for row, link in enumerate(batch.mentions.link.tolist()):
            if link and link.concept:
                codes = self._codes(link.concept)
                batch.mentions.set_detail(
                    row, "codes", {name: codes[name][:] for name in self.systems if name in codes}
                )
