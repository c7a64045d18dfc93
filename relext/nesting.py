"""How nested mentions take part in relations.

"facial pain" holds a site and a head, "pain". The head has the site as its location, and shares every relation of
the whole term. A side or sub-location qualifies whatever follows it in its term, or in the next one. Where the built-in
tagger wraps a term in a longer one, as "parotid gland" in "right parotid gland", the two share their relations.
"""

from collections.abc import Iterator

import numpy as np

from relext.links import Links, Signature
from termino.batch import Batch
from termino.columns import NO_ROWS, Column, expand, filled, indices
from termino.text.ranges import longest

TAGGED = "crf"  # the method of a mention that the tagger found

_MAX_PARTS = 8  # of one term: a given entity may be as long as a page


class Nesting:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        mentions = batch.mentions
        self.is_signal = batch.has_role("side", "sublocation")
        # A negation cue is no part of a term, and may itself hold a result: "negative for".
        self.is_negation = batch.has_role("negation")
        self.outer, self._inner, self._owner = indices(~self.is_negation), NO_ROWS, NO_ROWS
        self.head = filled(len(mentions), -1)
        rows = self.outer
        first, stop = mentions.first[rows], mentions.stop[rows]
        if not (first[1:] < stop[:-1]).any():
            return
        self.outer = rows[longest(first, stop)]
        place = self.outer.searchsorted(rows, "right") - 1
        owner, length = self.outer[place], mentions.end - mentions.start
        inside = (place >= 0) & (mentions.end[rows] <= mentions.end[owner]) & (length[rows] < length[owner])
        self._inner, self._owner = rows[inside], owner[inside]
        self._same_type = mentions.type[self._inner] == mentions.type[self._owner]
        self._is_site = batch.has_role("site")[self._inner] & ~self._same_type
        self._find_heads()

    def _find_heads(self) -> None:
        """A term's head is its shortest part of its own type, where its other parts are sites or signals."""
        mentions, inner, owner = self._batch.mentions, self._inner, self._owner
        qualified = np.zeros(len(mentions), bool)
        qualified[owner[self._is_site | (self.is_signal[inner] & ~self._same_type)]] = True
        at_edge = (mentions.stop[inner] == mentions.stop[owner]) | (mentions.first[inner] == mentions.first[owner])
        heads = indices(self._same_type & qualified[owner] & at_edge)
        np.maximum.at(self.head, owner[heads], inner[heads])

    def opened(self) -> Column:
        """The outermost mentions, with each term that has a head replaced by its parts."""
        mentions, parts = self._batch.mentions, self._inner[self.head[self._owner] >= 0]
        if not len(parts):
            return self.outer
        rows = np.concatenate([self.outer[self.head[self.outer] < 0], parts])
        return rows[longest(mentions.first[rows], mentions.stop[rows])]

    def closed(self, links: Links) -> Links:
        """Links between `opened` mentions, as links between the terms that hold them."""
        whole = np.arange(len(self.head))
        whole[self._inner] = self._owner
        links = Links(links.relation, whole[links.arg1], whole[links.arg2], links.score)
        return links.take(links.arg1 != links.arg2)

    def further(self, signature: Signature, links: Links, tagger_wraps: bool) -> Links:
        """What the parts of terms add to links between outermost mentions.

        `tagger_wraps` tells that the tagger left the rules' terms in place, and put longer ones around some.
        """
        if not len(self._inner):
            return Links()
        found = [*self._located(signature), *self._qualified(signature)]
        if len(links.arg1):
            from_signal = self.is_signal[links.arg1]
            signals = indices(from_signal)
            link, part = self._parts(links.arg2[signals])
            found += [self._shared(links.take(~from_signal), tagger_wraps)]
            found += [links.take(signals[link])._replace(arg2=part)]
        links = Links.join(found)
        return links.take(signature.fits(self._batch, links))

    def _parts(self, terms: Column) -> tuple[Column, Column]:
        first, stop = self._owner.searchsorted(terms), self._owner.searchsorted(terms, "right")
        term, place = expand(first, np.minimum(stop - first, _MAX_PARTS))
        return term, self._inner[place]

    def _shared(self, links: Links, tagger_wraps: bool) -> Links:
        """The links again, for the parts that stand for their arguments."""
        mentions = self._batch.mentions
        stand_ins = filled((3, len(mentions)), -1)  # a term, its head, and the term that it wraps
        stand_ins[0], stand_ins[1] = np.arange(len(mentions)), self.head
        if tagger_wraps:
            inner, owner = self._inner[self._same_type], self._owner[self._same_type]
            wrapped = (mentions.parent[inner] == owner) & (mentions.method[owner] == TAGGED)
            np.maximum.at(stand_ins[2], owner[wrapped], inner[wrapped])
        arg1, arg2 = stand_ins[:, links.arg1], stand_ins[:, links.arg2]
        exists = (arg1 >= 0)[:, None] & (arg2 >= 0)
        exists[0, 0] = False
        way1, way2, link = exists.nonzero()
        return Links(links.relation[link], arg1[way1, link], arg2[way2, link], links.score[link])

    def _located(self, signature: Signature) -> Iterator[Links]:
        if self._is_site.any():
            terms = self._owner[self._is_site]
            heads = self.head[terms]
            yield self._by_type(signature, np.where(heads >= 0, heads, terms), self._inner[self._is_site])

    def _qualified(self, signature: Signature) -> Iterator[Links]:
        mentions, places = self._batch.mentions, indices(self.is_signal[self._inner])
        if not len(places):
            return
        signals = self._inner[places]
        signal, part = self._parts(self._owner[places])
        first = mentions.first[part]
        follows = (first >= mentions.stop[signals[signal]]) & ~self.is_signal[part]
        # In "lower lobe of the lung" only the lobe is lower, but in "left lower lobe" both parts are on the left.
        nearest = filled(len(signals), len(self._batch.tokens))
        np.minimum.at(nearest, signal[follows], first[follows])
        follows &= first <= nearest[signal] + 1
        qualified = self._by_type(signature, signals[signal[follows]], part[follows])
        yield qualified
        # With no part to qualify, a signal qualifies the smallest mention that holds it.
        served = np.zeros(len(mentions), bool)
        served[qualified.arg1] = True
        alone = signals[~served[signals]]
        yield self._by_type(signature, alone, mentions.parent[alone])

    def _by_type(self, signature: Signature, arg1: Column, arg2: Column) -> Links:
        """Links by the one relation, if there is just one, that takes these types."""
        types = signature.mention_types(self._batch)
        relation = np.where(arg2 >= 0, signature.only_relation[types[arg1], types[arg2]], -1)
        return Links(relation, arg1, arg2, filled(len(arg1), 1, float)).take(relation >= 0)
