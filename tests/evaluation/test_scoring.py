import random
from itertools import permutations

import pytest
from seqeval.metrics import classification_report

from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.writer import write_lexicon
from termino.corpora import read_corpus
from termino.document import Document, Entity, Relation
from termino.errors import TerminoError
from termino.evaluation import (
    ConceptComparer,
    Counts,
    Evaluation,
    Scope,
    Scores,
    cross_validate,
    evaluate,
    mean_over_folds,
    score_entities,
    score_relations,
    split_folds,
    unlabelled,
)
from termino.evaluation.mistakes import mistakes
from termino.schema import Schema

TEXT = "abcdefghijklmnopqrstuvwxyz"


def entity(start, end, kind="A", **fields):
    return Entity(f"{kind}{start}", start, end, TEXT[start:end], kind, **fields)


def notes(*entities, relations=()):
    return [Document("1", TEXT, list(entities), [Relation(*relation) for relation in relations])]


@pytest.mark.filterwarnings("ignore:np.append converted:FutureWarning:seqeval")  # raised by the reference library
def test_scores_agree_with_seqeval(tmp_path):
    rng = random.Random(1)
    tags = ["O", "O", "O", "B-A", "I-A", "B-B", "I-B", "B-C"]
    gold = [rng.choices(tags, k=rng.randint(1, 12)) for _ in range(200)]
    predicted = [[tag if rng.random() < 0.8 else rng.choice(tags) for tag in sentence] for sentence in gold]

    def read(sentences):
        (tmp_path / "n.conll").write_text("\n\n".join("\n".join(f"w {tag}" for tag in each) for each in sentences))
        return read_corpus(tmp_path / "n.conll").documents

    scores = score_entities(read(gold), read(predicted))
    ours = {name: counts.measures for name, counts in scores.by_type.items()}
    ours |= {"micro avg": scores.overall.measures, "macro avg": scores.macro}
    theirs = classification_report(gold, predicted, output_dict=True)
    assert len(ours) == 5
    for name, measures in ours.items():
        assert measures == pytest.approx([theirs[name][key] for key in ("precision", "recall", "f1-score")])


def test_an_overlapping_prediction_counts_once():
    gold, predicted = notes(entity(0, 3), entity(4, 8), entity(9, 10)), notes(entity(0, 8), entity(8, 9))
    assert score_entities(gold, predicted).overall == (0, 2, 3)
    assert score_entities(gold, predicted, overlap=True).overall == (1, 2, 3)


def test_overlap_pairs_as_many_as_exhaustive_search():
    rng = random.Random(2)
    for _ in range(200):
        # Odd against even starts, so that no pair is exact.
        gold, predicted = (
            [entity(start, start + rng.randint(1, 7)) for start in rng.sample(range(odd, 18, 2), 4)] for odd in (0, 1)
        )
        best = max(
            sum(one.start < other.end and other.start < one.end for one, other in zip(gold, order, strict=True))
            for order in permutations(predicted)
        )
        assert score_entities(notes(*gold), notes(*predicted), overlap=True).overall.correct == best


@pytest.mark.parametrize(
    ("gold", "predicted", "same"),
    [
        ("D1", "MESH:D1", True),
        ("MESH:D1", "D1", True),
        ("D1|D2", "MESH:D2", True),
        ("HP_01", "HP:01", True),
        ("OMIM:1", "SNOMED:1", False),
        ("D1", "D11", False),
        ("-1", None, True),
        (None, "D1", False),
        ("D1", None, False),
    ],
)
def test_concept_ids(gold, predicted, same):
    assert ConceptComparer()(gold, predicted) is same


def test_the_lexicon_knows_retired_ids_and_other_systems(tmp_path):
    source, codes = Source("test"), [("MESH", "D1"), ("HP", "9")]
    record = ConceptRecord("HP:2", "gout", source, [Term("gout", source)], "Condition", codes=codes, replaces=["HP:1"])
    write_lexicon([record], tmp_path / "l.db", Schema.load())
    same = ConceptComparer.from_lexicon(tmp_path / "l.db", ["HP:2", None])
    assert [same(gold, "HP:2") for gold in ("HP:1", "D1", "HP:9", "HP:3")] == [True, True, False, False]


def test_relations_need_direction_and_both_arguments():
    a, b, c = entity(0, 1), entity(2, 3), entity(4, 6)
    gold = notes(a, b, c, relations=[("r", "A0", "A2"), ("r", "A0", "A4")])
    predicted = notes(a, b, entity(5, 6), relations=[("r", "A0", "A2"), ("r", "A2", "A0"), ("r", "A0", "A5")])
    assert score_relations(gold, predicted).overall == (1, 3, 2)
    assert score_relations(gold, predicted, overlap=True).overall == (2, 3, 2)
    assert score_relations(gold, predicted, shared_only=True).overall == (1, 2, 1)


def test_only_what_the_corpus_labels_is_scored():
    a, b, c = entity(0, 1, negated=True), entity(2, 3, "B"), entity(4, 5, "C")
    gold = notes(a, b, relations=[("r", "A0", "B2")])
    relations = [("r", "A0", "B2"), ("r", "B2", "A0"), ("s", "A0", "B2")]
    result = evaluate(gold, notes(a, entity(2, 3, "B", negated=True), c, relations=relations))
    assert [result.scores[name].overall for name in ("exact", "flags", "relations")] == [
        (2, 2, 2),
        (1, 1, 1),
        (1, 1, 1),
    ]
    assert "C 1" in result.remarks[0]
    assert "exact_id" not in result.scores


def test_nested_predictions_count_only_where_the_corpus_nests():
    outer, inner = entity(0, 9), entity(3, 9, parent="A0")
    in_unscored = [entity(10, 20, "B"), entity(12, 14, parent="B10")]
    predicted = notes(outer, inner, *in_unscored)
    assert evaluate(notes(outer), predicted).scores["exact"].overall == (1, 2, 1)
    assert evaluate(notes(outer), predicted, Scope(nested=True)).scores["exact"].overall == (1, 3, 1)
    assert evaluate(notes(outer, inner), predicted).scores["exact"].overall == (2, 3, 2)


def test_types_can_be_renamed_or_ignored():
    gold = notes(entity(0, 1, "X"), entity(2, 3, "Y"))
    predicted = notes(entity(0, 1), entity(2, 3), entity(4, 5, "Negation"), entity(6, 7, "B"))

    def counts(**scope):
        return evaluate(gold, predicted, Scope(**scope)).scores["exact"].overall

    assert "--rename" in evaluate(gold, predicted).remarks[0]
    assert counts(rename={"X": "A", "Y": "A"}) == (2, 2, 2)
    assert counts(rename={"A": "X"}, types=["X"]) == (1, 2, 1)
    assert counts(ignore_types=True) == (2, 3, 2)
    assert counts(ignore_types=True, types=["A"]) == (2, 2, 2)
    with pytest.raises(TerminoError, match="no type Z to score; the choices are X, Y"):
        counts(types=["Z"])


def test_the_pipeline_never_sees_the_answers():
    gold = notes(entity(0, 1, concept="D1", negated=True), relations=[("r", "A0", "A0")])
    assert unlabelled(gold) == notes()
    assert unlabelled(gold, given_entities=True) == notes(entity(0, 1))


def test_errors_are_classed():
    gold = notes(entity(0, 2, concept="D1"), entity(3, 6), entity(7, 9, "B"), entity(10, 12))
    predicted = notes(entity(0, 2, concept="D2"), entity(4, 6), entity(7, 9), entity(14, 16))
    found = list(mistakes(evaluate(gold, predicted)))
    assert [each.kind for each in found] == ["wrong id", "wrong span", "wrong type", "missed", "spurious"]
    assert found[1].context == "abc[[def]]ghijklmnopqrstuvwxyz"


def test_the_interval_is_that_of_a_proportion():
    scores = Scores([{"A": Counts(number < 80, 1, 1)} for number in range(100)])
    assert scores.interval() == pytest.approx((0.8 - 1.96 * 0.04, 0.8 + 1.96 * 0.04), abs=0.015)
    assert scores.interval() == scores.interval("A")
    assert Scores(scores.documents[:1]).interval() is None


def test_folds_test_each_document_once_and_keep_copies_together():
    documents = [Document(str(number), f"text {number % 10}") for number in range(20)]
    folds = split_folds(documents, 3)
    assert sorted(int(each.id) for _, test in folds for each in test) == list(range(20))
    assert all({each.text for each in train}.isdisjoint(each.text for each in test) for train, test in folds)
    assert folds == split_folds(documents, 3) != split_folds(documents, 3, seed=1)
    assert cross_validate(documents, lambda train, test: (train, test), 3, jobs=2) == folds
    with pytest.raises(TerminoError, match="11 folds"):
        split_folds(documents, 11)


def test_pooling_and_averaging_folds_differ():
    first, second = notes(entity(0, 1)), notes(entity(0, 1), entity(2, 3), entity(4, 5))
    folds = [evaluate(first, first), evaluate(second, notes())]
    assert Evaluation.pooled(folds).scores["exact"].overall.recall == 0.25
    assert mean_over_folds([fold.scores["exact"] for fold in folds]).recall == 0.5


def test_says_when_a_rename_or_the_relations_meet_nothing():
    pair = entity(0, 1), entity(2, 3)
    gold = notes(*pair, relations=[("r", "A0", "A2")])
    renamed, unrelated = evaluate(gold, notes(*pair), Scope(rename={"Typo": "A"})).remarks
    assert "Typo" in renamed and "--model" in unrelated
    assert evaluate(gold, gold).remarks == []
