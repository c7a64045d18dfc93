"""Which of the mentions in a cue's reach it modifies."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from termino.assertion import rules
from termino.assertion.cues import Cues
from termino.assertion.rules import SEPARATORS, Rule
from termino.assertion.scopes import ScopeFinder
from termino.assertion.targets import Targets
from termino.batch import Batch
from termino.columns import NO_ROWS, Column, first_of_runs, indices
from termino.text.tokens import DIGIT, MARK

_AFTER_A_HEAD = f"{SEPARATORS} prepositions asides ends_all ends_clause predicates negation_verbs fillers afterwords"


class Decision(NamedTuple):
    """A flag, the targets that get it, and the token range of the cue for each."""

    flag: str
    target: Column
    first: Column
    stop: Column


class Decider:
    def __init__(self, batch: Batch, cues: Cues, targets: Targets) -> None:
        self._batch, self._cues, self._targets = batch, cues, targets
        self._scopes = ScopeFinder(batch, cues, targets)
        objects = targets.outer[~(targets.groups["test"] | targets.groups["site"])[targets.outer]]
        self._objects = np.append(targets.first[objects], cues.size)

    def by_section(self, section_flags: dict[str, str]) -> Iterator[Decision]:
        batch, cues, targets = self._batch, self._cues, self._targets
        if not len(in_heading := indices(batch.in_heading)):
            return
        outer = targets.outer[~batch.in_heading[targets.first[targets.outer]]]
        section = batch.section[targets.first[outer]]
        for number in indices(np.bincount(section)).tolist():
            if not (flag := section_flags.get(batch.section_names[number])):
                continue
            target = outer[section == number]
            group, exceptions = rules.SECTION_DEFAULTS.get(flag, ("any", ""))
            first = targets.first[target]
            applies = targets.groups[group][target] & (cues.previous(first, exceptions)[0] < cues.sentence_start(first))
            if flag == "historical":  # "AF, on warfarin": a drug in the past history is often still taken
                applies &= ~targets.groups["drug"][target]
            last = in_heading[in_heading.searchsorted(first[applies]) - 1]
            opens = first_of_runs(in_heading - np.arange(len(in_heading)), batch.section[in_heading])
            starts = in_heading[opens]
            stop = last + (batch.tokens.kind[last] != MARK)
            yield Decision(flag, target[applies], starts[starts.searchsorted(last, "right") - 1], stop)

    def by_cues(self) -> Iterator[Decision]:
        for group, decide in (
            (rules.BACKWARD, self._backward),
            (rules.FORWARD, self._forward),
            (rules.NEXT, self._next),
            (rules.PREVIOUS, self._previous),
        ):
            for rule in group:
                if not self._cues.any(f"{rule.cues} {rule.weak}"):
                    continue
                cue, target = decide(rule)
                if len(cue):
                    kept = self._targets.is_in(rule.group, target)
                    yield Decision(rule.flag, target[kept], self._cues.first[cue[kept]], self._cues.stop[cue[kept]])

    def _forward(self, rule: Rule) -> tuple[Column, Column]:
        cues, targets = self._cues, self._targets
        if (scopes := self._scopes.forward(rule)) is None:
            return NO_ROWS, NO_ROWS
        opens_term = targets.inside[scopes.begin] & (targets.starting[cues.first[scopes.cue]] >= 0)
        begin = np.where(opens_term & (scopes.begin == cues.stop[scopes.cue]), cues.first[scopes.cue], scopes.begin)
        owner, target = targets.within(begin, scopes.end)
        if not len(target):
            return NO_ROWS, NO_ROWS
        start = scopes.start[owner]
        kept = ~self._is_background(rule, start, target)
        if rule.flag == "negated":
            kept &= self._can_be_denied(start, target)
        elif rule.flag == "historical":  # "history of AF on warfarin"
            kept &= ~targets.groups["drug"][target] | (cues.previous(targets.first[target], "prepositions")[0] <= start)
        return scopes.cue[owner[kept]], target[kept]

    def _backward(self, rule: Rule) -> tuple[Column, Column]:
        cues, targets = self._cues, self._targets
        if (scopes := self._scopes.backward(rule)) is None:
            return NO_ROWS, NO_ROWS
        owner, target = targets.within(scopes.begin, scopes.end)
        if not len(target):
            return NO_ROWS, NO_ROWS
        stop, end = targets.stop[target], scopes.end[owner]
        near = (stop <= end) & (np.minimum(cues.next(stop, SEPARATORS), end) - stop <= rule.reach)
        # In "cough with X-ray negative" it is the test that is negative, but "HIV test negative" is about HIV.
        subject = targets.ending[end]
        of_test = targets.is_in("test", subject) & (targets.first[subject] > stop)
        near &= ~(of_test & cues.are(scopes.cue[owner], "negated_next"))
        kept = near & ~self._is_background(rule, scopes.start[owner], target)
        return scopes.cue[owner[kept]], target[kept]

    def _next(self, rule: Rule) -> tuple[Column, Column]:
        cues = self._cues
        cue = cues.rows(rule.cues)
        cue = cue[self._scopes.directions.forward[cue] & (cues.stop[cue] < cues.sentence_stop(cues.first[cue]))]
        return cue, self._targets.starting[cues.stop[cue]]

    def _previous(self, rule: Rule) -> tuple[Column, Column]:
        """The mention that stops at the cue, even inside a term: the influenza of "influenza vaccine"."""
        cues, targets = self._cues, self._targets
        cue = cues.rows(rule.cues)
        cue = cue[cues.first[cue] > cues.sentence_start(cues.first[cue])]
        target = indices(cues.starts_at(targets.stop, rule.cues))
        place = cues.first[cue].searchsorted(targets.stop[target])
        found = np.append(cues.first[cue], -1)[place] == targets.stop[target]
        return cue[place[found]], target[found]

    def _is_background(self, rule: Rule, start: Column, target: Column) -> Column:
        """Such as the CT in "no fracture on CT" and the stroke in "no pain since her stroke"."""
        cues, targets = self._cues, self._targets
        if not rule.background:
            return np.zeros(len(target), bool)
        first = targets.first[target]
        aside = cues.previous(first, rule.background)[0]
        resumed = cues.previous(first, SEPARATORS)[0] > aside
        # Before the cue has met its object, a preposition leads to it: "no problems with dizziness".
        leads_to_it = ~cues.starts_at(aside, "asides") & (self._objects[self._objects.searchsorted(start)] > aside)
        leads_to_it &= cues.previous(first, "asides")[0] <= start
        found: Column = (aside > start) & ~(targets.groups["finding"][target] & (resumed | leads_to_it))
        return found

    def _can_be_denied(self, start: Column, target: Column) -> Column:
        """A site or test that only qualifies the next word is not denied: "no chest symptoms", "no CT evidence"."""
        cues, targets, tokens = self._cues, self._targets, self._batch.tokens
        first, stop = targets.first[target], targets.stop[target]
        following = tokens.kind[np.minimum(stop, cues.size - 1)]
        limit = cues.sentence_stop(first)
        is_head = (stop >= limit) | ((following == MARK) | cues.starts_at(stop, _AFTER_A_HEAD)) & (following != DIGIT)
        # "No knee or hip pain": a longer next item shows that this one lacks its last word.
        shares = (stop + 2 < limit) & cues.starts_at(stop, SEPARATORS) & targets.groups["site"][target]
        past_next = np.minimum(stop + 2, cues.size)
        is_head &= ~shares | ((targets.ending[past_next] >= 0) & (targets.starting[past_next] < 0))
        item = np.maximum(start, cues.previous(first, SEPARATORS)[1])
        is_head &= (first <= item) | (
            (first == item + 1) & (targets.ending[first] < 0)
        )  # not "no swelling of the knee"
        qualifies = (targets.groups["site"] | targets.groups["test"])[target] & ~is_head
        found: Column = ~qualifies & (~targets.groups["result"][target] | (first <= start))
        return found
