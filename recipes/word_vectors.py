"""Make lexicons/models/vectors.tsv.xz: a short vector for each listed word, from a pretrained text encoder.

Each word is encoded alone, and its principal components are kept as one hexadecimal digit each. This downloads the
encoder from Hugging Face, and needs `pip install torch transformers`; termino itself needs neither.

    python -m recipes.word_vectors
"""

import lzma

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoTokenizer

from termino.columns import Column
from termino.tagging.network import VECTOR_ZERO
from termino.text.english import english_words, medical_words, rate
from termino.text.inflection import base_of
from termino.training.knowledge import VECTORS_FILE

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
ENGLISH_WORDS = 30_000  # the commonest
FITTED_WORDS = 16_000  # the commonest in notes choose the components, or rare chemicals would
DIMENSIONS, SPREAD = 48, 1.5  # the spread is a digit's standard deviation
BATCH = 256


def encoded(words: list[str]) -> Column:
    pieces = AutoTokenizer.from_pretrained(ENCODER)(words)["input_ids"]
    encoder = AutoModel.from_pretrained(ENCODER).eval()
    lengths, vectors = np.array(list(map(len, pieces))), np.zeros((len(words), encoder.config.hidden_size), np.float32)
    for length in np.unique(lengths):  # so that nothing is padded
        same = np.flatnonzero(lengths == length)
        for rows in np.array_split(same, len(same) // BATCH + 1):
            with torch.inference_mode():
                vectors[rows] = encoder(torch.tensor([pieces[row] for row in rows])).last_hidden_state.mean(1).numpy()
    return vectors


def main() -> None:
    listed = [*medical_words(), *list(english_words())[:ENGLISH_WORDS]]
    words = sorted({base_of(word) for word in listed if word.isalpha()})
    vectors = encoded(words)
    common = np.argsort([-rate(word) for word in words], kind="stable")[:FITTED_WORDS]
    vectors = normalize(vectors - vectors[common].mean(axis=0))
    components = PCA(DIMENSIONS, svd_solver="full").fit(vectors[common])
    short = normalize(components.transform(vectors) / components.explained_variance_**0.25)  # half whitened
    digits = (np.rint(short * SPREAD * DIMENSIONS**0.5) + VECTOR_ZERO).clip(0, 15).astype(int)
    lines = (f"{word}\t{''.join(f'{digit:x}' for digit in row)}\n" for word, row in zip(words, digits, strict=True))
    VECTORS_FILE.write_bytes(lzma.compress("".join(lines).encode()))
    print(f"{len(words):,} words")


if __name__ == "__main__":
    main()
