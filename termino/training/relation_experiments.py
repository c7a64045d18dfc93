"""The experiments of Roberts et al. 2008. Each returns a report that JSON can hold."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from relext.examples import collect
from relext.features import FeatureSets
from relext.options import RelationOptions
from relext.svm import fit_classifiers, predict
from termino.document import Document
from termino.errors import TerminoError
from termino.evaluation.evaluation import agreement
from termino.evaluation.scores import Scores
from termino.pipeline.pipeline import Pipeline
from termino.progress import progress
from termino.training.relation_study import Outcome, Study
from termino.training.relations import lessons_of

Report = dict[str, Any]

_FARTHEST = 9
_TABLE_4 = ("tok6+atype", "dir", "dist", "str", "pos", "inter", "event")
_WITHOUT_TAGS = ("word6+atype", "dir", "dist", "str", "inter", "event")
_EVENT = "+".join(_TABLE_4)


def distances(study: Study) -> Report:
    """Table 2."""
    _, relation, distance = study.distances()
    table = np.zeros((len(study.signature.relations), _FARTHEST + 2), int)
    np.add.at(table, (relation, np.minimum(distance, _FARTHEST + 1)), 1)
    rows = dict(zip(study.signature.relations, table, strict=True))
    rows |= {"Total": table.sum(axis=0), "Cumulative total": table.sum(axis=0).cumsum()}
    labels = [*map(str, range(_FARTHEST + 1)), f">{_FARTHEST}"]
    return {
        "experiment": "distances",
        "title": "Relations by the sentence boundaries between their arguments",
        "documents": len(study.documents),
        "counts": {name: dict(zip(labels, row.tolist(), strict=True)) for name, row in rows.items()},
        "remarks": [f"Documents: {len(study.documents):,}"],
    }


def features(study: Study, options: RelationOptions, sets: Sequence[str] = ()) -> Report:
    """Table 4, or the given sets. Without spaCy, it runs the columns that need no part of speech."""
    missing = _missing_parser()
    if sets:
        columns, missing = {name: name for name in sets}, []
    elif missing:
        columns = _cumulative(_WITHOUT_TAGS)
    else:
        columns = _cumulative(_TABLE_4) | {"allgen": "allgen", "notok": "notok"}
    outcomes = _by_features(study, options, columns if sets else columns | {options.features: options.features})
    return _report("features", "Scores by feature set", study, options, outcomes, missing)


def syntax(study: Study, options: RelationOptions) -> Report:
    """Table 5."""
    columns = {"+event": _EVENT, "+dep": f"{_EVENT}+dep", "+syndist": f"{_EVENT}+dep+syndist"}
    own = (options.features, f"{options.features}+dep+syndist")
    outcomes = _by_features(study, options, columns | {name: name for name in own})
    return _report("syntax", "Scores with syntactic features", study, options, outcomes)


def sentences(study: Study, options: RelationOptions, most: int = 5) -> Report:
    """Table 6."""
    outcomes = [study.svm(f"1<=n<={most}", replace(options, sentences=(1, most)))]
    for span in progress(range(most + 1), "Experimenting", "spans"):
        outcome = study.svm(f"n<={span}" if span else "n<1", replace(options, sentences=(0, span)))
        outcomes.append(replace(outcome, x=span))
    return _report("sentences", "Scores by sentence span", study, options, outcomes)


def size(study: Study, options: RelationOptions, sizes: Sequence[int] = ()) -> Report:
    """Table 7: cross-validation on ever larger parts of the corpus, by default its thirds."""
    whole = len(study.documents)
    if any(not study.folds <= count <= whole for count in sizes):
        raise TerminoError(f"a size must be from the number of folds, {study.folds}, to that of documents, {whole}")
    counts = sorted(set(sizes or (max(round(whole * thirds / 3), min(study.folds, whole)) for thirds in (1, 2, 3))))
    outcomes = [replace(study.svm(f"C{count}", options, count), x=count) for count in counts]
    return _report("size", "Scores by corpus size", study, options, outcomes)


def entities(study: Study, options: RelationOptions, recognisers: Iterable[Pipeline]) -> Report:
    """Table 8, and whether it helps to train on recognised entities too.

    `recognisers` has, for each of the study's folds, a pipeline whose tagger has not seen that fold's test documents.
    """
    splits, signature = study.splits(), study.signature
    lessons, places = list(study.lessons), [np.arange(len(study.documents))]
    for (_, test), pipeline in zip(splits, recognisers, strict=True):
        places.append(np.flatnonzero(test))
        lessons += lessons_of([study.documents[place] for place in places[-1]], pipeline, signature.kinds)
    examples = collect(lessons, signature, options)
    doc, is_gold = np.concatenate(places)[examples.doc], examples.doc < len(study.documents)
    outcomes = []
    for name, learn_from, test_on in (
        ("gold entities", is_gold, is_gold),
        ("recognised", is_gold, ~is_gold),
        ("recognised, trained on recognised", ~is_gold, ~is_gold),
        ("recognised, trained on both", is_gold | ~is_gold, ~is_gold),
        ("gold, trained on both", is_gold | ~is_gold, is_gold),
    ):
        tested = []
        for train, test in splits:
            pairs = examples.take(test_on & test[doc])
            classifiers = fit_classifiers(examples.take(learn_from & train[doc]), signature, options)
            tested.append((test, pairs, predict(classifiers, pairs)))
        outcomes.append(study.outcome(name, tested, options))
    return _report("entities", "Scores on gold and recognised entities", study, options, outcomes)


def summary(study: Study, options: RelationOptions, annotators: Sequence[Sequence[Document]] = ()) -> Report:
    """Table 9. `annotators` are two sets of annotations, whose agreement is set beside the scores."""
    missing = _missing_parser()
    papers = {} if missing else {"notok": "notok", "+syndist": f"{_EVENT}+dep+syndist"}
    outcomes = _by_features(study, options, {options.features: options.features} | papers) + study.baselines(options)
    if annotators:
        agreed: dict[str, Scores] = agreement(*annotators).scores
        if "relations" not in agreed:
            raise TerminoError("the two sets of annotations have no relations to agree on")
        outcomes += [Outcome("IAA", [agreed["relations"]]), Outcome("CIAA", [agreed["relations_corrected"]])]
    remarks = ["The columns that start with 'types' are majority baselines.", *missing]
    return _report("summary", "Classifiers, baselines and agreement", study, options, outcomes, remarks)


def _missing_parser() -> list[str]:
    try:
        FeatureSets("pos").check_installed()
    except TerminoError as error:
        return [f"Some of the paper's columns are left out, since {error}"]
    return []


def _cumulative(steps: Sequence[str]) -> dict[str, str]:
    return {"+" * bool(place) + step: "+".join(steps[: place + 1]) for place, step in enumerate(steps)}


def _by_features(study: Study, options: RelationOptions, columns: dict[str, str]) -> list[Outcome]:
    for names in columns.values():
        FeatureSets(names).check_installed()
    steps = progress(columns.items(), "Experimenting", "feature sets", len(columns))
    return [study.svm(name, replace(options, features=names)) for name, names in steps]


def _report(
    name: str, title: str, study: Study, options: RelationOptions, outcomes: list[Outcome], remarks: Sequence[str] = ()
) -> Report:
    method = (
        f"Documents: {len(study.documents):,}, in {study.folds} folds; micro-averaged in a fold, then over folds.",
        "R and F1 count every gold relation. 'In window' leaves out those too many sentences apart to be paired.",
    )
    return {
        "experiment": name,
        "title": title,
        "documents": len(study.documents),
        "folds": study.folds,
        "seed": study.seed,
        "options": vars(options),
        "columns": [outcome.to_dict() for outcome in outcomes],
        "remarks": [*method, *remarks],
    }
