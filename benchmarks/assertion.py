"""Score the assertion flags on given mentions: the NegEx sentences, MACCROBAT and Chia.

python benchmarks/assertion.py DATA [--part development|held-out|all] [--errors]
"""

import argparse
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import timing

import termino
from termino.corpora import read_corpus
from termino.document import Document, Entity

PARTS = ("development", "held-out")
CONTEXT = 90  # characters shown on either side of an error


def part_of(key: str) -> str:
    return PARTS[hashlib.sha256(key.encode()).digest()[0] % 2]


def negex(path: Path) -> Iterator[Document]:
    """A document for each row, named by its part. A phrase that its sentence lacks counts as not flagged."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    keys = [" ".join(row[3].lower().split()) for row in rows]
    previewed = set(keys[::7])  # read before the rules were written, so never held out
    for key, (_, _, phrase, text, negation, time, _) in zip(keys, rows, strict=True):
        pattern = r"\s+".join(map(re.escape, phrase.upper().split()))
        found = re.search(pattern, text) or re.search(pattern, text, re.IGNORECASE)
        if not found:
            text, found = phrase, re.search(r"\S.*", phrase)
        assert found
        entity = Entity("T1", *found.span(), found[0], "Condition")
        entity.negated, entity.historical = negation == "Negated", time == "Historical"
        yield Document(PARTS[0] if key in previewed else part_of(key), text, [entity])


def corpus(folder: Path, schema: str) -> list[Document]:
    """The gold negation signals are left out, or they would give the cues away."""
    return [
        Document(part_of(doc.id.split("_")[0]), doc.text, [e for e in doc.entities if e.type != "Negation"])
        for doc in read_corpus(next(path for path in sorted(folder.iterdir()) if path.is_dir()), schema).documents
    ]


def score(pipeline: termino.Pipeline, gold: list[Document], flag: str, show_errors: bool) -> list[str]:
    """Of the conditions: how many have the flag, and precision, recall and F1."""
    counts: Counter[tuple[bool, bool]] = Counter()
    for truth, document in zip(gold, pipeline.pipe(replace(doc, relations=[]) for doc in gold), strict=True):
        found = {entity.id: entity for entity in document.entities}
        for entity in truth.entities:
            if entity.type == "Condition":
                wanted, given = getattr(entity, flag), getattr(found[entity.id], flag)
                counts[wanted, given] += 1
                if show_errors and wanted != given:
                    before, after = truth.text[: entity.start][-CONTEXT:], truth.text[entity.end :][:CONTEXT]
                    print("missed" if wanted else "wrong", flag, " ".join(f"{before}[[{entity.text}]]{after}".split()))
    right, missed, wrong = counts[True, True], counts[True, False], counts[False, True]
    shares = (right, right + wrong), (right, right + missed), (2 * right, 2 * right + missed + wrong)
    return [str(right + missed), *(f"{100 * part / max(whole, 1):.1f}" for part, whole in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--part", choices=[*PARTS, "all"], default="all")
    parser.add_argument("--errors", action="store_true", help="print each mistake")
    options = parser.parse_args()
    corpora = options.data / "corpora"
    sentences = list(negex(corpora / "negex-context" / "rsAnnotations-half.txt"))
    tasks = [
        ("NegEx", "negated", sentences),
        ("NegEx", "historical", sentences),
        ("MACCROBAT", "negated", corpus(corpora / "maccrobat", "maccrobat")),
        ("Chia", "negated", corpus(corpora / "chia", "chia")),
    ]
    pipeline = termino.Pipeline(mode="rules", given_entities=True)
    rows = [
        [name, flag, part, *score(pipeline, [doc for doc in gold if part in (doc.id, "all")], flag, options.errors)]
        for name, flag, gold in tasks
        for part in ([*PARTS, "all"] if options.part == "all" else [options.part])
    ]
    timing.print_table(["Corpus", "Flag", "Part", "Flagged in gold", "Precision", "Recall", "F1"], rows)


if __name__ == "__main__":
    main()
