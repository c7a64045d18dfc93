"""How each entity and relation of a document fares against the gold standard."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from termino.document import Document, Entity
from termino.evaluation.alignment import SameConcept, align, overlaps
from termino.evaluation.scoring import Triple

CORRECT = "correct"


class Verdict(NamedTuple):
    kind: str  # correct, missed, spurious, wrong span, wrong type or wrong id
    gold: Entity | None
    predicted: Entity | None


def entity_verdicts(gold: Document, predicted: Document, concepts: SameConcept | None) -> Iterator[Verdict]:
    """Each entity of either side is in exactly one."""
    pairs = align(gold.entities, predicted.entities, overlap=True)
    for wanted, given in pairs:
        if (wanted.start, wanted.end) != (given.start, given.end):
            yield Verdict("wrong span", wanted, given)
        else:
            same_concept = not concepts or concepts(wanted.concept, given.concept)
            yield Verdict(CORRECT if same_concept else "wrong id", wanted, given)
    found, used = {wanted.id for wanted, _ in pairs}, {given.id for _, given in pairs}
    spare = [given for given in predicted.entities if given.id not in used]
    for wanted in (wanted for wanted in gold.entities if wanted.id not in found):
        if rival := next((given for given in spare if overlaps(wanted, given)), None):
            spare.remove(rival)
        yield Verdict("wrong type" if rival else "missed", wanted, rival)
    for given in spare:
        yield Verdict("spurious", None, given)


def relation_verdicts(gold: Document, predicted: Document) -> tuple[dict[Triple, str], dict[Triple, str]]:
    """Whether each gold relation is correct or missed, and each predicted one correct or spurious."""
    pairs = [(wanted.id, given.id) for wanted, given in align(gold.entities, predicted.entities)]
    as_predicted, as_gold = dict(pairs), {given: wanted for wanted, given in pairs}
    expected, found = (
        dict.fromkeys((each.type, each.arg1, each.arg2) for each in side.relations) for side in (gold, predicted)
    )

    def judged(own: Iterable[Triple], other: Container[object], ids: dict[str, str], mistake: str) -> dict[Triple, str]:
        return {
            (name, one, two): CORRECT if (name, ids.get(one), ids.get(two)) in other else mistake
            for name, one, two in own
        }

    return judged(expected, found, as_predicted, "missed"), judged(found, expected, as_gold, "spurious")
