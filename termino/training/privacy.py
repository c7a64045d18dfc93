"""Deciding which strings of a corpus a model may store, in plain or as hashes.

A string from fewer than `min_documents` documents may identify a patient. It is stored only if it is a term of the
lexicon, or the corpus links it to a concept.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from termino.batch import Batch
from termino.columns import Column, covered, offsets_of
from termino.document import Document
from termino.tagging.features import Feature


def number_distinct_texts(documents: Iterable[Document]) -> Column:
    """Return an id for each document. Copies of a text share one, so that they count as a single document."""
    text_ids: dict[str, int] = {}
    return np.array([text_ids.setdefault(document.text, len(text_ids)) for document in documents], np.int64)


def count_documents(value_ids: Column, text_ids: Column, value_count: int) -> Column:
    """Return how many distinct texts have each value, given the value id and text id of every occurrence."""
    pairs = np.unique(value_ids.astype(np.int64) << 32 | text_ids)
    return np.bincount(pairs >> 32, minlength=value_count)


def find_rare_words(batches: Sequence[Batch], text_ids: Column, min_documents: int) -> list[Column]:
    """Return each batch's mask of the tokens whose word is in fewer than `min_documents` texts of all the batches.

    `text_ids` has an id for each document of the batches, in order.
    """
    document_offsets = offsets_of(np.array([len(batch.documents) for batch in batches]))
    token_text_ids = [text_ids[offset + batch.doc] for batch, offset in zip(batches, document_offsets, strict=False)]
    hashes, word_ids = np.unique(np.concatenate([batch.tokens.hashes for batch in batches]), return_inverse=True)
    is_rare = count_documents(word_ids, np.concatenate(token_text_ids), len(hashes)) < min_documents
    return np.split(is_rare[word_ids], np.cumsum([len(batch.tokens) for batch in batches])[:-1])


def find_public_spans(batch: Batch, gold_documents: Sequence[Document]) -> tuple[Column, Column]:
    """Return the start and end tokens of the batch's exact lexicon matches, and of its gold mentions with a concept."""
    tokens, matches = batch.tokens, batch.candidates
    linked_spans = [
        (offset + start, offset + end)
        for document, offset in zip(gold_documents, tokens.text_starts.tolist(), strict=False)
        for entity in document.entities
        if entity.concept
        for start, end in entity.fragments or [(entity.start, entity.end)]
    ]
    start_chars, end_chars = np.array(linked_spans, np.int64).reshape(-1, 2).T
    is_exact = matches.method == "exact"
    start_tokens = np.concatenate([matches.first[is_exact], tokens.start.searchsorted(start_chars)])
    end_tokens = np.concatenate([matches.stop[is_exact], tokens.end.searchsorted(end_chars, "right")])
    is_nonempty = start_tokens < end_tokens
    return start_tokens[is_nonempty], end_tokens[is_nonempty]


class TaggerPrivacy:
    """Applies the rule to the feature values of a training batch."""

    def __init__(self, batch: Batch, min_documents: int) -> None:
        self.min_documents = min_documents
        self.text_ids = number_distinct_texts(batch.documents)[batch.doc]  # by token
        self.public_spans = find_public_spans(batch, batch.documents)

    def find_storable_values(self, feature: Feature, value_ids: Column, value_count: int) -> Column:
        """Return a mask of the feature's values that may be stored, given the id of each token's value."""
        if not feature.quoted_token_count:
            return np.ones(value_count, bool)
        is_storable: Column = count_documents(value_ids, self.text_ids, value_count) >= self.min_documents
        start_tokens, end_tokens = self.public_spans
        # A value that quotes several tokens stands at the last of them, and all must be in one public span.
        is_public = covered(start_tokens + feature.quoted_token_count - 1, end_tokens, len(value_ids))
        is_storable[value_ids[is_public]] = True
        return is_storable
