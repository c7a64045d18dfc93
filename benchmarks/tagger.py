"""Tagging speed beside python-crfsuite's tagger, with the same features, on notes that neither has seen.

Models are trained on the example corpus, or on --corpus. Both taggers start from notes that the rules have matched,
and both pay for their features. termino also works out each span's confidence. Its default model has word vectors,
which CRFsuite takes as weighted attributes; without the network, neither has them and the weights are the same too.
"""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from timing import arguments, count_words, cpu_timed, print_table, read_notes  # isort: skip (it limits threads)

import numpy as np
import pycrfsuite

from termino import Document, Pipeline
from termino.batch import Batch
from termino.columns import objects
from termino.corpora import read_corpus
from termino.tagging.crf import Crf
from termino.tagging.evidence import Evidence
from termino.tagging.network import vectors_of
from termino.tagging.spans import Spans
from termino.text.hashing import hash_words
from termino.text.inflection import base_of
from termino.text.tokens import batches
from termino.training.attributes import Attributes
from termino.training.crfsuite import item_sequences, read_weights, write_crfsuite_model
from termino.training.knowledge import vectors
from termino.training.run import tagger_data
from termino.training.settings import Settings

EXAMPLES = Path(__file__).parent.parent / "examples" / "corpus"

Items = Callable[[Attributes, Evidence], Iterable[Sequence[object]]]


def vector_attributes(words: Sequence[str]) -> np.ndarray:
    rows = vectors_of(vectors(), hash_words(list(map(base_of, words)))).tolist()
    return objects([{f"v{place}": value / 4 for place, value in enumerate(row) if value} for row in rows])


def items_with_vectors(attributes: Attributes, evidence: Evidence) -> Iterable[list[dict[str, float]]]:
    by_token = iter(evidence.batch.vocabulary.column(vector_attributes)[evidence.batch.corrected])
    return (
        [dict.fromkeys(names, 1.0) | next(by_token) for names in row] for row in item_sequences(attributes, evidence)
    )


def ours(crf: Crf, matched: list[Batch]) -> list[Spans]:
    return [crf.spans(crf.evidence(batch, crf.gazetteer.find(batch))) for batch in matched]


def theirs(crf: Crf, attributes: Attributes, items: Items, model: Path, matched: list[Batch]) -> list[np.ndarray]:
    tagger, evidence = pycrfsuite.Tagger(), (crf.evidence(batch, crf.gazetteer.find(batch)) for batch in matched)
    with tagger.open(str(model)):
        return [
            np.array([int(label) for row in items(attributes, each) for label in tagger.tag(row)]) for each in evidence
        ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--corpus", type=Path, default=EXAMPLES, help="the corpus to train on")
    parser.add_argument("--schema", help="its schema")
    options = parser.parse_args()
    texts = read_notes(options.data, options.notes)
    rules, documents = Pipeline(options.lexicon, mode="rules"), read_corpus(options.corpus, options.schema).documents
    matched = [rules.matched(group) for group in batches((Document("", text), len(text)) for text in texts)]
    words, rows, weights = count_words(texts), [], None
    for name, settings, items in (
        ("Without the network", Settings().without("network"), item_sequences),
        ("Default", Settings(), items_with_vectors),
    ):
        data = tagger_data(documents, rules, settings)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model")
            write_crfsuite_model(items(data.attributes, data.evidence), data.labels, settings, path)
            weights = weights or read_weights(path, data.attributes, data.label_count)
            part = data.part(weights)
            their_seconds = cpu_timed(theirs, Crf(part), data.attributes, items, path, matched)[1]
        # A new `Crf` has no word scored yet.
        seconds = np.median([cpu_timed(ours, Crf(part), matched)[1] for _ in range(options.rounds)])
        speeds = (f"{words / each / 1000:,.0f}" for each in (seconds, their_seconds))
        rows.append((name, *speeds, f"{their_seconds / seconds:.1f}"))
    print_table(["Model", "termino, thousand words/s", "python-crfsuite", "Times as fast"], rows)
    print(f"On {words:,} words with {data.label_count} labels")


if __name__ == "__main__":
    main()
