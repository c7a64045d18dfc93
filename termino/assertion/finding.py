"""Finding cue phrases in a batch, and choosing among those that overlap each other or a term."""

from typing import NamedTuple

import numpy as np

from termino.assertion.cue_list import CueList
from termino.assertion.targets import Targets
from termino.batch import Batch
from termino.columns import Column, first_of_runs, indices
from termino.text.ranges import longest
from termino.text.tokens import DIGIT, MARK

_OPENERS = {"statement_openers": "ends_negation", "instruction_openers": "ends_hypothetical"}
_LEFT_TO_SECTIONS = "historical family allergy allergy_previous"  # the heading "History:" opens the present illness
_KEPT_AT_A_TERM = "ends_negation asides"  # these may run into a term: "no fever, a dry cough"
_KEPT_IN_A_TERM = "allergy allergy_previous hypothetical_previous"  # "penicillin allergy" is about its penicillin
_OPENING_A_TERM = "historical family"  # "history of stroke" is history even where it is one term
_SIGNALS = (
    "negated negated_weak negated_next negated_previous negated_after answers withheld withheld_after "
    "uncertain uncertain_list uncertain_after uncertain_previous false_cues unchanged"
)
_LONGEST_ITEM = 4  # tokens


class Phrases(NamedTuple):
    first: Column
    stop: Column
    kinds: Column

    def take(self, rows: Column) -> Phrases:
        return Phrases(self.first[rows], self.stop[rows], self.kinds[rows])

    def are(self, mask: Column) -> Column:
        found: Column = (self.kinds & mask).astype(bool)
        return found


def find_cues(batch: Batch, cue_list: CueList, targets: Targets, starts_sentence: Column) -> Phrases:
    tokens = batch.tokens
    first, stop, entry = batch.find_corrected(cue_list.phrases, ~starts_sentence | (tokens.line_ends == 0))
    found = Phrases(first, stop, cue_list.kinds[entry])
    found.kinds[batch.in_heading[first]] &= ~cue_list.mask(_LEFT_TO_SECTIONS)
    _mark_new_clauses(found, cue_list, starts_sentence)
    _drop_unchanged_before_lists(found, cue_list, targets, batch.sentence)
    _mark_minus_signs(found, cue_list, batch)
    _mark_blank_answers(found, indices(cue_list.is_blank_answer[entry]), cue_list, batch, targets)
    _drop_in_terms(found, cue_list, targets)
    found = found.take(indices(found.kinds != 0))
    # Spellings of one phrase, such as "remain" and "remains", are found side by side.
    same = indices(first_of_runs(found.first, found.stop))
    if len(same) < len(found.first):
        found = Phrases(found.first[same], found.stop[same], np.bitwise_or.reduceat(found.kinds, same))
    return _with_given(found.take(longest(found.first, found.stop)), batch, cue_list)


def _mark_new_clauses(found: Phrases, cue_list: CueList, starts_sentence: Column) -> None:
    """The comma of "no fever, mild cough" ends the negation."""
    separators = indices(found.are(cue_list.mask("commas conjunctions openers")))
    for openers, ends in _OPENERS.items():
        opened = np.zeros(len(starts_sentence) + 1, bool)
        first = found.first[found.are(cue_list.mask(openers))]
        opened[first] = ~starts_sentence[first]
        found.kinds[separators[opened[found.stop[separators]]]] |= cue_list.mask(ends)


def _drop_unchanged_before_lists(found: Phrases, cue_list: CueList, targets: Targets, sentence: Column) -> None:
    """In "no change in vision, tinnitus or vertigo" the shorter cue, "no", is the right one."""
    rows = indices(found.are(cue_list.mask("unchanged")))
    if len(rows):
        stop = found.stop[rows]
        commas = np.append(np.sort(found.first[found.are(cue_list.mask("commas"))]), len(sentence))
        comma = commas[commas.searchsorted(stop)]
        findings = targets.first[targets.groups["finding"]]
        listed = (comma - stop <= _LONGEST_ITEM) & (findings.searchsorted(stop) == findings.searchsorted(comma))
        listed &= (comma < len(sentence)) & (sentence[comma - 1] == sentence[stop - 1])
        found.kinds[rows[listed]] = 0


def _mark_minus_signs(found: Phrases, cue_list: CueList, batch: Batch) -> None:
    """In "+cough, -fever" the hyphen denies. With no such plus in its sentence, it is a dash."""
    tokens = batch.tokens
    rows = indices(found.are(cue_list.mask("links conjunctions")))
    start = tokens.start[found.first[rows]]
    prefixes = (tokens.bytes[start - 1] <= ord(" ")) & (tokens.bytes[start + 1] >= ord("A"))
    rows, sign = rows[prefixes], tokens.bytes[start[prefixes]]
    if len(plus := rows[sign == ord("+")]):
        minus = rows[sign == ord("-")]
        minus = minus[np.isin(batch.sentence[found.first[minus]], batch.sentence[found.first[plus]])]
        found.kinds[minus] = cue_list.mask("negated_next ends_negation")


def _mark_blank_answers(found: Phrases, rows: Column, cue_list: CueList, batch: Batch, targets: Targets) -> None:
    """A dash or a nought denies a finding if it is all of its answer: "Fever: -", but not "Gout: - on colchicine"."""
    tokens = batch.tokens
    if not len(rows) or not len(rows := rows[targets.is_in("finding", targets.ending[found.first[rows] - 1])]):
        return
    first, stop, last = found.first[rows], found.stop[rows], len(tokens) - 1
    replies = (tokens.bytes[tokens.start[first - 1]] == ord(":")) & (tokens.line_ends[first] == 0)
    replies &= (tokens.kind[first] != MARK) | (tokens.start[first] > tokens.end[first - 1])  # ":-" opens a list
    following = np.minimum(stop, last)
    ends_line = (stop > last) | (tokens.line_ends[following] > 0) | (batch.doc[following] != batch.doc[first])
    decimals = (tokens.kind[np.minimum(stop + 1, last)] == DIGIT) & (tokens.bytes[tokens.end[following]] > ord(" "))
    pauses = np.isin(stop, found.first[found.are(cue_list.mask("pauses"))]) & ~decimals
    next_label = targets.starting[stop]
    labels = (next_label >= 0) & np.isin(targets.stop[next_label], found.first[found.are(cue_list.mask("label_ends"))])
    found.kinds[rows[replies & (ends_line | pauses | labels)]] = cue_list.mask("answers")


def _drop_in_terms(found: Phrases, cue_list: CueList, targets: Targets) -> None:
    """A cue inside a term is none, and a term that runs on past a cue cuts it: "no [change in bowel habit]"."""
    rows = indices(targets.inside[found.first] | targets.inside[found.stop])
    if not len(rows):
        return
    cut = found.take(rows)
    starts_inside, several_words = targets.inside[cut.first], cut.stop - cut.first > 1
    opens = ~starts_inside & several_words & cut.are(cue_list.mask(_OPENING_A_TERM))
    runs_in = ~starts_inside & (targets.starting[cut.first] < 0) & cut.are(cue_list.mask(_KEPT_AT_A_TERM))
    runs_out = starts_inside & several_words & ~targets.inside[cut.stop - 1]  # "[lymph node] negative"
    kept = np.where(opens, cue_list.mask(_OPENING_A_TERM), cue_list.mask(_KEPT_IN_A_TERM))
    found.kinds[rows] = np.where(runs_in | runs_out, cut.kinds, cut.kinds & kept)


def _with_given(found: Phrases, batch: Batch, cue_list: CueList) -> Phrases:
    """A negation signal of the input's own is a cue even if the list lacks its words."""
    mentions = batch.mentions
    given = indices(batch.has_role("negation"))
    if not len(given) or not len(given := given[mentions.method[given] == "given"]):
        return found
    known = found.take(indices(found.are(cue_list.mask(_SIGNALS))))
    first, stop = mentions.first[given], mentions.stop[given]
    new = known.first.searchsorted(stop) == known.stop.searchsorted(first, "right")
    added = first[new], stop[new], np.full(new.sum(), cue_list.mask("negated answers"))
    found = Phrases(*map(np.concatenate, zip(added, found, strict=True)))
    return found.take(longest(found.first, found.stop))
