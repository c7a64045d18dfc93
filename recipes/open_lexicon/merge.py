"""Merging the sources, so that one clinical idea is one concept with several codes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from build_lexicon.wording import term_key
from recipes.open_lexicon.inputs import SETTINGS, Entry
from recipes.open_lexicon.wording import is_abbreviation, pattern, rewordings

REWORDED = "termino"  # the source of the wordings made here
_SHORTEST_ACRONYM = 4
_APART = frozenset(SETTINGS["merge"]["keep_apart"])
_WRONG_SENSE = frozenset(map(term_key, SETTINGS["merge"]["wrong_sense"]))


@dataclass(eq=False)
class Concept:
    id: str
    name: str
    trees: list[str]
    source: str
    terms: dict[str, tuple[str, str]] = field(default_factory=dict)  # by key: the string and its source
    codes: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)
    covers_cancer: bool = False
    benign: bool = False  # kept from under a concept that covers cancer, so that queries for cancer are right

    @property
    def is_descriptor(self) -> bool:
        return self.id.startswith("MESH:D")


def _family(trees: list[str]) -> str:
    """Only concepts of one family merge: the iris is not a plant, nor a disease."""
    letters = {"C" if tree[0] == "F" else tree[0] for tree in trees}
    return "C" if "C" in letters else min(letters)


class Merger:
    """Takes the sources in order of preference. An entry joins one earlier concept at most, so no chain can form."""

    def __init__(self) -> None:
        self._concepts: list[Concept] = []
        self._by_code: dict[str, Concept] = {}
        self._by_name: dict[tuple[str, str], Concept] = {}
        self._by_term: dict[tuple[str, str], list[Concept]] = defaultdict(list)
        self._linked: dict[str, Concept] = {}
        self._entries: list[Entry] = []

    def add(self, source: str, entries: list[Entry]) -> None:
        self._entries += [entry for entry in entries if not entry.merge_only]
        for entry in entries:
            entry.terms = [text for text in entry.terms if self._means_the_entry(text, entry, source)]
        waiting = [entry for entry in entries if entry.terms or entry.id in self._linked]
        # The surest evidence goes first. The weaker kinds may not put two entries of a source on one concept.
        self._join_by(self._same_name, source, waiting, crowd=True)
        waiting = [entry for entry in waiting if not entry.merge_only]
        self._join_by(self._cancer_heading, source, waiting, crowd=True)
        self._join_by(self._declared_same, source, waiting, crowd=False)
        self._join_by(self._name_is_synonym, source, waiting, crowd=source == "ICD-10-CM")
        self._join_by(self._synonym_is_name, source, waiting, crowd=False)
        for entry in waiting:
            if entry.terms:
                twin = None if source == "MeSH" or entry.id in _APART else next(self._same_name(entry), None)
                if twin is None:
                    twin = Concept(entry.id, entry.name, entry.trees, source)
                    self._concepts.append(twin)
                self._join(twin, source, entry)

    def _means_the_entry(self, text: str, entry: Entry, source: str) -> bool:
        """Ontologies give "pituitary gland" for its inflammation, and "tonsillitis" for recurrent tonsillitis."""
        key = term_key(text)
        if key in _WRONG_SENSE:
            return False
        if source == "MeSH" or text == entry.name:
            return True
        if _family(entry.trees) != "A" and self._is_site(text):
            return False
        return (
            bool(pattern("course").search(text))
            or not pattern("course").search(entry.name)
            or not (set(key.split()) < set(term_key(entry.name).split()))
        )

    def _is_site(self, text: str) -> bool:
        return ("A", term_key(text)) in self._by_term

    def _join_by(
        self, candidates: Callable[[Entry], Iterator[Concept]], source: str, waiting: list[Entry], crowd: bool
    ) -> None:
        left = []
        for entry in waiting:
            found = set() if entry.id in _APART else set(candidates(entry))
            found = {concept for concept in found if concept.is_descriptor} or found
            if len(found) == 1 and (crowd or source not in next(iter(found)).sources):
                self._join(found.pop(), source, entry)
            else:
                left.append(entry)
        waiting[:] = left

    def _same_name(self, entry: Entry) -> Iterator[Concept]:
        for text in entry.terms[:1]:
            key = _family(entry.trees), term_key(text)
            if key in self._by_name:
                yield self._by_name[key]

    def _cancer_heading(self, entry: Entry) -> Iterator[Concept]:
        """MeSH files "lung cancer" under Lung Neoplasms, and so do the corpora that are coded with it."""
        heading, replaced = pattern("cancer").subn(SETTINGS["merge"]["cancer_heading"], entry.name)
        if replaced:
            for concept in self._by_term.get((_family(entry.trees), term_key(heading)), []):
                if concept.is_descriptor:
                    concept.covers_cancer = True
                    yield concept

    def _declared_same(self, entry: Entry) -> Iterator[Concept]:
        """The links are older than the classes, so one must be borne out by a word in common."""
        words = {word for text in entry.terms for word in term_key(text).split()}
        for concept in filter(None, [self._linked.get(entry.id), *map(self._by_code.get, entry.same_as)]):
            borne_out = not words or any(not words.isdisjoint(key.split()) for key in concept.terms)
            if borne_out and _family(concept.trees) == _family(entry.trees):
                yield concept

    def _name_is_synonym(self, entry: Entry) -> Iterator[Concept]:
        for text in entry.terms[:1]:
            if not is_abbreviation(text):
                yield from self._by_term.get((_family(entry.trees), term_key(text)), [])

    def _synonym_is_name(self, entry: Entry) -> Iterator[Concept]:
        for text in entry.terms[1:]:
            concept = self._by_name.get((_family(entry.trees), term_key(text)))
            if concept and not is_abbreviation(text):
                yield concept

    def _join(self, concept: Concept, source: str, entry: Entry) -> None:
        family = _family(concept.trees)
        if entry.id not in concept.codes:
            concept.codes.append(entry.id)
        if entry.merge_only:
            return
        concept.sources.add(source)
        concept.benign |= entry.benign
        self._by_code[entry.id] = concept
        self._linked |= dict.fromkeys(entry.same_as, concept)
        for place, text in enumerate(entry.terms):
            key = term_key(text)
            # A descriptor's strings are all strict synonyms, so each is as good as its name.
            if not place or entry.id.startswith("MESH:D"):
                self._by_name.setdefault((family, key), concept)
            if key not in concept.terms:
                concept.terms[key] = text, source
                self._by_term[family, key].append(concept)

    def finish(self) -> list[Concept]:
        """The concepts in order of preference, with their strings settled and their parents and trees filled in."""
        self._settle_strings()
        self._reword()
        kept = {concept.id: concept for concept in self._concepts if concept.terms}
        self._link_parents(kept)
        for concept in kept.values():
            if concept.source != "MeSH":
                concept.trees = _inherited_trees(concept, kept)
        return sorted(kept.values(), key=lambda concept: (not concept.is_descriptor, concept.id.startswith("MESH:C")))

    def _settle_strings(self) -> None:
        """A synonym yields to the concept that it names. An acronym stays only if one descriptor alone has it."""
        owners = Counter(key for concept in self._concepts for key in concept.terms)
        for concept in self._concepts:
            for key, (text, source) in list(concept.terms.items()):
                if is_abbreviation(text) and text != concept.name:
                    plain = source == "MeSH" or (text.isalpha() and len(text) >= _SHORTEST_ACRONYM)
                    stays = concept.is_descriptor and plain and owners[key] == 1
                else:
                    stays = self._by_name.get((_family(concept.trees), key), concept) is concept
                if not stays:
                    del concept.terms[key]

    def _reword(self) -> None:
        taken = {key for concept in self._concepts for key in concept.terms}
        for concept in self._concepts:
            for text, source in list(concept.terms.values()):
                for wording in rewordings(text, self._is_site) if source != "HPO" else []:
                    if (key := term_key(wording)) not in taken:
                        taken.add(key)
                        concept.terms[key] = wording, REWORDED

    def _link_parents(self, kept: dict[str, Concept]) -> None:
        parents_of = {entry.id: entry.parents for entry in self._entries}

        def nearest_kept(codes: Iterable[str]) -> Iterator[Concept]:
            for code in codes:
                if code in self._by_code and self._by_code[code].id in kept:
                    yield self._by_code[code]
                elif code.startswith(("MONDO:", "HP:", "ICD10CM:")):
                    yield from nearest_kept(parents_of.get(code, []))

        for entry in self._entries:
            child = self._by_code.get(entry.id)
            # An ICD category is a shelf, not a kind, so it places only what has no other parent.
            if child is None or (entry.id.startswith("ICD10CM:") and child.id != entry.id):
                continue
            for parent in nearest_kept(entry.parents):
                misleads = child.name in SETTINGS["merge"]["not_kinds_of"].get(parent.name, [])
                if misleads or parent.id in child.parents or (child.benign and parent.covers_cancer):
                    continue
                if all(child not in level for level in _generations(parent, kept)):
                    child.parents.append(parent.id)


def _generations(concept: Concept, concepts: dict[str, Concept]) -> Iterator[set[Concept]]:
    """The concept, then its parents, then theirs."""
    level, seen = {concept}, {concept}
    while level:
        yield level
        level = {concepts[parent] for each in level for parent in each.parents} - seen
        seen |= level


def _inherited_trees(concept: Concept, concepts: dict[str, Concept]) -> list[str]:
    """The trees of the nearest descriptors above a concept, one for each branch of its own family."""
    family = _family(concept.trees)
    for level in _generations(concept, concepts):
        trees = sorted(tree for each in level if each.is_descriptor for tree in each.trees if _family([tree]) == family)
        if trees:
            return list({tree[:3]: tree for tree in trees}.values())
    return concept.trees
