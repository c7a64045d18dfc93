"""What can be chosen when relations are learnt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf

from termino.errors import TerminoError

STRATEGIES = ("one-against-all", "one-against-one")


@dataclass(frozen=True)
class RelationOptions:
    features: str = "default"  # names of feature sets, joined by "+"
    sentences: tuple[int, int] = (0, 1)  # the fewest and the most sentence boundaries between arguments
    cost: float = 0.05
    tau: float = 0.7  # the negative margin over the positive one: below 1 favours recall
    taus: Mapping[str, float] = field(default_factory=dict)  # for single relations
    strategy: str = STRATEGIES[0]
    cross_fit: bool = False  # whether to learn from recognised entities as well as from gold ones

    def __post_init__(self) -> None:
        if not 0 <= self.sentences[0] <= self.sentences[1]:
            raise TerminoError("a sentence range runs upwards from 0, as in 1-5")
        if not all(0 < number < inf for number in (self.cost, self.tau, *self.taus.values())):
            raise TerminoError("the SVM's cost and tau must be finite and above 0")
        if self.strategy not in STRATEGIES:
            raise TerminoError(f"no strategy {self.strategy!r}; the choices are {', '.join(STRATEGIES)}")

    @property
    def reach(self) -> int:
        """How many mentions ahead a partner may be. The bound keeps a long sentence's cost linear."""
        return 16 + 8 * self.sentences[1]


def sentence_range(text: str) -> tuple[int, int]:
    """Reads "2" as 0 to 2, and "1-5" as 1 to 5."""
    if not (found := re.fullmatch(r"\s*(?:(\d+)\s*(?:-|\.\.|to|:)\s*)?(\d+)\s*", text)):
        raise TerminoError(f"{text!r} is no number of sentences: give one such as 1, or a range such as 1-5")
    return int(found[1] or 0), int(found[2])
