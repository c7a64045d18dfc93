"""A trained CRF: from a batch to its spans."""

from collections.abc import Callable, Iterator

from termino.batch import Batch
from termino.columns import Arrays, Column
from termino.errors import TerminoError
from termino.model import Part
from termino.tagging.decoding import confidence, viterbi
from termino.tagging.evidence import Evidence
from termino.tagging.features import features_of
from termino.tagging.gazetteer import Gazetteer
from termino.tagging.marginals import Marginals, likely_spans
from termino.tagging.network import VALUE_SCALE, Network
from termino.tagging.scoring import Scorer
from termino.tagging.spans import Spans, from_labels, sequences
from termino.tagging.words import WordFeatures
from termino.text.phrases import Found

PART = "tagger"
FEATURES_VERSION = 1  # raise it when a feature's values change

Choice = Callable[[Batch, Spans], Column]  # which spans are wanted


def under(prefix: str, arrays: Arrays) -> dict[str, Column]:
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


class Crf:
    def __init__(self, part: Part) -> None:
        arrays, facts = part
        if facts["features_version"] != FEATURES_VERSION:
            raise TerminoError("the model was trained by a termino with other features; train it again")
        self.types: list[str] = facts["types"]
        self._scheme, self._scale = facts["scheme"], facts["scale"]
        features = features_of(facts["groups"])
        self.gazetteer = Gazetteer(under("gazetteer", arrays))
        self._words = WordFeatures(under("words", arrays))
        weights = under("crf", arrays)
        self._scorer, self._transitions = Scorer(weights, features, self._words), weights["transitions"]
        self._network = Network(network, features, self._words) if (network := under("network", arrays)) else None
        self._by_path, self._least = facts.get("decoding", "path") == "path", facts["least_confidence"]

    def evidence(self, batch: Batch, known: Found) -> Evidence:
        """`known` is what the gazetteer finds in the batch."""
        return Evidence(batch, self._words, self.gazetteer.sightings(known))

    def spans(self, evidence: Evidence, choice: Choice | None = None) -> Spans:
        """In order, each with its confidence."""
        parts = []
        for block, scores in zip(evidence.blocks, self._scores(evidence), strict=True):
            opens = evidence.opens[block]
            if self._by_path:
                labels = viterbi(scores, self._transitions, opens)
                spans = from_labels(labels, opens, self._scheme)
            else:
                marginals = Marginals(
                    scores[:, : len(self._transitions)], self._transitions, self._scale, *sequences(opens)
                )
                spans = likely_spans(marginals, opens, self._scheme, self._least)
            if choice and len(spans.first):
                spans = spans.take(choice(evidence.batch, spans.moved(block.start)))
            if self._by_path:  # this costs more than finding the spans, so it comes after the choice
                spans.score[:] = confidence(scores, self._transitions, self._scale, opens, labels, *spans[:2])
            parts.append(spans.take(spans.score >= self._least).moved(block.start))
        return Spans.join(parts)

    def _scores(self, evidence: Evidence) -> Iterator[Column]:
        if self._network is None:
            yield from self._scorer.blocks(evidence)
            return
        for scores, more in zip(self._scorer.blocks(evidence), self._network.blocks(evidence), strict=True):
            more *= self._scale / VALUE_SCALE
            more += scores[:, : len(self._transitions)]
            yield more
