"""Make lexicons/words/medical.tsv.gz, the medical words that proofreading knows whichever lexicon is in use.

Usage: python -m recipes.word_list DATA_FOLDER
"""

import gzip
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from build_lexicon.builtin import read_builtin
from termino.corpora import read_corpus
from termino.resources import DATA
from termino.text.characters import fold

MIN_NOTES = 3  # a word in fewer notes may be a typing error or a name
PER_BILLION_FOR_A_TERM = 20
WORD = re.compile(r"[a-z]{3,}")


ARTICLES = (  # training sets only
    "bc5cdr/CDR_TrainingSet.PubTator.txt",
    "ncbi-disease/NCBItrainset_corpus.txt",
    "phee/json/train.json",
    "chia/chia_without_scope",
)


def _documents_of_articles(data: Path) -> Iterator[set[str]]:
    for name in ARTICLES:
        for document in read_corpus([data / "corpora" / name]).documents:
            yield set(WORD.findall(fold(document.text)))


def main(data: Path) -> None:
    rates: Counter[str] = Counter()
    in_articles: Counter[str] = Counter()
    for record in read_builtin():
        for word in {word for term in record.terms for word in WORD.findall(fold(term.text))}:
            rates[word] += PER_BILLION_FOR_A_TERM
    with gzip.open(data / "corpora/mtsamples/notes.jsonl.gz", "rt", encoding="utf-8") as lines:
        notes = [WORD.findall(fold(json.loads(line)["text"])) for line in lines]
    counts = Counter(word for note in notes for word in note)
    total = counts.total()
    for word, in_notes in Counter(word for note in notes for word in set(note)).items():
        if in_notes >= MIN_NOTES or word in rates:
            rates[word] += counts[word] * 10**9 // total
    for words in _documents_of_articles(data):
        in_articles.update(words)
    for word, documents in in_articles.items():
        if documents >= MIN_NOTES:
            rates[word] += PER_BILLION_FOR_A_TERM * documents
    with gzip.open(data / "terminologies/mesh-2024/mesh_id_label_mappings.tsv.gz", "rt", encoding="utf-8") as mesh:
        rates.update({word for line in mesh for word in WORD.findall(fold(" ".join(line.split("\t")[1:3])))})
    table = "".join(f"{word}\t{rate}\n" for word, rate in sorted(rates.items()))
    (DATA / "words/medical.tsv.gz").write_bytes(gzip.compress(table.encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
