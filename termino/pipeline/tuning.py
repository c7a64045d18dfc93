"""Learning an additions file from a labelled corpus: the terms that a lexicon misses, and those that mislead it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from termino.corpora.concept_ids import split_ids
from termino.document import Document, Entity
from termino.errors import TerminoError
from termino.evaluation import ConceptComparer, Scope, unlabelled
from termino.lexicon.additions import AddedTerm, Additions
from termino.lexicon.concepts import resolve
from termino.pipeline.lexicon import Lexicon
from termino.pipeline.pipeline import Pipeline
from termino.progress import progress
from termino.proofreading.person_names import NameDetector, list_term_spans
from termino.schema import SIGNAL_ROLES
from termino.text.acronyms import is_acronym
from termino.text.characters import fold
from termino.text.inflection import base_form

_LONGEST_TERM = 8  # words
_SHARE_OF_LABEL = 0.2  # a lexicon type stands for a corpus label if it finds this much of it


class Thresholds(NamedTuple):
    add_precision: float = 0.8  # an added term is right at least this often
    add_count: int = 2  # in at least this many documents
    acronym_count: int = 2  # an acronym never in fewer, since it may mean something else in the next
    block_precision: float = 0.6  # a blocked term is right less often than this
    block_count: int = 1  # and wrong in at least this many documents


@dataclass
class Tuning:
    additions: Additions  # those that were given, and the new ones
    comments: dict[str, str]  # the evidence for each new term
    types: dict[str, str]  # each corpus label that was used, with the lexicon's type for it
    added: int = 0
    blocked: int = 0
    omitted_name_count: int = 0  # entries that were left out because they are written like a person's name


@dataclass
class _Tally:
    """How the matches of one wording fared."""

    texts: Counter[str] = field(default_factory=Counter)
    right: int = 0
    right_in: set[str] = field(default_factory=set)  # documents
    astray_in: set[str] = field(default_factory=set)  # documents in which it touched nothing labelled

    @property
    def precision(self) -> float:
        return self.right / max(1, self.texts.total())

    def __str__(self) -> str:
        return f"right {self.right} of {self.texts.total()}"


def tune(
    gold: Sequence[Document],
    thresholds: Thresholds | None = None,
    types: Collection[str] = (),
    *,
    keep_names: bool = False,
    **settings: Any,
) -> Tuning:
    """`types` chooses among the corpus's labels, and `settings` are those of the `Pipeline` to be tuned.

    Phrases that are written like a person's name are left out, unless `keep_names` is true.
    """
    limits, pipeline = thresholds or Thresholds(), Pipeline(**settings)
    lexicon, given = pipeline.lexicon, pipeline.lexicon.additions
    predicted = _annotate(pipeline, gold)
    type_of = _lexicon_types(gold, predicted, lexicon, types)
    names = NameDetector() if keep_names else _detect_names(gold, predicted, lexicon, type_of)
    scope = Scope(set(type_of.values()), type_of)
    gold = [replace(each, entities=[e for e in each.entities if e.type in type_of], relations=[]) for each in gold]
    wanted, predicted, _ = scope.apply(gold, predicted)

    # Each candidate is tried on the corpus, which shows where else it would fire.
    own = {_key(text) for text in (*given.blocked, *given.abbreviations, *(term.text for term in given.terms))}
    candidates = {key: term for key, term in _missed_terms(wanted, predicted, lexicon) if key not in own}
    trial = replace(given, terms=[*given.terms, *candidates.values()])
    settings.update(lexicon=lexicon, additions=trial)
    predicted = _annotate(Pipeline(**settings), gold)
    tallies = _tallies(*scope.apply(gold, predicted)[:2])

    tuning = Tuning(replace(given, terms=given.terms[:], blocked=given.blocked[:]), {}, type_of)
    for key, tally in sorted(tallies.items(), key=lambda pair: (-pair[1].texts.total(), pair[0])):
        if key in own:
            continue
        term = candidates.get(key)
        if term and _should_add(term, tally, limits):
            text, new_term = term.text, term
        elif _should_block(text := _commonest(tally.texts), tally, limits, lexicon, is_candidate=term is not None):
            new_term = None
        else:
            continue
        if names.contains_name(text):
            tuning.omitted_name_count += 1
            continue
        tuning.comments[text] = str(tally)
        if new_term:
            tuning.additions.terms.append(new_term)
            tuning.added += 1
        else:
            tuning.additions.blocked.append(text)
            tuning.blocked += 1
    return tuning


def _should_add(term: AddedTerm, tally: _Tally, limits: Thresholds) -> bool:
    min_count = max(limits.add_count, limits.acronym_count * is_acronym(term.text))
    return tally.precision >= limits.add_precision and len(tally.right_in) >= min_count


def _should_block(text: str, tally: _Tally, limits: Thresholds, lexicon: Lexicon, is_candidate: bool) -> bool:
    misleads = tally.precision < limits.block_precision and len(tally.astray_in) >= limits.block_count
    # An acronym that the lexicon lacks was found through its definition, which holds for that note alone.
    return misleads and bool(lexicon.lookup(text) or not (is_candidate or is_acronym(text)))


def _detect_names(
    gold: Sequence[Document], predicted: Sequence[Document], lexicon: Lexicon, type_by_label: Mapping[str, str]
) -> NameDetector:
    """A single word that the corpus links to a concept, or labels as a drug, counts as a term."""
    names, drug_types = NameDetector(), lexicon.schema.types_with("drug")
    for gold_document, document in zip(gold, predicted, strict=True):
        labelled_spans = [
            (entity.start, entity.end)
            for entity in gold_document.entities
            if (entity.concept or type_by_label.get(entity.type) in drug_types) and len(entity.text.split()) == 1
        ]
        names.add_text(document.text, [*list_term_spans(document.entities), *labelled_spans])
    return names


def _annotate(pipeline: Pipeline, gold: Sequence[Document]) -> list[Document]:
    return list(progress(pipeline.pipe(unlabelled(gold)), "Annotating", "notes", len(gold)))


@cache
def _key(text: str) -> str:
    """Equal for the wordings that one term matches."""
    if is_acronym(singular := text.removesuffix("s")) and len(singular) > 1:
        return singular
    words = re.findall(r"[^\W\d]+|\d+|[^\w\s-]", re.sub(r"'s\b", "", fold(text)))
    return " ".join(map(base_form, words))


def _commonest(texts: Counter[str]) -> str:
    return " ".join(min(texts, key=lambda text: (-texts[text], not text.islower(), text)).split())


def _pairs(gold: Sequence[Document], predicted: Sequence[Document]) -> Iterator[tuple[Entity, Entity | None]]:
    """Each labelled mention, with the prediction that has its span."""
    for wanted, found in zip(gold, predicted, strict=True):
        by_span = {(entity.start, entity.end): entity for entity in found.entities}
        yield from ((entity, by_span.get((entity.start, entity.end))) for entity in wanted.entities)


def _lexicon_types(
    gold: Sequence[Document], predicted: Sequence[Document], lexicon: Lexicon, chosen: Collection[str]
) -> dict[str, str]:
    """A label keeps its name if the schema has it. Any other takes the type that its mentions are found as."""
    found_as: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for entity, found in _pairs(gold, predicted):
        found_as[entity.type][found.type if found else None] += 1
    if unknown := set(chosen) - found_as.keys():
        raise TerminoError(f"the corpus has no label {min(unknown)}; the choices are {', '.join(sorted(found_as))}")
    type_of = {}
    for label in sorted(chosen or found_as):
        counts = found_as[label]
        best = max(filter(None, counts), key=counts.__getitem__, default="")
        if label in lexicon.schema.entities or label in counts:
            type_of[label] = label
        elif best and (chosen or counts[best] >= _SHARE_OF_LABEL * counts.total()):
            type_of[label] = best
    signals = lexicon.schema.types_with(*SIGNAL_ROLES)
    if not (type_of := {label: name for label, name in type_of.items() if name not in signals}):
        labels = ", ".join(sorted(chosen or found_as)) or "it has none"
        raise TerminoError(f"the lexicon finds too little of the corpus's labels ({labels}); rename them with --schema")
    return type_of


def _missed_terms(
    gold: Sequence[Document], predicted: Sequence[Document], lexicon: Lexicon
) -> Iterator[tuple[str, AddedTerm]]:
    """Wordings whose usual meaning in the corpus was missed, or found with another type or concept."""
    concepts = (entity.concept for document in predicted for entity in document.entities)
    same_concept = ConceptComparer.from_lexicon(lexicon.path, concepts)
    mentions = defaultdict(list)
    for entity, found in _pairs(gold, predicted):
        if not entity.fragments and len(split_ids(entity.concept)) <= 1 and any(map(str.isalpha, entity.text)):
            mentions[_key(entity.text)].append((entity, found))
    for key, pairs in mentions.items():
        (concept, entity_type), _ = Counter((entity.concept, entity.type) for entity, _ in pairs).most_common(1)[0]
        usual = [found for entity, found in pairs if (entity.concept, entity.type) == (concept, entity_type)]
        right = [f for f in usual if f and f.type == entity_type and (not concept or same_concept(concept, f.concept))]
        is_found = len(right) == len(usual) or any(found.method == "exact" for found in right)
        text = _commonest(Counter(entity.text for entity, _ in pairs))
        if not is_found and len(text.split()) <= _LONGEST_TERM:
            linked = next((found.concept for found in usual if found and found.concept), None)
            concept = _lexicon_id(lexicon, concept) if concept else linked or _local_id(key)
            query = "SELECT 1 FROM concepts WHERE id = ? AND type = ?"
            is_known = lexicon.database.value(query, [concept, entity_type])
            yield key, AddedTerm(text, concept, None if is_known else entity_type)


def _lexicon_id(lexicon: Lexicon, concept: str) -> str:
    try:
        return resolve(lexicon, concept)[0]
    except TerminoError:
        return concept


def _local_id(key: str) -> str:
    return "LOCAL:" + "-".join(re.findall(r"\w+", key))


def _tallies(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, _Tally]:
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for wanted, found in zip(gold, predicted, strict=True):
        spans = {(entity.start, entity.end, entity.type) for entity in wanted.entities}
        labelled = {place for start, end, _ in spans for place in range(start, end)}
        for entity in found.entities:
            if not entity.term:  # a pattern's or the tagger's, which no line of the file would change
                continue
            tally = tallies[_key(entity.text)]
            tally.texts[entity.text] += 1
            if (entity.start, entity.end, entity.type) in spans:
                tally.right += 1
                tally.right_in.add(wanted.id)
            elif labelled.isdisjoint(range(entity.start, entity.end)):
                tally.astray_in.add(wanted.id)
    return tallies
