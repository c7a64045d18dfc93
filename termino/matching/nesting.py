"""Concepts inside concepts: the site and the finding within "carotid aneurysm"."""

from collections.abc import Iterator

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import NO_ROWS, Column, covered, expand, filled, indices, objects, offsets_of
from termino.matching.viterbi import best_path, weights
from termino.matching.words import (
    CONTENT,
    GAP,
    GRADE,
    NEGATION,
    NUMBER,
    POSITION,
    PREPOSITION,
    SHIFTING,
    SIDE,
    word_classes,
)

MAX_DEPTH = 4
COMPOSED = 0.8  # a score


def _concepts(links: Column) -> Column:
    return objects([link.concept for link in links.tolist()])


def inner_rows(batch: Batch, candidates: Mentions, outer: Column) -> Column:
    """The candidates to keep inside the chosen ones, level by level.

    A site is kept, except at the start of another site. Any other candidate must be what the outer term is about, or
    one of the parts that it is wholly made of: "diabetes insipidus" holds no diabetes, "migraine without aura" no aura.
    """
    if len(outer) == len(candidates):
        return NO_ROWS
    classes = np.append(batch.per_token(word_classes), np.int64(0))
    is_site, is_drug = (batch.types.with_role(role)[candidates.type] for role in ("site", "drug"))
    meaningful = (classes & CONTENT > 0) & (classes & (GAP | GRADE | NUMBER | SIDE) == 0)
    meaning, negations = offsets_of(meaningful), offsets_of(classes & NEGATION > 0)
    prepositions = offsets_of(classes & PREPOSITION > 0)
    in_list = candidates.details.astype(bool)
    rows, levels = np.arange(len(candidates)), []
    for _ in range(MAX_DEPTH):
        around = filled(len(classes), -1)
        owner, places = expand(candidates.first[outer], (candidates.stop - candidates.first)[outer])
        around[places] = outer[owner]
        parent = around[candidates.first[rows]]
        first, stop = candidates.first[rows], candidates.stop[rows]
        left, right = candidates.first[parent], candidates.stop[parent]
        inside = indices((parent >= 0) & (stop <= right) & (stop - first < right - left))
        if not len(inside):
            break
        rows, parent, first, stop, left, right = (column[inside] for column in (rows, parent, first, stop, left, right))
        unexplained = offsets_of(meaningful & ~covered(first, stop, len(classes)))
        is_head = (prepositions[first] == prepositions[left]) & ((stop == right) | (classes[stop] & PREPOSITION > 0))
        is_all = meaning[stop] - meaning[first] == meaning[right] - meaning[left]
        is_part = (is_head | (unexplained[right] == unexplained[left])) & (is_drug[rows] == is_drug[parent])
        is_part &= (negations[right] == negations[stop]) & (negations[first] == negations[left])
        is_part &= ~is_drug[rows] | (unexplained[right] == unexplained[left])
        fits = (is_site[rows] & (~is_site[parent] | (stop == right))) | is_part
        fits &= is_all | (stop - first > 1) | (classes[first] & SHIFTING == 0)
        fits |= in_list[parent] & (candidates.type[rows] == candidates.type[parent])
        repeats = _concepts(candidates.link[rows[fits]]) == _concepts(candidates.link[parent[fits]])
        fits[fits] = ~repeats | (is_site[rows] & (classes[left] & POSITION > 0))[fits]
        fits |= (candidates.method[parent] == "composed") & (stop == right)
        outer = rows[fits][
            best_path(first[fits], stop[fits], weights(candidates.score[rows[fits]], (stop - first)[fits]))
        ]
        levels.append(outer)
    return np.concatenate([NO_ROWS, *levels])


def composed(batch: Batch, mentions: Mentions) -> Iterator[Mentions]:
    """Procedures named with their finding, site and side, as in "left carotid aneurysm embolisation".

    The whole is a kind of its last part, so it takes that concept. The mentions must be in order and not overlap.
    """
    tokens, types = batch.tokens, batch.types
    adjacent = (mentions.first[1:] == mentions.stop[:-1]) & tokens.joins[mentions.first[1:]]
    is_site, is_condition = (types.with_role(role)[mentions.type] for role in ("site", "condition"))
    heads = indices(adjacent & is_condition[:-1] & types.with_role("procedure")[mentions.type[1:]]) + 1
    classes = batch.vocabulary.column(word_classes)
    rows, firsts = [], []
    for head in heads.tolist():
        part = head - 1
        while part > max(0, head - MAX_DEPTH) and adjacent[part - 1] and is_site[part - 1]:
            part -= 1
        first = mentions.first[part]
        first -= bool(
            tokens.joins[first] and classes[batch.word[first - 1]] & SIDE and (not part or not adjacent[part - 1])
        )
        if first < mentions.first[head - 1]:
            rows.append(head)
            firsts.append(first)
    if rows:
        whole = mentions.take(np.array(rows))
        whole.first[:], whole.method[:] = firsts, "composed"
        whole.start[:], whole.score = tokens.start[whole.first], whole.score * COMPOSED
        yield whole
