import json
import os
import random
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.sparse import csr_matrix

import termino
from relext.classifiers import NO_RELATION, Classifiers
from relext.examples import collect
from relext.features import FeatureSets, PairView, parsing
from relext.links import Signature
from relext.model import RelationModel
from relext.options import RelationOptions, sentence_range
from relext.pairs import candidate_pairs
from relext.svm import fit_classifiers, predict, uneven_margin_svm
from termino.cli import main
from termino.corpora import read_corpus
from termino.corpora.corpus import entity_types, signatures
from termino.document import Document, Entity, Relation
from termino.errors import TerminoError
from termino.evaluation import unlabelled
from termino.evaluation.scoring import score_relations
from termino.model import LexiconRecord, Model, Part
from termino.schema import Schema
from termino.training.relations import given_pipeline, lessons_of, train_relations

PAPER_SETS = [
    "tok6",
    "gentok6",
    "atype",
    "dir",
    "dist",
    "str",
    "pos",
    "root",
    "genpos",
    "inter",
    "event",
    "dep",
    "syndist",
]
CHEFS, DISHES = ["Ada", "Ben", "Cleo", "Dev", "Eva"], ["soup", "pie", "stew", "salad", "curry"]
WORDINGS = [
    ("{chef} cooked the {dish}.", "cooks"),
    ("The {dish} was cooked by {chef}.", "cooks"),
    ("{chef} ate the {dish}.", "eats"),
    ("{chef} ignored the {dish}.", None),
    ("{chef} came in. She cooked {dish}.", "cooks"),
    ("{chef} sat down. It rained. It stopped. She finally tasted {dish}.", "eats"),
]


def kitchen_note(number, wordings=WORDINGS):
    """A note of another schema, with one paragraph in each wording."""
    chance, note = random.Random(number), Document(str(number), "")
    for wording, relation in chance.sample(wordings, len(wordings)):
        words = {"chef": chance.choice(CHEFS), "dish": chance.choice(DISHES)}
        text, ids = wording.format(**words), []
        for kind, word in words.items():
            start = len(note.text) + text.index(word)
            ids.append(f"T{len(note.entities) + 1}")
            note.entities.append(Entity(ids[-1], start, start + len(word), word, kind.title()))
        note.text += text + "\n\n"
        note.relations += [Relation(relation, *ids)] if relation else []
    return note


NOTES = [kitchen_note(number) for number in range(24)]
SCHEMA = Schema.infer(entity_types(NOTES), signatures(NOTES))
SIGNATURE = Signature.of(SCHEMA)


@pytest.fixture(scope="module")
def given(builtin):
    return given_pipeline(SCHEMA, lexicon=builtin)


@pytest.fixture(scope="module")
def spacy_model():
    try:
        parsing.english_parser()
    except TerminoError:
        if os.environ.get("TERMINO_TEST_SPACY"):
            raise
        pytest.skip("spaCy and en_core_web_sm are not installed")


@pytest.fixture(scope="module")
def tiny(make_lexicon):
    return make_lexicon(("C1", "heartburn"))


@pytest.fixture
def corpus_file(tmp_path):
    path = tmp_path / "kitchen.jsonl"
    path.write_text("".join(json.dumps(note.to_dict()) + "\n" for note in NOTES))
    return path


def learn(given, notes=NOTES[:18], min_documents=3, **options):
    return train_relations(lessons_of(notes, given), RelationOptions(**options), min_documents)


def annotator(given, learnt, tmp_path):
    """A pipeline with the model as it comes back from its file."""
    path = tmp_path / "kitchen.model"
    Model(SCHEMA, LexiconRecord.of(given.lexicon, True), {"relations": Part(*learnt.to_part())}).save(path)
    return termino.Pipeline(given.lexicon, path, given_entities=True)


def experiment(*arguments):
    result = CliRunner().invoke(main, ["experiment", *map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    report = json.loads(result.stdout)
    return {column["name"]: column for column in report["columns"]} if "columns" in report else report


@pytest.mark.parametrize("strategy", ["one-against-all", "one-against-one"])
def test_a_stored_model_finds_every_relation_within_its_window(given, tmp_path, strategy):
    pipeline = annotator(given, learn(given, strategy=strategy), tmp_path)
    found = list(pipeline.pipe(unlabelled(NOTES[18:], True)))
    assert score_relations(NOTES[18:], found).overall == (24, 24, 30)
    assert all(0.5 <= relation.score <= 1 for note in found for relation in note.relations)
    assert found[3].relations == pipeline(unlabelled(NOTES[21:22], True)[0]).relations


def test_annotating_agrees_with_the_training_matrix(given):
    options, lessons = RelationOptions(), lessons_of(NOTES, given)
    examples = collect(lessons, SIGNATURE, options)
    classifiers = fit_classifiers(examples, SIGNATURE, options)
    relations = RelationModel(SIGNATURE, options, examples.keys, classifiers).relations(lessons[0].scene)
    assigned = predict(classifiers, examples)
    margins = (examples.matrix @ classifiers.weights + classifiers.bias)[assigned]
    assert relations.score == pytest.approx(1 / (1 + np.exp(-2 * margins)), abs=1e-5)


@pytest.mark.parametrize(
    ("sentences", "expected"), [((0, 0), 1), ((0, 1), 2), ((1, 1), 1), ((1, 5), 2), ((0, 10**12), 3)]
)
def test_pairs_keep_to_the_sentence_range_and_to_their_note(given, sentences, expected):
    text = "Ada made soup. Then pie. It rained. Then stew."
    words = {"Ada": "Chef", "soup": "Dish", "pie": "Dish", "stew": "Dish"}
    entities = [
        Entity(word, text.index(word), text.index(word) + len(word), word, kind) for word, kind in words.items()
    ]
    [scene] = given.scenes([Document("1", text, entities)] * 2)
    pairs = candidate_pairs(scene.batch, scene.rows, SIGNATURE, RelationOptions(sentences=sentences))
    assert len(pairs.arg1) == 2 * expected


def test_entities_that_share_a_span_keep_their_own_relations(given):
    dishes = [Entity("whole", 9, 22, "hot plum cake", "Dish"), Entity("part", 9, 22, "hot plum cake", "Dish")]
    dishes[1].fragments = [(9, 12), (18, 22)]
    note = Document("1", "Ada made hot plum cake.", [Entity("ada", 0, 3, "Ada", "Chef"), *dishes])
    note.relations = [Relation("cooks", "ada", "part")]
    [lesson] = lessons_of([note], given)
    assert [lesson.scene.batch.mentions.details[row]["id"] for row in lesson.links(SIGNATURE).arg2] == ["part"]


def test_pairs_grow_linearly_in_one_long_sentence(given):
    entities = [Entity(str(n), 4 * n, 4 * n + 3, "pie", ("Chef", "Dish")[n % 2]) for n in range(4000)]
    [scene] = given.scenes([Document("1", "pie " * 4000, entities)])
    assert len(candidate_pairs(scene.batch, scene.rows, SIGNATURE, RelationOptions()).arg1) <= 12 * 4000


@pytest.mark.parametrize("tau", [1, 0.5, 0.2])
def test_the_margins_are_uneven_by_tau(tau):
    points = csr_matrix([[1.0, 0.0]] * 5 + [[0.0, 1.0]] * 5)
    weights, bias = uneven_margin_svm(points, np.arange(10) < 5, 100, tau)
    assert (points @ weights + bias)[[0, -1]] == pytest.approx([1, -tau], abs=0.02)


def test_the_likeliest_allowed_class_wins_and_a_rival_sets_a_pair_back():
    classifiers = Classifiers(np.array([[0, NO_RELATION], [1, NO_RELATION]]), None, None)
    margins = np.array([[0.2, 0.9], [0.2, 0.9], [-0.1, -0.5], [0.1, -1], [1.1, -1]])
    allowed = np.array([[1, 1], [1, 0], [1, 1], [1, 1], [1, 1]], bool)
    relation, _ = classifiers.decide(margins, allowed, np.array([-1, -1, -1, 7, 7]))
    assert relation.tolist() == [1, 0, NO_RELATION, NO_RELATION, 0]


def outline_of(given, *texts):
    """For each text, the keys of the pair of its first chef and its last dish."""
    notes = []
    for text in texts:
        found = re.finditer("|".join(CHEFS + DISHES), text)
        kinds = [(each, "Chef" if each[0] in CHEFS else "Dish") for each in found]
        notes.append(
            Document(text, text, [Entity(str(each.start()), *each.span(), each[0], kind) for each, kind in kinds])
        )
    [scene] = given.scenes(notes)
    pairs = candidate_pairs(scene.batch, scene.rows, SIGNATURE, RelationOptions())
    keys, _ = FeatureSets("outline").keys(PairView(scene, pairs, None))
    doc = scene.doc[pairs.arg1]
    return [keys[:, (doc == n) & (pairs.arg1 == pairs.arg1[doc == n].min())][:, -1].tolist() for n in range(len(texts))]


def test_the_outline_reads_past_fillers_and_brackets_and_knows_synonyms(given):
    plain, reworded, with_aside, other = outline_of(
        given,
        "Ada showed pie.",
        "Ada also revealed a very large pie.",
        "Ada (and soup [in a pot], as we saw) showed pie.",
        "Ada was pie.",
    )
    assert plain == reworded == with_aside != other
    assert outline_of(given, "(It was so. 1) It was there. Ada showed pie.") == [plain]


def test_the_outline_of_a_note_is_the_same_among_others(given):
    texts = [
        "(Ada) pie",
        "Ben (stew",
        "soup, stew and pie were Ada, Ben and Eva, respectively",
        "(soup 2) Dev. Then pie",
    ]
    assert outline_of(given, *texts) == [outline_of(given, text)[0] for text in texts]


def test_the_outline_keeps_the_keys_that_stored_models_have(given):
    [keys] = outline_of(given, "Then Ada (ADA) and Ben were given soup, stew or pie, respectively, but not today.")
    assert sum(keys) % 2**32 == 1173473317


def test_a_model_holds_nothing_of_a_rare_name(given):
    def keys(name, min_documents):
        wordings = [("{chef} " + name + " cooked the {dish}.", "cooks")] * 3 + WORDINGS
        return learn(given, [*NOTES[:8], kitchen_note(99, wordings)], min_documents).keys.tolist()

    assert keys("Qzybowski", 3) == keys("Xhumalopo", 3)
    assert keys("Qzybowski", 1) != keys("Xhumalopo", 1)
    assert keys("Margaret Thornton", 3) == keys("Julie Fenwick", 3)


def test_a_model_holds_no_rare_pair_of_frequent_words(given):
    def learn_keys(name, min_documents):
        notes = [
            kitchen_note(
                number, [*WORDINGS, (f"{{chef}} saw the {{dish}}.{' .' * 9} Margaret, Thornton, Julie, Fenwick.", None)]
            )
            for number in range(8)
        ]
        named_note = kitchen_note(99, [(f"{{chef}} {name} cooked the {{dish}}.", "cooks")] * 3)
        return set(learn(given, [*notes, named_note], min_documents).keys.tolist())

    assert learn_keys("Margaret Thornton", 3) == learn_keys("Julie Fenwick", 3)
    assert learn_keys("Margaret Thornton", 1) != learn_keys("Julie Fenwick", 1)


def test_a_corpus_with_one_note_and_no_negative_pair_trains(given, tmp_path):
    note = kitchen_note(0, WORDINGS[:1])
    found = annotator(given, learn(given, [note]), tmp_path)(unlabelled([note], True)[0])
    assert [relation.type for relation in found.relations] == ["cooks"]
    assert learn(given, [replace(note, relations=[])]) is None


def test_feature_sets_have_the_papers_names_and_sizes(given, spacy_model):
    assert FeatureSets("notok").names == ["atype", "dir", "dist", "str", "pos", "inter", "event"]
    assert FeatureSets("allgen-event").names == ["gentok6", "atype", "dir", "dist", "root", "genpos", "inter"]
    lessons = lessons_of([kitchen_note(0, WORDINGS[:1])], given)
    sizes = {name: collect(lessons, SIGNATURE, RelationOptions(name)).matrix.sum() for name in [*PAPER_SETS, "tok2"]}
    # Two words stand between the arguments, so the bag of other words between them is empty.
    expected = {"tok6": 48, "tok2": 16, "gentok6": 48, "atype": 1, "dir": 1, "dist": 2, "event": 5, "syndist": 2}
    assert sizes.items() >= (expected | dict.fromkeys(["str", "pos", "root", "genpos"], 13)).items()


def test_the_dependency_path_sees_past_intervening_words(given, spacy_model, tmp_path):
    learnt = learn(given, features="dep+syndist", sentences=(0, 0))
    note = kitchen_note(0, [("{chef}, who was late, quickly cooked a very large {dish}.", "cooks"), WORDINGS[3]])
    found = annotator(given, learnt, tmp_path)(unlabelled([note], True)[0])
    assert score_relations([note], [found]).overall == (1, 1, 1)


def test_without_spacy_its_features_say_how_to_install_it(monkeypatch, corpus_file):
    monkeypatch.setitem(sys.modules, "spacy", None)
    monkeypatch.setattr(parsing, "english_parser", parsing.english_parser.__wrapped__)
    result = CliRunner().invoke(main, ["experiment", "syntax", str(corpus_file)])
    assert result.exit_code == 1 and "pip install '.[spacy]'" in result.output
    assert list(experiment("features", corpus_file, "--folds", 2))[:2] == ["word6+atype", "+dir"]


def test_annotating_imports_neither_scikit_learn_nor_spacy(builtin):
    code = "import sys, termino; termino.annotate('Aspirin for pain.'); "
    code += "print({'sklearn', 'scipy', 'spacy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


@pytest.mark.parametrize("switches", [[], ["--cross-fit", "--tau", "eats=0.5"]])
def test_train_learns_relations_with_the_entities(corpus_file, tiny, tmp_path, switches):
    path = tmp_path / "kitchen.model"
    arguments = ["train", corpus_file, "-o", path, "--lexicon", tiny.path, "--iterations", 20, *switches]
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    note = termino.Pipeline(tiny, path)("The stew was cooked by Eva.\n\nBen ignored the pie.")
    texts = {entity.id: entity.text for entity in note.entities}
    assert [(each.type, texts[each.arg1], texts[each.arg2]) for each in note.relations] == [("cooks", "Eva", "stew")]


def test_sentence_ranges():
    assert [sentence_range(text) for text in ("1", "1-5", "1 to 5")] == [(0, 1), (1, 5), (1, 5)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--features", "tokens"], "no feature set 'tokens'"),
        (["--sentences", "5-1"], "runs upwards"),
        (["--sentences", "many"], "no number of sentences"),
        (["--tau", "0"], "above 0"),
        (["--cost", "inf"], "finite"),
        (["--tau", "bakes=0.5"], "does not have"),
        (["--folds", "100"], "folds"),
        (["--size", "500"], "a size must be"),
        (["--plot", "curve.gif"], "ends in"),
    ],
)
def test_faulty_options_are_refused(corpus_file, arguments, message):
    result = CliRunner().invoke(main, ["experiment", "size", str(corpus_file), *arguments])
    assert result.exit_code and message in result.output


def test_table_2_counts_relations_by_distance(corpus_file):
    counts = experiment("distances", corpus_file)["counts"]
    assert [counts["cooks"][key] for key in "013"] == [48, 24, 0]
    assert [counts["Cumulative total"][key] for key in ("0", "1", ">9")] == [72, 96, 120]


def test_tables_4_and_5_have_the_papers_columns(corpus_file, spacy_model):
    columns = experiment("features", corpus_file, "--folds", 2)
    assert list(columns) == [
        "tok6+atype",
        "+dir",
        "+dist",
        "+str",
        "+pos",
        "+inter",
        "+event",
        "allgen",
        "notok",
        "default",
    ]
    assert experiment("syntax", corpus_file, "--folds", 2)["+syndist"]["overall"]["within_window"]["f1"] == 1


def test_table_6_counts_unreachable_relations_as_misses(corpus_file, tmp_path):
    columns = experiment("sentences", corpus_file, "--folds", 2, "--most", 3, "--plot", tmp_path / "curve.svg")
    assert [columns[name]["overall"]["recall"] for name in ("n<1", "n<=1", "n<=3")] == pytest.approx([0.6, 0.8, 1])
    assert columns["n<1"]["overall"]["within_window"]["recall"] == 1
    assert (tmp_path / "curve.svg").read_text().count("cooks")


def test_table_7_uses_parts_of_the_corpus(corpus_file):
    columns = experiment("size", corpus_file, "--folds", 2)
    assert {name: column["overall"]["count"] for name, column in columns.items()} == {"C8": 40, "C16": 80, "C24": 120}
    assert "F1 in window" in CliRunner().invoke(main, ["experiment", "size", str(corpus_file), "--folds", "2"]).output


def test_table_8_recognises_entities_in_each_fold(corpus_file, tiny):
    columns = experiment("entities", corpus_file, "--folds", 2, "--jobs", 1, "--lexicon", tiny.path)
    assert [column["overall"]["recall"] for column in columns.values()] == pytest.approx([0.8] * 5)


def test_table_9_has_baselines_and_agreement(corpus_file, tmp_path):
    second = read_corpus(corpus_file).documents
    for note in second:
        lost = note.relations[0].arg1
        note.entities = [entity for entity in note.entities if entity.id != lost]
        note.relations = note.relations[1:]
    other = tmp_path / "second.jsonl"
    other.write_text("".join(json.dumps(note.to_dict()) + "\n" for note in second))
    columns = experiment("summary", corpus_file, "--folds", 2, "--annotators", corpus_file, other)
    scores = {name: column["overall"]["f1"] for name, column in columns.items()}
    assert scores["types"] == 0 < scores["types+order+sentence"] < scores["default"]
    assert (scores["IAA"], scores["CIAA"]) == (pytest.approx(8 / 9), 1)
