"""Relations by rule: the patterns of lexicons/relations.toml between terms, and the structure inside them."""

import sys

import numpy as np

from relext.links import ONE_OWNER, Links, Signature
from relext.nesting import Nesting
from termino.batch import FLAG_BITS, Batch
from termino.columns import Column, covered, expand, filled, indices
from termino.patterns.grammar import Grammar, Items
from termino.rule_files import RuleFile
from termino.schema import Schema

_ASIDE = "aside"  # the patterns of what the others read past, such as "(CT)"


class RelationRules:
    def __init__(self, schema: Schema, rules: RuleFile | None = None) -> None:
        self.signature = Signature.of(schema)
        self._grammar = Grammar("relation", rules or RuleFile(), _labels, [_ASIDE, *self.signature.relations])

    def links(self, batch: Batch, nesting: Nesting) -> Links:
        """The links between outermost mentions."""
        present = np.zeros(len(self.signature.pairable), bool)
        present[self.signature.mention_types(batch)[~nesting.is_negation]] = True
        if not present @ self.signature.pairable @ present:
            return Links()
        items = self._grammar.items(batch, self._grammar.phrases(batch), nesting.opened())
        spelt = items.spelt()
        if len(asides := self._grammar.find(_ASIDE, spelt)):
            items = items.take(indices(~covered(asides[:, 1], asides[:, 2], len(items.first))))
            spelt = items.spelt()
        found = [self._grammar.find(relation, spelt) for relation in self.signature.relations]
        if not len(matches := np.concatenate(found)):
            return Links()
        relation = np.arange(len(found)).repeat(list(map(len, found)))
        match, arg1, arg2 = _argument_pairs(items, matches)
        links = Links(relation[match], arg1, arg2, filled(len(match), 1, float))
        # A side reaches into the next term, as in "left" with "chest pain", so its fit is judged there.
        fits = (self.signature.fits(batch, links) | nesting.is_signal[arg1]) & ~_after_a_denial(batch, links)
        links = nesting.closed(self._earliest(batch, nesting, links.take(fits), matches[match[fits], 0]))
        return links.take(self.signature.fits(batch, links) | nesting.is_signal[links.arg1])

    def _earliest(self, batch: Batch, nesting: Nesting, links: Links, pattern: Column) -> Links:
        """A site, result or signal keeps only the links of the earliest pattern that reaches it."""
        owned = batch.has_role(*ONE_OWNER)[links.arg2] | nesting.is_signal[links.arg1]
        key = np.where(nesting.is_signal[links.arg1], links.arg1, links.arg2)
        earliest = filled((len(self.signature.relations), len(batch.mentions)), sys.maxsize)
        np.minimum.at(earliest, (links.relation, key), pattern)
        return links.take(~owned | (earliest[links.relation, key] == pattern))


def _after_a_denial(batch: Batch, links: Links) -> Column:
    """In "There was no mass. A drain was inserted", what was denied is no reason for what follows."""
    sentence = batch.sentence[batch.mentions.first]
    return (batch.mentions.flags[links.arg2] & FLAG_BITS["negated"] > 0) & (sentence[links.arg1] > sentence[links.arg2])


def _labels(key: str) -> tuple[str, ...]:
    return (_ASIDE,) if key == _ASIDE else ("arg1", "arg2")


def _argument_pairs(items: Items, matches: Column) -> tuple[Column, Column, Column]:
    """Each mention in a match's first part with each in its second, as (match, row, row)."""
    rows = items.row_at[items.first]
    places = indices(rows >= 0)
    first1, stop1, first2, stop2 = places.searchsorted(matches[:, 1:].T)
    match, place1 = expand(first1, stop1 - first1)
    pair, place2 = expand(first2[match], (stop2 - first2)[match])
    rows = rows[places]
    return match[pair], rows[place1[pair]], rows[place2]
