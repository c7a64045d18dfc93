"""Scores as plain-text tables, in percent."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate

from termino.evaluation.evaluation import Evaluation
from termino.evaluation.folds import mean_over_folds
from termino.evaluation.mistakes import Mistake
from termino.evaluation.scores import Counts, Measures, Scores

TITLES = {
    "exact": "Exact span",
    "overlap": "Overlapping span",
    "exact_id": "Exact span and id",
    "overlap_id": "Overlapping span and id",
    "flags": "Flags of found entities",
    "relations": "Relations",
    "relations_corrected": "Relations of found entities",
}
_AGREEMENT_TITLES = TITLES | {"flags": "Flags of shared entities", "relations_corrected": "Relations, corrected"}


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Names on the left, figures on the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    alignment = ["left", *["right"] * (len(header) - 1)] if cells else None
    return tabulate(cells, header, disable_numparse=True, colalign=alignment)


def scores_table(title: str, scores: Scores, folds: Sequence[Scores] = ()) -> str:
    """With `folds`, of which `scores` is the pool, a last row has their mean."""
    rows: list[list[object]] = []
    for name, counts in _rows(scores):
        figures = [*_percents(counts.measures), _interval(scores, name), counts.gold, counts.predicted, counts.correct]
        rows.append([name or "All", *figures])
    if len(rows) > 2:
        rows.append(["Mean of types", *_percents(scores.macro)])
    if folds:
        rows.append(["Mean of folds", *_percents(mean_over_folds(folds))])
    return table([title, "P", "R", "F1", "F1 95% CI", "Gold", "Predicted", "Correct"], rows)


def evaluation_text(evaluation: Evaluation, folds: Sequence[Evaluation] = ()) -> str:
    tables = [
        scores_table(TITLES[name], scores, [fold.scores[name] for fold in folds])
        for name, scores in evaluation.scores.items()
    ]
    return _page(evaluation, tables)


def agreement_text(evaluation: Evaluation) -> str:
    tables = [
        table(
            [_AGREEMENT_TITLES[key], "IAA", "95% CI", "First", "Second", "Both"],
            [
                [name or "All", *_percents([each.f1]), _interval(scores, name), each.gold, each.predicted, each.correct]
                for name, each in _rows(scores)
            ],
        )
        for key, scores in evaluation.scores.items()
    ]
    return _page(evaluation, tables)


def mistake_text(mistake: Mistake) -> str:
    sides = [f"  {side:<10} {getattr(mistake, side)}" for side in ("gold", "predicted") if getattr(mistake, side)]
    heading = f"{mistake.document} {mistake.start}-{mistake.end}: {mistake.kind}"
    return "\n".join([heading, *sides, f"  {'context':<10} {mistake.context}"])


def _page(evaluation: Evaluation, tables: list[str]) -> str:
    return "\n\n".join([*tables, "\n".join([f"Documents: {len(evaluation.gold):,}", *evaluation.remarks])])


def _rows(scores: Scores) -> list[tuple[str | None, Counts]]:
    """Each type, and unless there is only one, all together."""
    rows: list[tuple[str | None, Counts]] = [*scores.by_type.items()]
    return rows if len(rows) == 1 else [*rows, (None, scores.overall)]


def _percents(fractions: Measures | Sequence[float]) -> list[str]:
    return [f"{100 * fraction:.1f}" for fraction in fractions]


def _interval(scores: Scores, name: str | None) -> str:
    return "-".join(_percents(scores.interval(name) or ()))
