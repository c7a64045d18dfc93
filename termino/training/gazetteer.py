"""Learning the gazetteer. Each training note sees only what the others say of a string, as a new note will."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import compress

import numpy as np

from termino.batch import Batch
from termino.columns import Column, StringTable
from termino.corpora.concept_ids import split_ids
from termino.errors import TerminoError
from termino.lexicon.concepts import names_of, resolve
from termino.lexicon.store import TermStore
from termino.tagging.gazetteer import Sightings, occurrences
from termino.tagging.linking import whole_terms
from termino.tagging.spans import owners
from termino.text.phrase_compiler import CodedPhrases, compile_phrases
from termino.text.phrases import PhraseIndex
from termino.training.gold import Gold
from termino.training.privacy import TaggerPrivacy, count_documents

_LONGEST = 12  # tokens
_REGULARITY = (0.2, 0.5, 0.85)
_SLACK = 1e-6  # for sums of fractions


def learn_gazetteer(
    batch: Batch, gold: Gold, type_count: int, lexicon: TermStore, privacy: TaggerPrivacy
) -> tuple[dict[str, Column], Sightings]:
    """The arrays of a `Gazetteer`, and the training batch's sightings."""
    tokens, outer = batch.tokens, gold.outer
    arrays, entries = compile_phrases(CodedPhrases(_select_strings(batch, gold, lexicon, privacy)))
    size = 2 * (int(entries.max(initial=0)) + 1)

    found = occurrences(PhraseIndex(arrays), batch)
    owner = owners(outer.first, outer.stop, len(tokens))[found.first]
    within = (owner >= 0) & (found.stop <= outer.stop[owner])
    labelled = within & (outer.first[owner] == found.first) & (outer.stop[owner] == found.stop)
    # Each note has one vote on a string. A part of a longer mention says nothing about it. The last type is for none.
    pairs, pair = np.unique(found.entry.astype(np.int64) << 32 | batch.doc[found.first], return_inverse=True)
    votes = np.zeros((len(pairs), type_count + 1))
    np.add.at(votes, (pair, np.where(labelled, outer.type[owner], type_count)), labelled | ~within)
    votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1)
    totals = np.zeros((size, type_count + 1))
    np.add.at(totals, pairs >> 32, votes)

    types, trust = _verdicts(totals)
    concepts = _concepts(zip(found.entry[labelled].tolist(), gold.concepts[owner[labelled]], strict=True), lexicon)
    arrays |= {"types": types.astype(np.int16), "trust": trust.astype(np.int8)}
    arrays |= StringTable.pack((concepts.get(entry, "") for entry in range(size)), "concepts")
    types, trust = _verdicts(totals[pairs >> 32] - votes)
    return arrays, Sightings.longest_of(found, types[pair], trust[pair])


def _select_strings(batch: Batch, gold: Gold, lexicon: TermStore, privacy: TaggerPrivacy) -> list[str]:
    """Return the labelled strings that the model may store, in sorted order."""
    tokens, is_short = batch.tokens, gold.outer.stop - gold.outer.first <= _LONGEST
    spans = gold.outer.take(is_short)
    texts = [" ".join(text.split()) for text in tokens.slices(tokens.start[spans.first], tokens.end[spans.stop - 1])]
    strings = sorted(set(texts))
    # Searching for all of them gives each string's document count, in any inflection and whether labelled or not.
    arrays, entries = compile_phrases(CodedPhrases(strings))
    matches = batch.find(PhraseIndex(arrays))
    entry_count = int(entries.max(initial=0)) + 1
    is_frequent = count_documents(matches.entry, privacy.text_ids[matches.first], entry_count) >= privacy.min_documents
    is_public = whole_terms(batch, lexicon, spans.first, spans.stop) | gold.concepts[is_short].astype(bool)
    public_strings = set(compress(texts, is_public))
    return [
        string for string, entry in zip(strings, entries, strict=True) if is_frequent[entry] or string in public_strings
    ]


def _verdicts(votes: Column) -> tuple[Column, Column]:
    support, total = votes[:, :-1].max(axis=1), votes.sum(axis=1)
    grade = 1 + 2 * np.digitize(support / np.maximum(total, 1) + _SLACK, _REGULARITY) + (total > 2.5)
    return votes[:, :-1].argmax(axis=1), grade * (support > _SLACK)


def _concepts(labelled: Iterable[tuple[int, str | None]], lexicon: TermStore) -> dict[int, str]:
    """Each entry's usual concept and its name, under the lexicon's id where it has one."""
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for entry, concept in labelled:
        counts[entry].update(split_ids(concept)[:1])
    usual = {entry: each.most_common(1)[0][0] for entry, each in counts.items() if each}
    ids = {concept: _lexicon_id(lexicon, concept) for concept in set(usual.values())}
    names = names_of(lexicon.database, list(ids.values()))
    return {entry: f"{ids[concept]}\t{names.get(ids[concept]) or ''}" for entry, concept in usual.items()}


def _lexicon_id(lexicon: TermStore, concept: str) -> str:
    with suppress(TerminoError):
        return resolve(lexicon, concept)[0]
    return concept
