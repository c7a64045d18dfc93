"""Learn lexicons/models/clusters.tsv.gz: groups of words that are used alike in unlabelled text.

Each word is described by its neighbours (positive PMI, reduced by SVD), and k-means groups the descriptions at two
sizes. No labels are read, and no text that a model is tested on.

    python -m recipes.word_clusters DATA
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from termino.batch import Batch, Types
from termino.columns import Column
from termino.corpora import read_corpus
from termino.document import Document
from termino.matching.words import base_of
from termino.schema import Schema
from termino.text.vocabulary import Vocabulary
from termino.training.knowledge import CLUSTERS_FILE

CORPORA = ("chia", "phee/json", "bc5cdr/CDR_TrainingSet.PubTator.txt", "ncbi-disease/NCBItrainset_corpus.txt")
LEAST_COUNT, DIMENSIONS, SIZES = 3, 100, (100, 600)
NEIGHBOURS = {-2: 0.6, -1: 1, 1: 1, 2: 0.6}  # the weight of each offset


def read_texts(data: Path) -> list[str]:
    with gzip.open(data / "corpora/mtsamples/notes.jsonl.gz", "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    return texts + [document.text for name in CORPORA for document in read_corpus(data / "corpora" / name).documents]


def word_vectors(word: Column, size: int) -> Column:
    parts = []
    for offset, weight in NEIGHBOURS.items():
        counts = sparse.csr_array((np.ones(len(word)), (word, np.roll(word, -offset))), (size, size)).tocoo()
        context = counts.sum(axis=0) ** 0.75  # smoothed, so that rare neighbours do not dominate
        chance = counts.sum(axis=1)[counts.row] * context[counts.col] / context.sum()
        counts.data = weight * np.maximum(np.log(counts.data / chance), 0)
        parts.append(counts)
    vectors, strengths, _ = randomized_svd(normalize(sparse.hstack(parts).tocsr()), DIMENSIONS, random_state=0)
    return normalize(vectors * np.sqrt(strengths)).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    texts = read_texts(parser.parse_args().data)
    batch = Batch([Document("", text) for text in texts], Vocabulary(), Types(Schema.load()))
    forms = ["0" if word[0].isdigit() else base_of(word) for word in batch.vocabulary.words]
    bases, base = np.unique(forms, return_inverse=True)
    word = base[batch.word]
    kept = np.flatnonzero((np.bincount(word) >= LEAST_COUNT) & np.char.isalpha(bases))
    vectors = word_vectors(word, len(bases))[kept]
    clusters = [KMeans(size, n_init=1, max_iter=40, random_state=0).fit_predict(vectors) for size in SIZES]
    lines = ("\t".join(map(str, row)) + "\n" for row in zip(bases[kept], *clusters, strict=True))
    CLUSTERS_FILE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{len(kept):,} words, from {len(word):,} tokens")


if __name__ == "__main__":
    main()
