"""What a model is told of words beyond its corpus."""

import gzip
import lzma
from functools import cache

import numpy as np

from termino.columns import Column, expand
from termino.lexicon.store import TermStore
from termino.model import BUILTIN_FOLDER
from termino.tagging.words import ENDINGS, affixes, pack_knowledge
from termino.text.english import english_words
from termino.text.hashing import hash_words
from termino.text.phrase_compiler import CodedPhrases

CLUSTERS_FILE = BUILTIN_FOLDER / "clusters.tsv.gz"
VECTORS_FILE = BUILTIN_FOLDER / "vectors.tsv.xz"

_MOST_STRINGS = 500_000  # of a larger lexicon, an even sample is profiled
_PURITY, _COUNTS = (0.6, 0.85, 0.97), (2, 5, 30)
_LEAST_ENDING = 8  # words that must share an ending


@cache
def clusters() -> dict[str, Column]:
    cells = gzip.decompress(CLUSTERS_FILE.read_bytes()).decode().split()
    hashes = hash_words(cells[::3])
    wide, narrow = (np.array(cells[column::3]).astype(int) + 1 for column in (1, 2))
    return pack_knowledge("wide_cluster", hashes, wide) | pack_knowledge("cluster", hashes, narrow)


@cache
def vectors() -> dict[str, Column]:
    cells = lzma.decompress(VECTORS_FILE.read_bytes()).decode().split()
    hashes, rows = np.unique(hash_words(cells[::2]), return_index=True)
    digits = np.frombuffer(bytes.fromhex("".join(cells[1::2])), np.uint8).reshape(len(cells) // 2, -1)
    return {"vectors.words": hashes, "vectors.digits": digits[rows]}


def profiles(lexicon: TermStore) -> dict[str, Column]:
    """For each word of the lexicon, the usual type of its terms and of those that it ends; the same for endings."""
    step = (lexicon.database.value("SELECT max(rowid) FROM strings") or 0) // _MOST_STRINGS + 1
    query = """SELECT text, coalesce(type, '') FROM strings JOIN concepts ON concepts.id = strings.concept
               WHERE strings.rowid % ? = 0 AND NOT case_sensitive ORDER BY strings.rowid"""
    rows = list(lexicon.database.rows(query, [step]))
    if not rows:
        return {}
    phrases = CodedPhrases(text for text, _ in rows)
    names, types = np.unique([name for _, name in rows], return_inverse=True)
    size, hashes = (len(phrases.words), len(names)), hash_words(phrases.words)
    anywhere = _counts(phrases.codes, types[expand(phrases.starts, phrases.lengths)[0]], size)
    worded = phrases.lengths > 0
    last = _counts(phrases.codes[(phrases.starts + phrases.lengths - 1)[worded]], types[worded], size)
    ends = last.any(axis=1)
    # Whether a word mostly ends terms or mostly leads up to their ends is half of what makes it a head.
    as_head = 3 * _classes(last) + np.digitize(last.sum(axis=1) / anywhere.sum(axis=1), (0.2, 0.7))
    return {
        **pack_knowledge("in_terms", hashes, _classes(anywhere)),
        **pack_knowledge("as_head", hashes[ends], as_head[ends]),
        **_endings(phrases.words, anywhere.argmax(axis=1), len(names)),
    }


@cache
def _english() -> tuple[Column, dict[str, Column]]:
    words = list(english_words())
    return hash_words(words), affixes(words)


def _endings(words: list[str], types: Column, count: int) -> dict[str, Column]:
    """English words that are in no term count as one more type."""
    hashes, english = _english()
    others, own = ~np.isin(hashes, hash_words(words)), affixes(words)
    types = np.append(types, np.full(others.sum(), count))
    endings = np.concatenate([part for name in ENDINGS for part in (own[name], english[name][others])])
    keys, rows = np.unique(endings, return_inverse=True)
    counts = _counts(rows, np.tile(types, len(ENDINGS)), (len(keys), count + 1))
    kept = (keys > 0) & (counts.sum(axis=1) >= _LEAST_ENDING)
    return pack_knowledge("ending", keys[kept], _classes(counts[kept]))


def _counts(rows: Column, types: Column, shape: tuple[int, int]) -> Column:
    return np.bincount(rows * shape[1] + types, minlength=shape[0] * shape[1]).reshape(shape)


def _classes(counts: Column) -> Column:
    """One number for the usual type, how regular it is, and how much evidence there is."""
    total = counts.sum(axis=1)
    purity = np.digitize(counts.max(axis=1) / np.maximum(total, 1), _PURITY)
    classes: Column = 1 + 16 * counts.argmax(axis=1) + 4 * purity + np.digitize(total, _COUNTS)
    return classes
