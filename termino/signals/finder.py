"""The stage that runs the patterns of lexicons/signals.toml."""

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import NO_ROWS, Column, covered, indices, objects
from termino.patterns.grammar import Grammar, Items
from termino.patterns.search import Spelt
from termino.rule_files import RuleFile
from termino.schema import Schema
from termino.text.phrases import Found
from termino.text.ranges import longest
from termino.text.tokens import DIGIT

METHOD = "pattern"
DRUG_DETAILS = ("dose", "route", "frequency")

_LABELS = {
    "side": ("side",),
    "sublocation": ("sublocation",),
    "result": ("result",),
    "measurement": ("value", "unit"),
    **{detail: (detail, "drug") for detail in DRUG_DETAILS},
}


class SignalFinder:
    def __init__(self, schema: Schema, rules: RuleFile | None = None, *, given_entities: bool = False) -> None:
        self._types = {
            role: names[0] for role in ("side", "sublocation", "result") if (names := schema.types_with(role))
        }
        self._given_entities = given_entities
        if given_entities:
            self._types.pop("result", None)
        self._grammar = Grammar("signal", rules or RuleFile(), _LABELS.__getitem__, list(_LABELS))
        self._in_terms = {role: self._grammar.in_class(f"{role}_in_terms") for role in ("side", "sublocation")}

    def __call__(self, batch: Batch) -> None:
        if not len(batch.tokens):
            return
        phrases = self._grammar.phrases(batch)
        items = self._grammar.items(batch, phrases, _standing_mentions(batch, phrases))
        spelt = items.spelt()
        for detail in DRUG_DETAILS:
            self._describe_drugs(batch, detail, items, spelt)
        found = [self._signals(batch, role, items, spelt, phrases) for role in self._in_terms if role in self._types]
        if "result" in self._types:
            found.append(self._results(batch, items, spelt))
        if new := [self._new(batch, mentions) for mentions in found if mentions]:
            batch.add_mentions(*new)

    def _describe_drugs(self, batch: Batch, detail: str, items: Items, spelt: Spelt) -> None:
        """Each drug takes the first wording found, and each wording goes to one drug."""
        found = self._grammar.find(detail, spelt)
        if not len(found) or not len(found := found[found[:, 3] >= 0]):
            return
        found = found[np.sort(np.unique(found[:, 2], return_index=True)[1])]
        rows, firsts = np.unique(items.row_at[items.first[found[:, 3]]], return_index=True)
        for row, text in zip(rows.tolist(), _texts(batch, items, *found[firsts, 1:3].T), strict=True):
            if row >= 0:
                batch.mentions.set_detail(row, detail, text)

    def _signals(self, batch: Batch, role: str, items: Items, spelt: Spelt, phrases: Found) -> Mentions | None:
        found = self._grammar.find(role, spelt)
        first, stop = items.tokens(found[:, 1], found[:, 2])
        if len(listed := indices(self._in_terms[role].take(phrases.entry))):
            nested = listed[_qualifies_in_term(batch, role, phrases.first[listed], phrases.stop[listed])]
            first, stop = np.concatenate([first, phrases.first[nested]]), np.concatenate([stop, phrases.stop[nested]])
        if not len(first):
            return None
        kept = longest(first, stop)
        return Mentions.of(batch.tokens, first[kept], stop[kept], batch.types.number(self._types[role]), METHOD)

    def _results(self, batch: Batch, items: Items, spelt: Spelt) -> Mentions | None:
        numeric, worded = self._grammar.find("measurement", spelt), self._grammar.find("result", spelt)
        if not len(found := np.concatenate([numeric, worded])):
            return None
        first, stop = items.tokens(found[:, 1], np.maximum(found[:, 2], found[:, 4]))
        kept = longest(first, stop)
        details = np.empty(len(kept), object)
        measured = numeric[kept[kept < len(numeric)]]
        values, units = _texts(batch, items, *measured[:, 1:3].T), _texts(batch, items, *measured[:, 3:].T)
        details[kept < len(numeric)] = objects([{"value": v, "unit": u} for v, u in zip(values, units, strict=True)])
        result = batch.types.number(self._types["result"])
        return Mentions.of(batch.tokens, first[kept], stop[kept], result, METHOD, details=details)

    def _new(self, batch: Batch, found: Mentions) -> Mentions:
        """Without those that the lexicon has found, or that a note's given entities already account for."""
        mentions = batch.mentions
        if not len(same := indices(mentions.type == found.type[0])):
            return found
        if self._given_entities:
            return found.take(~np.isin(batch.doc[found.first], batch.doc[mentions.first[same]]))
        taken = covered(mentions.first[same], mentions.stop[same], len(batch.tokens))
        return found.take(~(taken[found.first] | taken[found.stop - 1]))


def _texts(batch: Batch, items: Items, first: Column, stop: Column) -> list[str | None]:
    """The wording of item ranges, on one line. An absent range gives None."""
    tokens, present = batch.tokens, first < stop
    first, stop = items.tokens(first, stop)
    start, end = tokens.start.take(first, mode="clip"), tokens.end.take(stop - 1, mode="clip")
    # "b.i.d." keeps its last stop.
    end += (tokens.bytes[end] == ord(".")) & (tokens.bytes[end - 2] == ord(".")) & (tokens.bytes[end - 1] > ord("9"))
    return [" ".join(text.split()) or None for text in tokens.slices(start, np.where(present, end, start))]


def _standing_mentions(batch: Batch, phrases: Found) -> Column:
    """The outermost mentions, but for those better read as listed words: "mouth" in "by mouth", "MG" in "10 MG"."""
    mentions, kind = batch.mentions, batch.tokens.kind
    if not len(mentions):
        return NO_ROWS
    starts_site = np.zeros(len(kind), bool)
    starts_site[mentions.first[batch.has_role("site")]] = True
    # A side or sub-location before "knee pain" stands before a site.
    rows = indices(~(starts_site[mentions.first] & batch.has_role("condition", "procedure")))
    rows = rows[longest(mentions.first[rows], mentions.stop[rows])]
    first, stop = mentions.first[rows], mentions.stop[rows]
    reach = np.zeros(len(kind), np.intp)
    np.maximum.at(reach, phrases.first, phrases.stop)
    as_unit = (kind[first - 1] == DIGIT) & (kind.take(stop, mode="clip") != DIGIT)
    same_words = (reach[first] >= stop) & (as_unit | ~batch.has_role("test", "drug", "site")[rows])
    within_phrase = (reach[first] > stop) | ((first > 0) & (np.maximum.accumulate(reach)[first - 1] >= stop))
    return np.asarray(rows[~(same_words | within_phrase)])


def _qualifies_in_term(batch: Batch, role: str, first: Column, stop: Column) -> Column:
    """Which of these words stand in a longer term and qualify a later part of it, as in "left lung"."""
    mentions, size = batch.mentions, len(batch.tokens)
    is_site = batch.has_role("site")
    holders = batch.has_role("site", "condition", "procedure", "test")
    goes_on = covered(mentions.first[holders], mentions.stop[holders] - 1, size)
    qualifies: Column = goes_on[first] & goes_on[stop - 1]
    if role != "side":
        # A site must follow in the term, at once or as in "lateral aspect of the knee".
        sites = np.append(0, covered(mentions.first[is_site], mentions.stop[is_site], size).cumsum())
        term_ends = np.append(indices(~goes_on), size - 1)
        qualifies &= sites[term_ends[term_ends.searchsorted(first)] + 1] > sites[stop]
    return qualifies
