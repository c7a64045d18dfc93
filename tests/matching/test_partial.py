import itertools
import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import termino
from termino.cli import main
from termino.document import Document, Entity
from termino.matching.viterbi import best_path
from termino.training.matching_experiment import with_typing_errors

TERMS = [
    "white blood cell count normal",
    "lung cancer",
    "breast cancer",
    "ovarian cancer",
    "kidney failure",
    "left ventricular failure",
    "type 2 diabetes mellitus",
    "non-small cell carcinoma",
    "drug allergy",
    "chronic obstructive pulmonary disease",
    "pain after eating",
    "myocardial infarction",
]


@pytest.fixture(scope="module")
def lexicon(make_lexicon):
    return make_lexicon(*((term, term) for term in TERMS))


def found(lexicon, text, **settings):
    entities = termino.Pipeline(lexicon, **settings)(text).entities
    return [(entity.text, entity.concept) for entity in entities if entity.concept]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("normal white cell count", "white blood cell count normal"),
        ("cancer of the lung", "lung cancer"),
        ("cancre of the lung", "lung cancer"),
        ("renal failure", "kidney failure"),
        ("failure of the left ventricle", "left ventricular failure"),
        ("diabetes type II", "type 2 diabetes mellitus"),
        ("kidney severe failure", "kidney failure"),
        ("heart attack", "myocardial infarction"),
    ],
)
def test_other_wordings_find_the_term(lexicon, text, term):
    assert found(lexicon, text) == [(text, term)]
    assert found(lexicon, text, partial=False) == found(lexicon, text, min_score=0.96) == []


@pytest.mark.parametrize(
    "text",
    [
        "ventricular failure",
        "right ventricular failure",
        "cancer of the left lung",
        "type 1 diabetes",
        "diabetes",
        "small cell carcinoma",
        "allergy drug",
        "obstructive pulmonary disease",
        "eating after pain",
        "Examined the lung. Cancer is feared",
        "cancer, not of the lung",
    ],
)
def test_no_side_number_negation_or_detail_is_added_or_lost(lexicon, text):
    assert found(lexicon, text) == []


def test_a_list_gives_each_of_its_terms(lexicon):
    entities = termino.Pipeline(lexicon)("Has breast and ovarian cancer.").entities
    assert [(e.text, e.concept, e.fragments, e.method) for e in entities] == [
        ("breast and ovarian cancer", "breast cancer", [(4, 10), (23, 29)], "partial"),
        ("ovarian cancer", "ovarian cancer", None, "exact"),
    ]


def test_inner_concepts_have_a_parent(rules):
    whole, *inner = rules("left cavernous carotid aneurysm embolisation").entities
    assert (whole.end, whole.type, whole.parent) == (44, "Intervention", None)
    children = {(entity.text, entity.type) for entity in inner if entity.parent == whole.id}
    assert {("left", "Laterality"), ("cavernous carotid", "Locus"), ("aneurysm", "Condition")} <= children


@pytest.mark.parametrize(
    ("text", "misleading"),
    [
        ("diabetes insipidus", "diabetes"),
        ("migraine without aura", "aura"),
        ("pulmonary hypertension", "hypertension"),
        ("insulin resistance", "insulin"),
        ("sinus tachycardia", "sinus"),
        ("pre-eclampsia", "eclampsia"),
        ("septic arthritis", "septic"),
    ],
)
def test_a_word_that_means_something_else_inside_a_term_is_not_nested(rules, text, misleading):
    texts = [entity.text for entity in rules(text).entities]
    assert text in texts
    assert misleading not in texts


@pytest.mark.parametrize("seed", range(200))
def test_viterbi_equals_exhaustive_search(seed):
    chance = random.Random(seed)
    spans = [
        (start := chance.randrange(10), start + chance.randint(1, 4), chance.randint(1, 9)) for _ in range(seed % 9)
    ]

    def total(rows):
        ordered = sorted(spans[row] for row in rows)
        apart = all(left[1] <= right[0] for left, right in itertools.pairwise(ordered))
        return sum(span[2] for span in ordered) if apart else -1

    subsets = (rows for size in range(len(spans) + 1) for rows in itertools.combinations(range(len(spans)), size))
    assert total(best_path(*np.array(spans, int).reshape(-1, 3).T).tolist()) == max(map(total, subsets))


def test_typing_errors_move_the_gold_spans_with_the_text():
    text = "Severe pneumonia followed chickenpox yesterday"
    document = Document("1", text, [Entity("T1", 7, 16, "pneumonia", "C"), Entity("T2", 26, 36, "chickenpox", "C")])
    mistyped = with_typing_errors(document, 1, seed=3)
    assert mistyped.text != text
    assert [entity.text for entity in mistyped.entities] == mistyped.text.split()[1::2]


def test_each_step_of_wangs_table_4_adds_recall(tmp_path, lexicon):
    mentions = ["lung cancer", "lung cancre", "cancer of the lung", "tiredness"]
    entity = {"id": "T1", "start": 0, "type": "Condition"}
    corpus = tmp_path / "gold.jsonl"
    corpus.write_text(
        "\n".join(json.dumps({"id": m, "text": m, "entities": [entity | {"end": len(m)}]}) for m in mentions)
    )
    result = CliRunner().invoke(main, ["experiment", "matching", str(corpus), "--lexicon", str(lexicon.path), "--json"])
    assert [row["R"] for row in json.loads(result.stdout)] == [25, 50, 75]
