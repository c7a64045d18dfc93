"""The model-written lists of the built-in lexicon: reading them, and applying them to its concepts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.wording import term_key
from termino.errors import InputError
from termino.files import read_text
from termino.resources import data_rows
from termino.version import VERSION

LISTS = Source("termino", VERSION)


class Kind(NamedTuple):
    tree: str  # given to a new concept
    branches: tuple[str, ...]

    def covers(self, record: ConceptRecord) -> bool:
        return any(tree.startswith(self.branches) for tree in record.semantic_types)


class Addition(NamedTuple):
    anchor: str
    kind: Kind
    synonyms: list[str]
    parent: str


def read_list(path: Path) -> Iterator[Addition]:
    kinds = {
        name: Kind(f"MESH:{tree}", tuple(f"MESH:{branch}" for branch in branches.split("|")))
        for name, tree, branches in data_rows("open/kinds.tsv")
    }
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip("# \t") and not line.startswith("# "):
            anchor, kind, synonyms, parent, *extra = (cell.strip() for cell in f"{line}\t\t\t".split("\t"))
            if not anchor or kind not in kinds or any(extra):
                cause = f"expected a term, a kind ({', '.join(kinds)}), synonyms and a parent, with tabs between"
                raise InputError(path, cause, number)
            yield Addition(anchor, kinds[kind], [text.strip() for text in synonyms.split("|") if text.strip()], parent)


class Concepts:
    """The records, with an index from each string to those that have it."""

    def __init__(self, records: Iterable[ConceptRecord]) -> None:
        self.by_id = {record.id: record for record in records}
        self._owners: dict[str, list[ConceptRecord]] = defaultdict(list)
        self._listed: set[str] = set()
        for record in self.by_id.values():
            for term in record.terms:
                self._owners[term_key(term.text)].append(record)

    def extend(self, additions: list[Addition]) -> None:
        made: dict[str, ConceptRecord] = {}
        # Anchors are looked up before any string moves, so that one row cannot redirect another.
        in_table = [self._concept_of(addition) for addition in additions]
        targets = []
        for addition, found in zip(additions, in_table, strict=True):
            record = found or self._find(addition.anchor, addition.kind) or _new_concept(addition, made)
            self.by_id[record.id] = record
            is_heading = found is not None and ", " in addition.anchor
            for text in addition.synonyms if is_heading else [addition.anchor, *addition.synonyms]:
                self._give(record, text, addition.kind)
            targets.append(record)
        self.by_id = made | self.by_id
        for addition, record in zip(additions, targets, strict=True):
            if parent := self._find(addition.parent, addition.kind):
                self._link(record, parent)

    def remove(self, strings: Iterable[str]) -> None:
        for key in map(term_key, strings):
            for record in self._owners.pop(key, []):
                _drop_term(record, key)

    def hold_back(self, words: Iterable[str]) -> None:
        for key in map(term_key, words):
            for record in self._owners.get(key, []):
                record.terms = [t._replace(held_back=True) if term_key(t.text) == key else t for t in record.terms]

    def _find(self, text: str, kind: Kind) -> ConceptRecord | None:
        """The concept of a string, or of a MeSH heading such as "Anesthetics, Local"."""
        parts = text.split(", ")
        wordings = [text, " ".join(reversed(parts)), " ".join(parts)] if len(parts) > 1 else [text]
        owners = (record for wording in wordings for record in self._owners.get(term_key(wording), []))
        return next(filter(kind.covers, owners), None)

    def _concept_of(self, addition: Addition) -> ConceptRecord | None:
        """The anchor's concept or, so as not to lose its codes, the one that a synonym names."""
        named = (
            record
            for text in addition.synonyms
            if (record := self._find(text, addition.kind)) and term_key(record.name) == term_key(text)
        )
        return self._find(addition.anchor, addition.kind) or next(named, None)

    def _give(self, record: ConceptRecord, text: str, kind: Kind) -> None:
        """The first row to list a string takes it from the table's concepts. Later rows share it."""
        key = term_key(text)
        owners = self._owners[key]
        if key not in self._listed:
            self._listed.add(key)
            for other in [other for other in owners if other is not record]:
                # The tests called "bloods" leave "blood" to the tissue.
                if kind.covers(other) or any(term.text.lower() == text.lower() for term in other.terms):
                    _drop_term(other, key)
                    owners.remove(other)
                    # What lost its name is the same idea or a narrower one: its kinds are this concept's too.
                    if kind.covers(other) and term_key(other.name) == key and not other.id.startswith("MESH:D"):
                        self._link(other, record)
        if record not in owners:
            owners.append(record)
            record.terms.append(Term(text, LISTS))

    def _link(self, child: ConceptRecord, parent: ConceptRecord) -> None:
        """Adds a parent, unless that would close a loop."""
        above = {parent.id}
        while above and child.id not in above:
            above = {grandparent for id_ in above for grandparent in self.by_id[id_].parents}
        if not above and parent.id not in child.parents:
            child.parents.append(parent.id)


def _new_concept(addition: Addition, made: dict[str, ConceptRecord]) -> ConceptRecord:
    id_ = "TERMINO:" + "-".join(re.findall(r"\w+", addition.anchor.lower()))
    while id_ in made:
        id_ += "_"
    made[id_] = ConceptRecord(id_, addition.anchor, LISTS, semantic_types=[addition.kind.tree])
    return made[id_]


def _drop_term(record: ConceptRecord, key: str) -> None:
    record.terms = [term for term in record.terms if term_key(term.text) != key]
