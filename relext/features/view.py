"""What features are computed from: a batch as a `Scene`, and some of its pairs as a `PairView`."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from relext.features.values import NUMBER, RARE, Strip, joint, name_hashes
from relext.nesting import TAGGED, Nesting
from relext.pairs import Pairs
from termino.batch import Batch, Relations
from termino.columns import Column, expand, filled, indices
from termino.text.tokens import DIGIT

if TYPE_CHECKING:
    from relext.features.parsing import Parse

_PAIRED_WHEN_NESTED = ("given", TAGGED)  # methods; `Nesting` links other parts of a term by its structure


class Scene:
    """A batch that is ready for relations, with the links that rules have given it."""

    def __init__(self, batch: Batch, nesting: Nesting, ruled: Relations, hidden: Column | None = None) -> None:
        self.batch, self.nesting, self.ruled = batch, nesting, ruled
        self._hidden = np.zeros(len(batch.tokens), bool) if hidden is None else hidden

    def hide_tokens(self, token_mask: Column) -> Scene:
        """Return a copy in whose features the masked tokens are all the same word, so that no model stores them."""
        return Scene(self.batch, self.nesting, self.ruled, token_mask)

    @cached_property
    def is_paired(self) -> Column:
        """By mention, whether it may be paired: all but the parts that matching found inside a term."""
        paired = self.nesting.is_negation.copy()
        paired[self.nesting.outer] = True
        inner = indices(~paired)
        paired[inner] = [name in _PAIRED_WHEN_NESTED for name in self.batch.mentions.method[inner].tolist()]
        return paired

    @cached_property
    def rows(self) -> Column:
        return indices(self.is_paired)

    def strip(self, hashes: Column) -> Strip:
        """Of hashes that tell each token's word."""
        hashes = np.where(self._hidden, RARE, hashes)
        return Strip(np.where(self.batch.tokens.kind == DIGIT, NUMBER, hashes), self.batch.doc)

    @cached_property
    def words(self) -> Strip:
        return self.strip(self.batch.tokens.hashes)

    @cached_property
    def type(self) -> Column:
        """By mention, the hash of its type's name."""
        return name_hashes(*[f"<{name}>" for name in self.batch.types.names])[self.batch.mentions.type]

    @cached_property
    def is_given(self) -> Column:
        return np.asarray(self.batch.mentions.method == "given")

    @cached_property
    def doc(self) -> Column:
        return self.batch.doc[self.batch.mentions.first]

    @cached_property
    def skeleton(self) -> tuple[Strip, Column, Column]:
        """The words with each outermost mention replaced by its type, and each mention's range in that."""
        mentions, outer = self.batch.mentions, self.nesting.outer
        first, stop = mentions.first[outer], mentions.stop[outer]
        values, kept = self.words.values.copy(), filled(len(self.batch.tokens), True, bool)
        values[first] = self.type[outer]
        kept[expand(first + 1, stop - first - 1)[1]] = False
        count = kept.cumsum()
        return Strip(values[kept], self.batch.doc[kept]), count[mentions.first] - 1, count[mentions.stop - 1]

    @cached_property
    def parse(self) -> Parse:
        from relext.features.parsing import Parse

        return Parse(self)


class PairView:
    def __init__(self, scene: Scene, pairs: Pairs, ruled: Column) -> None:
        """`ruled` has, for each pair, a number for the relations that the rules give it, or 0."""
        self.scene, self.arg1, self.arg2, self.ruled = scene, pairs.arg1, pairs.arg2, ruled
        self.left, self.right = np.minimum(pairs.arg1, pairs.arg2), np.maximum(pairs.arg1, pairs.arg2)
        self.forward = pairs.arg1 < pairs.arg2
        self.doc = scene.doc[self.left]
        self.first, self.stop = scene.batch.mentions.first, scene.batch.mentions.stop  # by mention

    @cached_property
    def types(self) -> Column:
        return joint(self.scene.type[self.arg1], self.scene.type[self.arg2])

    def crossed(self, by_token: Column) -> Column:
        """How far a running number, such as the sentence's, rises from the left mention to the right one."""
        return np.asarray(by_token[self.first[self.right]] - by_token[self.first[self.left]])

    def arguments(self) -> tuple[tuple[str, Column], ...]:
        return ("1", self.arg1), ("2", self.arg2)
