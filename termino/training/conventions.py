"""A corpus's habits of annotation, which a model follows where they are regular."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from termino.batch import Batch
from termino.columns import Column, rows_of
from termino.tagging.repair import long_forms, repeats
from termino.tagging.spans import Spans, owners
from termino.tagging.stage import inside_of
from termino.text.ranges import range_keys
from termino.training.gold import Gold

_REGULAR = 0.98  # the share of cases that makes a habit; below it, the tagger alone does better
_LEAST_CASES = 5
_KIND_SHARE = 0.2
_NESTED_SHARE = 0.5


def learn_conventions(batch: Batch, gold: Gold, types: Sequence[str], consistency: bool) -> dict[str, Any]:
    outer = gold.outer
    first, _, long_form = long_forms(batch, outer)
    same = repeats(batch, outer)
    again = same.take(rows_of(range_keys(same.first, same.stop), _first_occurrences(batch, outer)) < 0)
    return {
        "short_forms": consistency and _is_habit(batch, outer, first[long_form >= 0]),
        "repeats": consistency and _is_habit(batch, outer, again.first),
        "kinds": _kinds(batch, outer, types),
        "nesting": _nesting(batch, gold, types),
    }


def _first_occurrences(batch: Batch, spans: Spans) -> Column:
    texts = batch.tokens.slices(batch.tokens.start[spans.first], batch.tokens.end[spans.stop - 1])
    keys = zip(batch.doc[spans.first].tolist(), map(str.lower, texts), strict=True)
    firsts = dict(reversed(list(zip(keys, range_keys(spans.first, spans.stop).tolist(), strict=True))))
    return np.array(list(firsts.values()), np.int64)


def _is_habit(batch: Batch, spans: Spans, places: Column) -> bool:
    """Whether these tokens are nearly always inside a labelled span."""
    labelled = owners(spans.first, spans.stop, len(batch.tokens))[places] >= 0
    return len(places) >= _LEAST_CASES and bool(labelled.mean() >= _REGULAR)


def _kinds(batch: Batch, spans: Spans, types: Sequence[str]) -> dict[str, list[str]]:
    """For each label, the lexicon's types that its mentions usually match."""
    found = batch.candidates
    rows = rows_of(range_keys(spans.first, spans.stop), range_keys(found.first, found.stop))
    kinds = {}
    for number, name in enumerate(types):
        matched = Counter(found.type[rows[(rows >= 0) & (spans.type == number)]].tolist())
        least = max(_KIND_SHARE * matched.total(), _KIND_SHARE**2 * np.count_nonzero(spans.type == number))
        kinds[name] = sorted(batch.types.names[kind] for kind, count in matched.items() if count >= least)
    return kinds


def _nesting(batch: Batch, gold: Gold, types: Sequence[str]) -> list[dict[str, str]]:
    """The label that a match of some type usually has inside a mention of some label, if it usually has one."""
    matches, owner = inside_of(batch, gold.outer.first, gold.outer.stop)
    rows = rows_of(range_keys(matches.first, matches.stop), range_keys(gold.inner.first, gold.inner.stop))
    labels = np.append(gold.inner.type, -1)[rows].tolist()
    settings = list(zip(gold.outer.type[owner].tolist(), matches.type.tolist(), strict=True))
    totals = Counter(settings)
    return [
        {"outer": types[outer], "matched": batch.types.names[matched], "inner": types[label]}
        for ((outer, matched), label), count in sorted(Counter(zip(settings, labels, strict=True)).items())
        if label >= 0 and count >= _LEAST_CASES and count > _NESTED_SHARE * totals[outer, matched]
    ]
