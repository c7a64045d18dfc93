"""How far each cue reaches."""

from typing import NamedTuple

import numpy as np

from termino.assertion.cues import Cues
from termino.assertion.direction import Directions
from termino.assertion.rules import SEPARATORS, Rule
from termino.assertion.targets import Targets
from termino.batch import Batch
from termino.columns import Column, indices
from termino.text.tokens import LETTER

_LONGEST_SCOPE = 120  # tokens, however long the list
_MOST_ASIDES = 8  # brackets with cues of their own in one list
_BRACKETS = "openers closers"


class Scopes(NamedTuple):
    cue: Column
    begin: Column  # token range
    end: Column
    start: Column  # past the cue's own verbs and fillers


def _merged(scopes: Scopes, added: Scopes) -> Scopes:
    order = np.argsort(np.append(scopes.begin, added.begin), kind="stable")
    return Scopes(*(np.append(old, new)[order] for old, new in zip(scopes, added, strict=True)))


class ScopeFinder:
    def __init__(self, batch: Batch, cues: Cues, targets: Targets) -> None:
        self._batch, self._cues, self._targets = batch, cues, targets
        self.directions = Directions(batch, cues, targets)
        self._separators = cues.places(SEPARATORS)[0][1:]
        counts = targets.word_count[self._separators]
        self._stretches = counts[1:] - counts[:-1]

    def forward(self, rule: Rule) -> Scopes | None:
        cues = self._cues
        cue = cues.rows(f"{rule.cues} {rule.weak}")
        cue = cue[self.directions.forward[cue]]
        begin, limit = cues.stop[cue], cues.sentence_stop(cues.first[cue])
        start = cues.skip(begin, f"fillers {rule.verbs}", limit)
        if rule.weak:
            governs = (cues.next(begin, rule.verbs) < start) | (self._targets.starting[start] >= 0) & (start < limit)
            strong = governs | cues.are(cue, rule.cues)
            cue, begin, start, limit = cue[strong], begin[strong], start[strong], limit[strong]
        if not len(cue):
            return None
        end = self._ends(rule, cue, start, limit)
        scopes = Scopes(cue, begin, end, start)
        heads_list = (end >= limit - 2) & cues.stops_at(limit, "label_ends")
        heads_list |= (start == limit) & ~cues.are(cue, "marks")
        if len(heads := indices(heads_list)):
            scopes = self._with_items(rule, scopes, heads, limit)
        scopes = self._to_next_cue(scopes)
        for _ in range(_MOST_ASIDES if cues.any("openers") else 0):
            if (resumed := self._past_brackets(rule, scopes)) is None:
                break
            scopes = self._to_next_cue(_merged(scopes, resumed))
        return scopes

    def _to_next_cue(self, scopes: Scopes) -> Scopes:
        """The nearest cue wins, which also keeps the work linear."""
        end = scopes.end.copy()
        np.minimum(end[:-1], scopes.begin[1:], out=end[:-1])
        return scopes._replace(end=end)

    def _past_brackets(self, rule: Rule, scopes: Scopes) -> Scopes | None:
        """A list that was cut short inside brackets goes on after them: "no fever (not measured), cough or rash"."""
        cues = self._cues
        opener, inside = cues.previous(scopes.end + 1, "openers")
        rows = indices(opener > scopes.start)
        if not len(rows):
            return None
        closer, limit = cues.next(inside[rows], _BRACKETS), cues.sentence_stop(scopes.start[rows])
        goes_on = (closer >= scopes.end[rows]) & (closer + 1 < limit) & cues.starts_at(closer, "closers")
        goes_on &= cues.starts_at(closer + 1, SEPARATORS) & ~np.isin(closer + 1, scopes.begin)
        goes_on &= closer - cues.stop[scopes.cue[rows]] < _LONGEST_SCOPE
        if not goes_on.any():
            return None
        cue, begin = scopes.cue[rows[goes_on]], closer[goes_on] + 1
        return Scopes(cue, begin, self._ends(rule, cue, begin, limit[goes_on]), begin)

    def _ends(self, rule: Rule, cue: Column, start: Column, limit: Column) -> Column:
        cues = self._cues
        stopper = cues.next(start + cues.starts_at(start, "predicates"), rule.ends)
        bracket = cues.next(start, _BRACKETS)
        end = np.minimum(np.minimum(limit, stopper), self._out_of_reach(start, rule.reach))
        end = np.where(cues.starts_at(bracket, "closers"), np.minimum(end, bracket), end)
        if "predicates" in rule.ends:  # "no fever, cough is better": the last item was the next clause's subject
            separator, _ = cues.previous(end, SEPARATORS)
            subject = (end < limit) & cues.starts_at(end, "predicates") & (separator >= start)
            end = np.where(subject & ~cues.starts_at(separator, "alternatives"), separator, end)
        if rule.cancelled_by:
            end = np.where(cues.next(start, rule.cancelled_by) < end, start, end)
        if rule.short:
            comma = cues.next(start, "commas")
            open_list = cues.are(cue, rule.short) & (cues.next(comma, "alternatives") >= end)
            end = np.where(open_list, np.minimum(end, comma), end)
        return end

    def _out_of_reach(self, start: Column, reach: int) -> Column:
        """The first place that is `reach` words past both the start and the last separator."""
        separators, count = self._separators, self._targets.word_count
        following = separators.searchsorted(start)
        too_long = np.append(indices(self._stretches > reach + 1), len(separators) - 1)
        last = separators[too_long[too_long.searchsorted(following)]] + 1
        last = np.where(count[separators[following]] - count[start] > reach, start, last)
        place: Column = np.minimum(count.searchsorted(count[last] + reach), start + _LONGEST_SCOPE)
        return place

    def _with_items(self, rule: Rule, scopes: Scopes, heads: Column, limit: Column) -> Scopes:
        """A cue that ends its line, as "Denies:" does, also covers each item listed below."""
        last_cues = dict(zip(limit[heads].tolist(), scopes.cue[heads].tolist(), strict=True))
        items = [(cue, *item) for place, cue in last_cues.items() for item in self._items_from(place)]
        if not items:
            return scopes
        cue, begin, stop = map(np.array, zip(*items, strict=True))
        return _merged(scopes, Scopes(cue, begin, self._ends(rule, cue, begin, stop), begin))

    def _items_from(self, place: int) -> list[tuple[int, int]]:
        batch, tokens, cues = self._batch, self._batch.tokens, self._cues
        items: list[tuple[int, int]] = []
        if place >= cues.size or batch.doc[place] != batch.doc[place - 1]:
            return items
        head = int(cues.sentences[batch.sentence[place - 1]])
        bulleted = tokens.kind[place] != LETTER
        announced = tokens.text[tokens.start[max(place - 2, head)] : tokens.end[place - 1]].rstrip(", ").endswith(":")
        if not announced and (not bulleted or tokens.kind[head] != LETTER):
            return items
        while place < cues.size and not batch.in_heading[place] and not (items and tokens.line_ends[place] > 1):
            stop = int(cues.sentences[batch.sentence[place] + 1])
            text = tokens.text[tokens.start[place] : tokens.end[stop - 1]]
            if (tokens.kind[place] != LETTER) != bulleted or ":" in text:
                break
            words = indices(tokens.kind[place:stop] == LETTER)
            items.append((place + int(words[0]) if len(words) else stop, stop))
            if not bulleted and text.rstrip(", ").endswith("."):
                break
            place = stop
        return items

    def backward(self, rule: Rule) -> Scopes | None:
        cues = self._cues
        cue = cues.rows(rule.cues)
        if not len(cue := cue[self.directions.backward[cue]]):
            return None
        end = self.directions.origin[cue]
        opening = cues.sentence_start(np.minimum(end, cues.first[cue]))
        begin = np.maximum(np.maximum(opening, cues.previous(end, rule.ends)[1]), end - _LONGEST_SCOPE)
        bracket, past_bracket = cues.previous(end, _BRACKETS)
        begin = np.where(cues.starts_at(bracket, "openers"), np.maximum(begin, past_bracket), begin)
        # "A, B and C are absent" is one list. "A and B is absent" is two clauses, and "A, B absent" two items.
        singular = cues.next(end, "singular_verbs") < cues.first[cue]
        plural = cues.next(end, "plural_verbs") < cues.first[cue]
        _, past_comma = cues.previous(end, "commas")
        _, past_and = cues.previous(end, "conjunctions")
        _, past_or = cues.previous(end, "alternatives")
        one_clause = singular & ~plural
        is_list = np.where(one_clause, past_or, np.maximum(past_and, past_or)) > past_comma
        begin = np.where(is_list, begin, np.maximum(begin, past_comma))
        begin = np.where(one_clause, np.maximum(begin, past_and), begin)
        begin = np.maximum(begin, np.append(0, end[:-1]))
        return Scopes(cue, begin, end, begin)
