"""Wang's Table 4: what pruning, proofreading and partial matching each add, on clean and on mistyped text."""

import random
import re
import string
import tempfile
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from build_lexicon.build import build_lexicon
from build_lexicon.options import Options
from termino.document import Document
from termino.evaluation import Scope, evaluate, unlabelled
from termino.evaluation.scores import Counts
from termino.pipeline.lexicon import Lexicon
from termino.pipeline.pipeline import Pipeline

_LONG_WORD = re.compile(r"(?<![^\W_])[A-Za-z][a-z]{5,}(?![^\W_])")


def with_typing_errors(document: Document, share: float, seed: int) -> Document:
    """One letter dropped, doubled, swapped or changed in this share of the words of six letters or more."""
    chance = random.Random(f"{seed} {document.id}")
    ends, shifts = [0], [0]

    def mistype(found: re.Match[str]) -> str:
        word = found[0]
        if chance.random() >= share:
            return word
        at = chance.randrange(1, len(word) - 1)
        pair = word[at : at + 2]
        typed = chance.choice([pair[1], pair[0] + pair, pair[::-1], chance.choice(string.ascii_lowercase) + pair[1]])
        ends.append(found.end())
        shifts.append(shifts[-1] + len(typed) - 2)
        return word[:at] + typed + word[at + 2 :]

    def moved(offset: int) -> int:
        return offset + shifts[bisect_right(ends, offset) - 1]

    text = _LONG_WORD.sub(mistype, document.text)
    entities = [
        replace(e, start=moved(e.start), end=moved(e.end), text=text[moved(e.start) : moved(e.end)], fragments=None)
        for e in document.entities
        if moved(e.start) < moved(e.end)
    ]
    return replace(document, text=text, entities=entities, relations=[])


def matching_steps(
    gold: Sequence[Document], sources: Sequence[Path], lexicon: Path | None, scope: Scope, typos: float, seed: int
) -> Iterator[tuple[str, Counts, Counts]]:
    """Each step with its exact-span counts on the clean and the mistyped text. Only sources can be left unpruned."""
    mistyped = [with_typing_errors(document, typos, seed) for document in gold]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        steps = {}
        if sources:
            lexicon, unpruned = Path(folder, "pruned.db"), Path(folder, "unpruned.db")
            build_lexicon(sources, lexicon)
            build_lexicon(sources, unpruned, options=Options(prune=False))
            steps["no pruning"] = Pipeline(unpruned, mode="exact")
        opened = Lexicon(lexicon)
        steps["exact matching"] = Pipeline(opened, mode="exact")
        steps["+ proofreading"] = Pipeline(opened, mode="rules", partial=False)
        steps["+ partial matching"] = Pipeline(opened, mode="rules")
        for name, pipeline in steps.items():
            clean, noisy = (
                evaluate(documents, list(pipeline.pipe(unlabelled(documents))), scope).scores["exact"].overall
                for documents in (gold, mistyped)
            )
            yield name, clean, noisy
