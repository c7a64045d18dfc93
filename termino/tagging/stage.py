"""The tagging stage. A user's model decides the mentions; the built-in one only adds to those of the rules."""

from collections.abc import Mapping

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import Column, covered, indices, offsets_of, rows_of
from termino.errors import TerminoError
from termino.lexicon.index import Stream
from termino.lexicon.store import TermStore
from termino.matching.finder import ConceptFinder
from termino.model import Model
from termino.tagging.additions import Additions
from termino.tagging.crf import PART, Crf
from termino.tagging.linking import Linker
from termino.tagging.repair import balanced, with_repeats, with_short_forms
from termino.tagging.spans import Spans, owners
from termino.text.ranges import range_keys

METHOD = "crf"


def inside_of(batch: Batch, first: Column, stop: Column) -> tuple[Mentions, Column]:
    """The rules' mentions and candidates that lie in one of these longer ranges, and the range of each."""
    found = Mentions.join([batch.mentions, batch.candidates.take(np.argsort(-batch.candidates.score, kind="stable"))])
    owner = owners(first, stop, len(batch.tokens))[found.first]
    rows = indices(owner >= 0)
    left, right = first[owner[rows]], stop[owner[rows]]
    rows = rows[(found.stop[rows] <= right) & ((found.first[rows] > left) | (found.stop[rows] < right))]
    rows = rows[np.unique(range_keys(found.first[rows], found.stop[rows]), return_index=True)[1]]
    return found.take(rows), owner[rows]


class Tagger:
    def __init__(self, model: Model, lexicon: TermStore, finder: ConceptFinder, min_score: float = 0) -> None:
        if PART not in model.parts:
            raise TerminoError("the model has no entity tagger; give --given-entities, or another model")
        part = model.parts[PART]
        self.crf, self._lexicon, self._min_score = Crf(part), lexicon, min_score
        self._conventions = conventions = part.facts["conventions"]
        self._linker = Linker(lexicon, finder, self.crf.gazetteer, conventions["kinds"])
        self._additions = Additions(part.facts["additions"], self.crf.types, lexicon) if model.is_builtin else None
        self._unlabelled = [name for name in model.schema.entities if name not in self.crf.types]

    def __call__(self, batch: Batch) -> None:
        if not len(batch.tokens):
            return
        known = self.crf.gazetteer.find(batch)
        evidence = self.crf.evidence(batch, known)
        if self._additions:
            spans = self._additions.sure(self.crf.spans(evidence, self._additions.wanted))
            if not len(spans.first):
                return
        else:
            spans = self._repaired(batch, self.crf.spans(evidence))
        blocked = self._lexicon.inside_blocked(Stream.of(batch.tokens), spans.first, spans.stop)
        spans = spans.take(~blocked & (spans.score >= self._min_score))
        types = batch.types.numbers(self.crf.types)[spans.type]
        tagged = Mentions.of(batch.tokens, spans.first, spans.stop, types, METHOD, score=spans.score)
        _inherit(tagged, batch.mentions)
        self._linker(batch, tagged, known)
        if not self._additions:
            batch.mentions = Mentions.join([self._inner(batch, tagged), self._left_to_rules(batch, tagged)])
        batch.add_mentions(tagged)

    def _repaired(self, batch: Batch, spans: Spans) -> Spans:
        spans = balanced(batch, spans)
        if self._conventions["short_forms"]:
            spans = with_short_forms(batch, spans)
        if self._conventions["repeats"] and len(spans.first):
            spans = with_repeats(batch, spans)
        return spans

    def _inner(self, batch: Batch, tagged: Mentions) -> Mentions:
        """The matches inside tagged spans that the corpus would label, under its labels."""
        nesting: list[Mapping[str, str]] = self._conventions["nesting"]
        if not nesting:
            return tagged.take(np.zeros(0, np.intp))
        inner, owner = inside_of(batch, tagged.first, tagged.stop)
        numbered = [batch.types.numbers([rule["outer"], rule["matched"], rule["inner"]]) for rule in nesting]
        becomes = np.full((len(batch.types.names),) * 2, -1)
        for outer, matched, label in numbered:
            becomes[outer, matched] = label
        inner.type = becomes[tagged.type[owner], inner.type]
        return inner.take(indices(inner.type >= 0))

    def _left_to_rules(self, batch: Batch, tagged: Mentions) -> Mentions:
        """Mentions of types that the schema has and the corpus lacks, unless a span crosses or equals them."""
        mentions, size = batch.mentions, len(batch.tokens)
        mentions = mentions.take(indices(np.isin(mentions.type, batch.types.numbers(self._unlabelled))))
        owner = owners(tagged.first, tagged.stop, size)
        goes_on = covered(tagged.first + 1, tagged.stop, size + 1)
        taken = offsets_of(owner >= 0)
        apart = taken[mentions.stop] == taken[mentions.first]
        within = (owner[mentions.first] >= 0) & (owner[mentions.first] == owner[mentions.stop - 1])
        return mentions.take(indices(apart | (within & (goes_on[mentions.first] | goes_on[mentions.stop]))))


def _inherit(tagged: Mentions, mentions: Mentions) -> None:
    """A span that the rules also found keeps their concept, their end, and details such as a dose."""
    same = rows_of(range_keys(tagged.first, tagged.stop), range_keys(mentions.first, mentions.stop))
    rows, same = indices(same >= 0), same[same >= 0]
    whole = np.array([not details or "fragments" not in details for details in mentions.details[same].tolist()], bool)
    for name in ("link", "end", "details"):
        getattr(tagged, name)[rows[whole]] = getattr(mentions, name)[same[whole]]
