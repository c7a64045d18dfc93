"""Pairing gold and predicted entities, each at most once."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from termino.document import Entity

SameConcept = Callable[[str | None, str | None], bool]


def overlaps(one: Entity, other: Entity) -> bool:
    return one.start < other.end and other.start < one.end


def align(
    gold: Sequence[Entity], predicted: Sequence[Entity], overlap: bool = False, concepts: SameConcept | None = None
) -> list[tuple[Entity, Entity]]:
    """Pairs of one type: those with the same start and end first, then, if asked, those that overlap."""

    def agree(wanted: Entity, given: Entity) -> bool:
        return wanted.type == given.type and (concepts is None or concepts(wanted.concept, given.concept))

    by_span: defaultdict[tuple[int, int], list[Entity]] = defaultdict(list)
    for given in predicted:
        by_span[given.start, given.end].append(given)
    pairs, missed = [], []
    for wanted in gold:
        same_span = by_span[wanted.start, wanted.end]
        place = next((place for place, given in enumerate(same_span) if agree(wanted, given)), None)
        if place is None:
            missed.append(wanted)
        else:
            pairs.append((wanted, same_span.pop(place)))
    if overlap:
        pairs += _overlapping(missed, [given for spare in by_span.values() for given in spare], agree)
    return pairs


def _overlapping(
    gold: list[Entity], predicted: list[Entity], agree: Callable[[Entity, Entity], bool]
) -> list[tuple[Entity, Entity]]:
    """Whichever entity ends first takes the partner that ends first, which leaves the most for the rest."""
    pairs = []
    waiting = sorted(
        [(entity, True) for entity in gold] + [(entity, False) for entity in predicted],
        key=lambda item: item[0].start,
        reverse=True,
    )
    begun: list[tuple[Entity, bool]] = []
    while waiting or begun:
        if waiting and (not begun or waiting[-1][0].start < begun[0][0].end):
            begun.append(waiting.pop())
            begun.sort(key=lambda item: item[0].end)
            continue
        first, is_gold = begun.pop(0)
        for place, (other, other_is_gold) in enumerate(begun):
            pair = (first, other) if is_gold else (other, first)
            if is_gold != other_is_gold and agree(*pair):
                pairs.append(pair)
                del begun[place]
                break
    return pairs
