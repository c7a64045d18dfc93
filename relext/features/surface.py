"""The feature sets of Roberts et al., Table 3, that need no dependency path."""

import numpy as np

from relext.features.values import Bag, Features, Strip, bucket, joint
from relext.features.view import PairView
from termino.columns import Column, expand, offsets_of

_BAG = 12  # words kept of a long mention or gap


def window(view: PairView, strip: Strip, size: int) -> Features:
    """The tokens on each side of each argument."""
    for name, rows in view.arguments():
        first, stop = view.first[rows], view.stop[rows]
        for step in range(1, size + 1):
            yield f"{name}-{step}", strip.at(first - step, view.doc)
            yield f"{name}+{step}", strip.at(stop + step - 1, view.doc)


def positions(view: PairView, strip: Strip) -> Features:
    """The 14 features after Zhou et al. A mention's head is its last token."""
    heads = [strip.values[view.stop[rows] - 1] for _, rows in view.arguments()]
    for (name, rows), head in zip(view.arguments(), heads, strict=True):
        yield f"mention{name}", strip.span(view.first[rows], view.stop[rows])
        yield f"head{name}", head
    yield "heads", joint(*heads)
    first, stop = view.stop[view.left], view.first[view.right]
    length = stop - first
    first_between, last_between = strip.values.take(first, mode="clip"), strip.values[stop - 1]
    yield "none between", length <= 0
    yield "only between", first_between * (length == 1)
    yield "first between", first_between * (length > 1)
    yield "last between", last_between * (length > 1)
    yield "others between", strip.bag(first + 1, stop - 1, _BAG)
    for step in (1, 2):
        yield f"before{step}", strip.at(view.first[view.left] - step, view.doc)
        yield f"after{step}", strip.at(view.stop[view.right] + step - 1, view.doc)


def argument_types(view: PairView) -> Features:
    yield "", view.types


def direction(view: PairView) -> Features:
    yield "", view.forward


def distance(view: PairView) -> Features:
    yield "sentences", view.crossed(view.scene.batch.sentence)
    yield "paragraphs", view.crossed(view.scene.batch.paragraph)


def intervening(view: PairView) -> Features:
    """How many mentions stand between the arguments, in all and of each type."""
    scene = view.scene
    first, stop = _between(view)
    yield "count", bucket(stop - first)
    types = scene.batch.mentions.type[scene.rows]
    present, example = np.unique(types, return_index=True)
    running = np.zeros((len(types) + 1, len(present)), np.int32)
    np.cumsum(types[:, None] == present, axis=0, out=running[1:])
    counts = running.take(stop, axis=0) - running.take(first, axis=0)
    pair, kind = np.nonzero(counts)
    yield "types", Bag(pair, joint(scene.type[scene.rows[example]][kind], counts[pair, kind] > 1))
    for name, rows in view.arguments():
        like = present.searchsorted(scene.batch.mentions.type[rows])
        yield f"like{name}", bucket(counts[np.arange(len(like)), like])


def events(view: PairView) -> Features:
    is_event = view.scene.batch.has_role("event")
    count = is_event[view.arg1].astype(int) + is_event[view.arg2]
    for name, wanted in (("both", 2), ("one", 1), ("neither", 0)):
        yield name, count == wanted
    first, stop = _between(view)
    running = offsets_of(is_event[view.scene.rows])
    between = running[stop] - running[first]
    yield "event between", between > 0
    yield "other between", between < stop - first


def mention_words(view: PairView) -> Features:
    """Every word of each argument."""
    for name, rows in view.arguments():
        pair, places = expand(view.first[rows], np.minimum(view.stop[rows] - view.first[rows], _BAG))
        yield name, Bag(pair, view.scene.words.values[places])


def _between(view: PairView) -> tuple[Column, Column]:
    """A range of `Scene.rows`."""
    place = np.zeros(len(view.first), np.intp)
    place[view.scene.rows] = np.arange(len(view.scene.rows))
    return place[view.left] + 1, place[view.right]
