"""What a corpus can judge: the types and relations that it labels, and nested mentions only if it has them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from termino.corpora.corpus import Signature, entity_types, signatures
from termino.document import Document, Entity
from termino.errors import TerminoError
from termino.schema import SIGNAL_ROLES, Schema

ANY_TYPE = "any"
_NESTING_SHARE = 0.03  # below this, a corpus's inner mentions are slips or exceptions, not its convention


def unlabelled(documents: Iterable[Document], given_entities: bool = False) -> list[Document]:
    """Input for a pipeline that must not see the answers: the text, and at most the entities' spans and types."""

    def bare(each: Entity) -> Entity:
        return Entity(each.id, each.start, each.end, each.text, each.type, parent=each.parent, fragments=each.fragments)

    return [
        Document(document.id, document.text, list(map(bare, document.entities)) if given_entities else [])
        for document in documents
    ]


def nests(documents: Iterable[Document]) -> bool:
    inner = [entity.parent is not None for document in documents for entity in document.entities]
    return sum(inner) > _NESTING_SHARE * len(inner)


@dataclass(frozen=True)
class Scope:
    types: Collection[str] = ()  # after renaming; none means all that the corpus labels
    rename: Mapping[str, str] = field(default_factory=dict)  # applied to both sides
    ignore_types: bool = False
    nested: bool | None = None  # whether nested predictions count; None leaves it to the corpus

    def apply(
        self, gold: Sequence[Document], predicted: Sequence[Document], corpus: Sequence[Document] | None = None
    ) -> tuple[list[Document], list[Document], list[str]]:
        """Both sides as they are to be scored, and remarks on what was left out.

        Where `gold` is one fold, `corpus` is the whole, which decides what is labelled.
        """
        corpus = gold if corpus is None else corpus
        labelled, found = ({self._name(name) for name in entity_types(side)} for side in (corpus, predicted))
        gold_types, predicted_types = self._scored_types(labelled, found)
        nested = nests(corpus) if self.nested is None else self.nested
        judged = signatures(self._narrow(document, gold_types, True) for document in corpus)
        narrowed = [self._narrow(document, predicted_types, nested) for document in predicted]
        counts = Counter(self._name(entity.type) for document in predicted for entity in document.entities)
        inner = sum(counts[name] for name in predicted_types) - sum(len(document.entities) for document in narrowed)
        unjudged = sum(_keep_relations(document, judged) for document in narrowed)

        remarks = []
        if found and found.isdisjoint(predicted_types):
            remarks.append(
                f"No predicted type ({_listed(found)}) is among those scored ({_listed(gold_types)}): "
                "give --rename OLD=NEW, --ignore-types or --schema."
            )
        elif others := [f"{name} {count:,}" for name, count in counts.most_common() if name not in predicted_types]:
            remarks.append(f"Predictions of other types are not scored: {', '.join(others)}.")
        if unknown := self.rename.keys() - entity_types(corpus) - entity_types(predicted):
            remarks.append(f"Neither side has a type {_listed(unknown)} to rename.")
        if self.ignore_types:
            remarks.append(f"These count as one type: {_listed(gold_types | (predicted_types & found))}.")
        if inner:
            remarks.append(f"Nested predictions are not scored ({inner:,}); --nested counts them.")
        if unjudged and judged:
            remarks.append(f"Relations of kinds that the corpus does not label are not scored ({unjudged:,}).")
        if judged and not any(document.relations for document in narrowed):
            remarks.append(
                "No predicted relation is of a kind that the corpus labels: "
                "give a --schema that maps its labels, or a --model that was trained on them."
            )
        return [self._narrow(document, gold_types, True) for document in gold], narrowed, remarks

    def _name(self, label: str) -> str:
        return self.rename.get(label, label)

    def _scored_types(self, labelled: set[str], found: set[str]) -> tuple[set[str], set[str]]:
        chosen = set(self.types)
        known = labelled | found if self.ignore_types else labelled
        if not labelled:
            raise TerminoError("the corpus has no annotated entities to score against")
        if unknown := chosen - known:
            raise TerminoError(f"there is no type {_listed(unknown)} to score; the choices are {_listed(known)}")
        if not self.ignore_types:
            return chosen or labelled, chosen or labelled
        # The two sides have different names, so a side that has none of the chosen ones is kept whole.
        signals = set(Schema.load().types_with(*SIGNAL_ROLES)) - labelled
        return (chosen & labelled) or labelled, (chosen & found) or found - signals

    def _narrow(self, document: Document, types: set[str], nested: bool) -> Document:
        kept = {entity.id: entity for entity in document.entities if self._name(entity.type) in types}
        if not nested:
            parents = {entity.id: entity.parent for entity in document.entities}
            kept = {id_: entity for id_, entity in kept.items() if not _is_within(id_, parents, kept)}
        entities = list(kept.values())
        if self.rename or self.ignore_types:
            entities = [
                replace(each, type=ANY_TYPE if self.ignore_types else self._name(each.type)) for each in entities
            ]
        relations = [relation for relation in document.relations if relation.arg1 in kept and relation.arg2 in kept]
        return Document(document.id, document.text, entities, relations)


def _is_within(id_: str, parents: Mapping[str, str | None], scored: Collection[str]) -> bool:
    """A mention inside one of a type that is not scored is outermost, as far as the corpus can tell."""
    parent = parents.get(id_)
    return parent is not None and (parent in scored or _is_within(parent, parents, scored))


def _keep_relations(document: Document, judged: set[Signature]) -> int:
    """Returns how many were removed."""
    types = {entity.id: entity.type for entity in document.entities}
    before = len(document.relations)
    document.relations = [
        each for each in document.relations if (each.type, types[each.arg1], types[each.arg2]) in judged
    ]
    return before - len(document.relations)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
