import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

import termino
from termino.cli import main
from termino.model import Model


@pytest.fixture
def corpus(notes, tmp_path):
    path = tmp_path / "corpus.jsonl"
    path.write_text("".join(json.dumps(note.to_dict()) + "\n" for note in notes))
    return path


@pytest.fixture
def run(corpus, tiny):
    return lambda *more: CliRunner().invoke(main, ["train", *map(str, [corpus, "--lexicon", tiny.path, *more])])


def test_a_model_records_its_settings_and_scores(run, tiny, tmp_path):
    result = run("-o", tmp_path / "m", "--folds", 2, "--jobs", 1, "--without", "affixes,clusters", "--json")
    assert result.exit_code == 0, result.output
    model = Model.load(tmp_path / "m")
    assert list(model.schema.entities) == ["Illness", "Medicine"]
    assert model.lexicon.name == tiny.path.name
    assert "affixes" not in model.settings["tagger"]["groups"]
    assert model.scores["cross_validation"] == json.loads(result.stdout)
    assert model.scores["cross_validation"]["scores"]["exact"]["types"]["Medicine"]["correct"] == 18


def test_ablation_has_a_row_for_each_group(run, corpus):
    without = "bigrams,abbreviations,orthography,affixes,hierarchy,profiles,clusters,section,gazetteer,consistency"
    without += ",network,vectors"
    rows = json.loads(run("--test", corpus, "--ablation", "--without", without, "--json").stdout)
    assert list(rows)[3:] == ["all", "without words", "without any lexicon group"]
    assert rows["all"]["f1"] > 0.95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give -o MODEL"),
        (["--folds", 2, "--without", "colour"], "no feature group 'colour'"),
        (["-o", "no/such/folder/m"], "cannot be written"),
    ],
)
def test_bad_arguments_are_explained(run, arguments, message):
    result = run(*arguments)
    assert result.exit_code and message in result.output


def test_a_corpus_with_no_entities_is_refused(run, corpus, tmp_path):
    corpus.write_text('{"id": "1", "text": "gout", "entities": []}\n')
    assert "no annotated entities" in run("-o", tmp_path / "m").output
    assert not (tmp_path / "m").exists()


def test_saving_from_python_leaves_other_files_alone(tmp_path):
    (corpus := tmp_path / "gold.jsonl").write_text("{}")
    with pytest.raises(termino.TerminoError, match="not an unmodified model"):
        Model.builtin().save(corpus)
    assert corpus.read_text() == "{}"
    Model.builtin().save(corpus, force=True)
    assert corpus.stat().st_mode & 0o077 == 0
    assert Model.load(corpus).parts.keys() == Model.builtin().parts.keys()


def test_a_list_with_none_of_the_models_types_is_refused(make_lexicon):
    model = replace(Model.builtin(), is_builtin=False)
    with pytest.raises(termino.TerminoError, match="needs a lexicon with the types"):
        termino.Pipeline(make_lexicon(("1", "gout", "Problem")), model)
    assert termino.Pipeline(make_lexicon(("1", "gout", "Condition")), model).mode == "hybrid"
