"""Which way each cue looks: "Fever: no" and "no fever", "(-) cough" and "cough (-)", "in her mother"."""

import numpy as np

from termino.assertion import rules
from termino.assertion.cues import Cues
from termino.assertion.targets import Targets
from termino.batch import Batch
from termino.columns import Column, filled, first_of_runs
from termino.text.tokens import MARK

VERBS = "singular_verbs plural_verbs"
_GRAMMAR = f"{rules.SEPARATORS} prepositions asides ends_clause predicates"
_LOOK_ON = " ".join(f"{rule.cues} {rule.weak}" for rule in (*rules.FORWARD, *rules.NEXT))
_LOOK_BACK = " ".join(rule.cues for rule in rules.BACKWARD)


class Directions:
    """Masks over the cues, and for those that look back, the place from which they do."""

    def __init__(self, batch: Batch, cues: Cues, targets: Targets) -> None:
        self._batch, self._cues, self._targets = batch, cues, targets
        self.forward = filled(len(cues.first), True, bool)
        self.backward = np.zeros(len(cues.first), bool)
        self.origin = cues.first.copy()
        self._decide(cues.rows(_LOOK_BACK))
        self._decide_relatives(cues.rows("relatives"))

    def _decide(self, rows: Column) -> None:
        if not len(rows):
            return
        cues, targets = self._cues, self._targets
        first, stop = cues.first[rows], cues.stop[rows]
        opening = cues.sentence_start(first)
        # An answer may stand in the sentence after its question.
        replies = (first == opening) & cues.stops_at(first, "label_ends") & cues.are(rows, "answers negated_after")
        replies &= self._batch.tokens.line_ends[first] < 2
        opening = np.where(replies, cues.sentence_start(first - 1), opening)
        self.origin[rows] = origin = cues.skip_back(first, f"links fillers {VERBS}", opening)

        linked = (origin < first) & cues.stops_at(first, "links")
        after_verb = cues.next(origin, VERBS) < first
        before = np.where(origin > opening, targets.ending[origin], -1)
        next_mention, limit = targets.starting[stop], cues.sentence_stop(first)
        past_next = np.where(next_mention >= 0, targets.stop[next_mention], limit)
        labels_next = linked & (past_next < limit) & cues.starts_at(past_next, "label_ends")  # "Fever: no Cough: yes"
        ends = (stop >= limit) | cues.starts_at(stop, "pauses ends_negation") | labels_next
        trails_off = cues.starts_at(stop, "afterwords") & (linked | after_verb | ~cues.are(rows, "answers"))
        # "Sepsis ruled out" but "CT ruled out sepsis"; "HER2 negative tumour" but "with negative nodes".
        direct = (origin == first) & (first > opening)
        after_word = direct & (self._batch.tokens.kind[first - 1] != MARK) & ~cues.stops_at(first, _GRAMMAR)
        states = (direct & targets.is_in("finding", before)) | (~cues.are(rows, "negated") & (after_verb | after_word))
        states &= cues.are(rows, "negated_after") & ~cues.are(rows, "marks")

        looks_back = ~cues.are(rows, _LOOK_ON) | ((ends | trails_off) & (origin > opening)) | states
        if len(marks := cues.rows("marks")):
            looks_back |= self._marks_trail(marks)[rows]
        is_answer = cues.are(rows, "answers")
        looks_back &= ~is_answer | ((ends | trails_off) & (linked | after_verb | (before >= 0)))
        # "Sepsis was excluded early" and "the scan had excluded early sepsis" cannot be told apart.
        either_way = after_verb & cues.are(rows, "negated") & ~is_answer & ~cues.are(rows, "marks")
        self.backward[rows], self.forward[rows] = looks_back | either_way, ~looks_back

    def _marks_trail(self, rows: Column) -> Column:
        """The signs and boxes of a sentence all stand on the side that its first one does."""
        cues = self._cues
        first = cues.first[rows]
        opening = cues.sentence_start(first)
        leads = first_of_runs(opening)
        trails = np.zeros(len(cues.first), bool)
        trails[rows] = ((self._targets.ending[first] >= 0) & (first > opening))[leads][np.cumsum(leads) - 1]
        return trails

    def _decide_relatives(self, rows: Column) -> None:
        if not len(rows):
            return
        cues = self._cues
        first, stop = cues.first[rows], cues.stop[rows]
        opening = cues.sentence_start(first)
        lead = cues.skip_back(first, "relative_words", opening)
        goes_on = stop < cues.sentence_stop(first)
        described = cues.starts_at(stop, "family_verbs") & cues.starts_at(stop, "ends_clause")  # "with his son who"
        escorts = (lead > opening) & cues.stops_at(lead, "escorts") & ~(goes_on & described)
        is_subject = goes_on & ((self._targets.starting[stop] >= 0) | cues.starts_at(stop, f"ends_family {VERBS}"))
        attributed = (lead > opening + 1) & cues.stops_at(lead, "attributions") & ~is_subject
        self.backward[rows], self.forward[rows] = attributed, ~escorts
        self.origin[rows] = cues.skip_back(np.maximum(lead - 1, opening), f"fillers {VERBS}", opening)
