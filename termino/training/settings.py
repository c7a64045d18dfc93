"""The choices that a training run makes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from relext.options import RelationOptions
from termino.errors import TerminoError
from termino.tagging.features import GROUPS
from termino.tagging.spans import SCHEMES

SWITCHES = GROUPS | {
    "consistency": "one label for a string, and for a short form and its long form, through a note",
    "network": "a small neural network over the same features, whose scores are averaged with the CRF's",
    "vectors": "pretrained word vectors, for the network",
}
DECODINGS = ("spans", "path")  # by each span's own probability, or the spans of the best labelling


@dataclass(frozen=True)
class Settings:
    groups: tuple[str, ...] = tuple(SWITCHES)
    scheme: str | None = None  # None chooses by the number of types
    l1: float = 0.03
    l2: float = 1.5
    iterations: int = 60
    recall_bias: float = 0  # taken from the score of the label for no entity
    decoding: str = "spans"
    least_confidence: float = 0.35  # a span that is right this often raises F1 more than it lowers it
    min_documents: int = 3  # a string must occur in this many to be stored, unless it is a term or has a concept
    relations: RelationOptions = field(default_factory=RelationOptions)

    def __post_init__(self) -> None:
        _check(self.groups, SWITCHES, "feature group")
        _check(filter(None, [self.scheme]), SCHEMES, "label scheme")
        _check([self.decoding], DECODINGS, "decoding")

    def without(self, *groups: str) -> Settings:
        _check(groups, SWITCHES, "feature group")
        return replace(self, groups=tuple(group for group in self.groups if group not in groups))


def _check(names: Iterable[str], known: Iterable[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise TerminoError(f"no {what} {name!r}; the choices are {', '.join(known)}")
