"""Feature sets past the paper's: the sentence's skeleton, lists, rivals, the rules' verdict and concepts."""

from functools import lru_cache

import numpy as np
from xxhash import xxh64_intdigest

from relext.features.values import Features, bucket, joint
from relext.features.view import PairView, Scene
from termino.columns import Column, filled, first_of_runs, indices, offsets_of
from termino.resources import data_lines
from termino.text.hashing import hash_words

_JOINERS = np.sort(hash_words(data_lines("list_joiners.txt")))
_SURENESS = np.array([0.5, 0.7, 0.9])
_BAG = 12
_LIST_GAP = 3  # units between the members of a list, as in ", and mild"
_BRANCH_LENGTH = 8  # "MESH:C14"


def skeleton(view: PairView) -> Features:
    """The text around and between the arguments, with other mentions replaced by their types."""
    strip, starts, stops = view.scene.skeleton
    first, stop = stops[view.left], starts[view.right]
    length = stop - first
    # Overlapping mentions have no gap; how they overlap stands in for its length.
    overlap = joint(view.first[view.left] == view.first[view.right], view.stop[view.left] <= view.stop[view.right])
    yield "length", np.where(view.stop[view.left] > view.first[view.right], overlap + np.uint64(99), bucket(length))
    yield "whole", strip.span(first, stop)
    yield "units", strip.bag(first, stop, _BAG)
    yield "bigrams", strip.bag(first, stop, _BAG, width=2)
    opening, closing = strip.at(first, view.doc), strip.at(stop - 1, view.doc)
    before, after = strip.at(starts[view.left] - 1, view.doc), strip.at(stops[view.right], view.doc)
    yield "opening", joint(opening, strip.at(first + 1, view.doc))
    yield "closing", joint(closing, strip.at(stop - 2, view.doc))
    yield "ends", joint(opening, closing)
    yield "before", joint(before, strip.at(starts[view.left] - 2, view.doc))
    yield "after", joint(after, strip.at(stops[view.right] + 1, view.doc))
    yield "around left", joint(before, opening)
    yield "around right", joint(closing, after)


def lists(view: PairView) -> Features:
    """The gap between the lists that the arguments belong to, and their places in them."""
    strip, starts, stops = view.scene.skeleton
    head, tail, place, size = _lists(view.scene)
    left, right = view.left, view.right
    first, stop = stops[tail[left]], starts[head[right]]
    length = bucket(stop - first)
    yield "gap", strip.span(first, stop)
    yield "length", joint(length, size[left] > 1, size[right] > 1)
    yield "opening", joint(strip.at(first, view.doc), np.minimum(length, 4))
    yield "closing", joint(strip.at(stop - 1, view.doc), np.minimum(length, 4))
    yield "before", strip.at(starts[head[left]] - 1, view.doc)
    yield "after", strip.at(stops[tail[right]], view.doc)
    # "A and B were 1 and 2" pairs members by their places.
    both = (size[left] > 1) & (size[right] > 1)
    yield "parallel", joint(both, size[left] == size[right], place[left] == place[right], length < 5)


def _lists(scene: Scene) -> tuple[Column, Column, Column, Column]:
    """By mention: the first and last rows of its list, its place there, and the list's size."""
    strip, starts, stops = scene.skeleton
    rows = scene.nesting.outer
    rows = rows[~scene.nesting.is_signal[rows]]
    joiners = offsets_of(_JOINERS.take(_JOINERS.searchsorted(strip.values), mode="clip") == strip.values)
    first, stop = stops[rows[:-1]], starts[rows[1:]]
    new = first_of_runs(scene.type[rows], scene.batch.sentence[scene.batch.mentions.first[rows]])
    new[1:] |= (stop - first > _LIST_GAP) | (joiners[stop] == joiners[first])
    begins, number = indices(new), new.cumsum() - 1
    ends = np.concatenate([begins[1:], [len(rows)]])
    head, tail = np.arange(len(starts)), np.arange(len(starts))
    place, size = np.zeros(len(starts), np.intp), filled(len(starts), 1)
    head[rows], tail[rows] = rows[begins[number]], rows[ends[number] - 1]
    place[rows], size[rows] = np.arange(len(rows)) - begins[number], (ends - begins)[number]
    return head, tail, place, size


def rivals(view: PairView) -> Features:
    """How near, on the far side of each argument, another mention of its partner's type stands."""
    scene = view.scene
    _, starts, stops = scene.skeleton
    sentence = scene.batch.sentence[view.first]
    size, types = len(starts), scene.batch.mentions.type
    keys = np.sort(types[scene.rows] * size + scene.rows)
    gap = starts[view.right] - stops[view.left]
    for name, own, partner, step in (("left", view.left, view.right, -1), ("right", view.right, view.left, 1)):
        wanted = types[partner] * size + own
        found = keys.take(keys.searchsorted(wanted + (step > 0)) - (step < 0), mode="clip")
        rival = found % size
        real = (found // size == types[partner]) & (sentence[rival] == sentence[own]) & ((rival - own) * step > 0)
        distance = starts[np.maximum(rival, own)] - stops[np.minimum(rival, own)]
        yield name, joint(real, real * np.minimum(bucket(distance), 5), real & (distance < gap))


def verdict(view: PairView) -> Features:
    """What the rules make of the pair, and whether they have given either argument to another mention."""
    ruled, size = view.scene.ruled, len(view.first)
    taken1, taken2 = np.bincount(ruled.arg1, minlength=size), np.bincount(ruled.arg2, minlength=size)
    own = view.ruled > 0
    yield "", view.ruled
    yield "others", joint(view.ruled, taken1[view.arg1] > own, taken2[view.arg2] > own)


def origin(view: PairView) -> Features:
    """Whether the arguments were given or recognised, and how surely: recognised ones are more often unrelated."""
    mentions = view.scene.batch.mentions
    given = view.scene.is_given[view.arg1]
    sureness = np.minimum(mentions.score[view.arg1], mentions.score[view.arg2])
    _, starts, stops = view.scene.skeleton
    yield "rule", joint(given, view.ruled)
    yield "length", joint(given, bucket(starts[view.right] - stops[view.left]))
    yield "sureness", joint(given, _SURENESS.searchsorted(sureness))


def concepts(view: PairView) -> Features:
    """The arguments' concepts and branches of the hierarchy, and what the note asserts of them."""
    mentions = view.scene.batch.mentions
    rows = np.unique(np.append(view.arg1, view.arg2))
    known = np.zeros((len(mentions), 2), np.uint64)
    links = mentions.link[rows].tolist()
    known[rows] = [_concept_hashes(link.concept, link.semantic_types) if link else (0, 0) for link in links]
    concept, branch = known.T
    for name, argument in view.arguments():
        yield f"id{name}", concept[argument]
        yield f"branch{name}", branch[argument]
    yield "ids", joint(concept[view.arg1], concept[view.arg2])
    yield "branches", joint(branch[view.arg1], branch[view.arg2])


@lru_cache(100_000)
def _concept_hashes(concept: str | None, semantic_types: tuple[str, ...]) -> tuple[int, int]:
    branch = semantic_types[0] if semantic_types else ""
    branch = branch[:_BRANCH_LENGTH] if branch.startswith("MESH:") else branch
    return xxh64_intdigest((concept or "").encode()), xxh64_intdigest(branch.encode())
