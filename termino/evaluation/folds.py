"""K-fold cross-validation by document."""

import random
from collections.abc import Callable, Sequence

from termino.document import Document
from termino.errors import TerminoError
from termino.evaluation.scores import Measures, Scores
from termino.progress import progress

Fold = tuple[list[Document], list[Document]]  # to train on, to test on


def split_folds(documents: Sequence[Document], folds: int, seed: int = 0) -> list[Fold]:
    """Each document is tested once. Those with the same text share a fold, so that none is tested on its copy."""
    texts = sorted({document.text for document in documents})
    if not 2 <= folds <= len(texts):
        raise TerminoError(f"{folds} folds cannot be made: give from 2 to the number of documents, {len(texts)}")
    random.Random(seed).shuffle(texts)
    fold_of = {text: place % folds for place, text in enumerate(texts)}
    return [
        (
            [document for document in documents if fold_of[document.text] != fold],
            [document for document in documents if fold_of[document.text] == fold],
        )
        for fold in range(folds)
    ]


def cross_validate[T](
    documents: Sequence[Document],
    run: Callable[[list[Document], list[Document]], T],
    folds: int = 10,
    *,
    seed: int = 0,
    jobs: int | None = None,
) -> list[T]:
    """What `run(train, test)` returns for each fold, in order, from `jobs` processes: by default one to a core."""
    from joblib import Parallel, cpu_count, delayed

    calls = [delayed(run)(train, test) for train, test in split_folds(documents, folds, seed)]
    results = Parallel(min(jobs or cpu_count(), folds), return_as="generator")(calls)
    return list(progress(results, "Cross-validating", "folds", folds))


def mean_over_folds(folds: Sequence[Scores], name: str | None = None) -> Measures:
    """Each fold's measures, overall or for one type, averaged as Roberts et al. do. `Scores.pooled` adds the counts.

    A fold with nothing to count has no score, and is left out.
    """
    counts = [fold.overall if name is None else fold.by_type.get(name) for fold in folds]
    return Measures.mean(each.measures for each in counts if each and each.predicted + each.gold)
