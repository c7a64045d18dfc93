"""Parts of speech, roots and dependency paths, from spaCy, which is optional."""

from functools import cache
from typing import Any

import numpy as np

from relext.features.values import Bag, Features, Strip, joint
from relext.features.view import PairView, Scene
from termino.columns import Column, first_of_runs
from termino.errors import TerminoError
from termino.text.hashing import hash_words

INSTALL = "pip install '.[spacy]' in termino's folder, then python -m spacy download en_core_web_sm"

_MAX_SENTENCE = 200  # tokens; a longer one is parsed in pieces
_MAX_DEPTH = 12  # links climbed from each argument
_LINK_LIMITS, _TOKEN_LIMITS = (2, 5), (3, 10)  # the most that is near, and the most that is middling


@cache
def english_parser() -> Any:
    try:
        import spacy

        return spacy.load("en_core_web_sm", exclude=["ner"])
    except (ImportError, OSError) as error:
        raise TerminoError(f"part-of-speech, root and dependency features need spaCy: {INSTALL}") from error


class Parse:
    """By token. spaCy is given termino's own tokens and sentences, so nothing has to be aligned."""

    def __init__(self, scene: Scene) -> None:
        parser, batch = english_parser(), scene.batch
        from spacy.tokens import Doc

        words = batch.tokens.slices(batch.tokens.start, batch.tokens.end)
        place = np.arange(len(words)) - batch.sentence.searchsorted(batch.sentence)
        starts = np.flatnonzero(first_of_runs(batch.sentence, place // _MAX_SENTENCE)).tolist()
        pieces = [words[start:stop] for start, stop in zip(starts, [*starts[1:], len(words)], strict=True)]
        docs = (Doc(parser.vocab, piece, sent_starts=[n == 0 for n in range(len(piece))]) for piece in pieces)
        parsed = [token for doc in parser.pipe(docs) for token in doc]
        self.tags = Strip(hash_words([token.tag_ for token in parsed]), batch.doc)
        self.general_tags = Strip(hash_words([token.tag_[:2] for token in parsed]), batch.doc)
        self.roots = scene.strip(hash_words([token.lemma_.lower() for token in parsed]))
        self.label = hash_words([token.dep_ for token in parsed])
        own = np.arange(len(words))
        self.governor = own + np.array([token.head.i - token.i for token in parsed], np.intp)
        # Each token's outermost dependents, or itself if it has none on that side.
        self.leftmost, self.rightmost = own.copy(), own.copy()
        np.minimum.at(self.leftmost, self.governor, own)
        np.maximum.at(self.rightmost, self.governor, own)

    def ancestors(self, tokens: Column) -> Column:
        """A row for each token: itself, its governor and so on. The sentence's root repeats."""
        chain = [tokens]
        for _ in range(_MAX_DEPTH):
            chain.append(self.governor[chain[-1]])
        return np.stack(chain, axis=1)


class _Paths:
    """From the left argument's head up to the lowest common ancestor, and down to the right one's."""

    def __init__(self, view: PairView) -> None:
        parse = view.scene.parse
        self.up, self.down = (parse.ancestors(view.stop[rows] - 1) for rows in (view.left, view.right))
        meets = (self.up[:, :, None] == self.down[:, None, :]).reshape(len(self.up), -1)
        self.exists = meets.any(axis=1)
        self.rises, self.falls = np.divmod(meets.argmax(axis=1), _MAX_DEPTH + 1)
        self.top = self.up[np.arange(len(self.up)), self.rises]

    def halves(self) -> tuple[tuple[Column, Column], ...]:
        """Each side's tokens, and which of them are on the path, below its top."""
        steps = np.arange(_MAX_DEPTH + 1)
        return (self.up, steps < self.rises[:, None]), (self.down, steps < self.falls[:, None])

    def whole(self, values: Column) -> Column:
        return joint(*(column for tokens, on_path in self.halves() for column in (values[tokens] * on_path).T))

    def bag(self, values: Column) -> Bag:
        pairs, found = zip(*((np.nonzero(on)[0], values[tokens[on]]) for tokens, on in self.halves()), strict=True)
        return Bag(np.concatenate(pairs), np.concatenate(found))


def dependencies(view: PairView) -> Features:
    """16 features, which are null unless the arguments share a sentence."""
    parse, paths = view.scene.parse, _Paths(view)
    roots, tags = parse.roots.values, parse.general_tags.values
    columns = {
        "labels": paths.whole(parse.label),
        "tags": paths.whole(tags),
        "shape": joint(np.minimum(paths.rises, 3), np.minimum(paths.falls, 3)),
        "top root": roots[paths.top],
        "top tag": tags[paths.top],
        "top label": parse.label[paths.top],
    }
    for side, head, outermost in (
        ("left", paths.up[:, 0], parse.leftmost),
        ("right", paths.down[:, 0], parse.rightmost),
    ):
        context = outermost[head]
        columns[f"{side} label"] = parse.label[head]
        columns[f"{side} governor"] = roots[parse.governor[head]]
        columns[f"{side} context root"] = roots[context] * (context != head)
        columns[f"{side} context label"] = parse.label[context] * (context != head)
    for name, column in columns.items():
        yield name, column * paths.exists
    yield "path roots", paths.bag(roots)
    yield "path labels", paths.bag(parse.label)


def syntactic_distance(view: PairView) -> Features:
    """Near, middling or far, in links and in tokens."""
    paths = _Paths(view)
    yield "links", (np.searchsorted(_LINK_LIMITS, paths.rises + paths.falls) + 1) * paths.exists
    tokens = view.first[view.right] - view.stop[view.left]
    yield "tokens", (np.searchsorted(_TOKEN_LIMITS, tokens) + 1) * (view.crossed(view.scene.batch.sentence) == 0)
