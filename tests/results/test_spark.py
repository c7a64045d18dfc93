import json
import shutil
import sys

import pytest

import termino

sql = pytest.importorskip("pyspark.sql", reason="needs the spark extra")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")

TEXTS = ["😀 No pnuemonia.\r\nMorphine was given for chest pain.", "", "Her mother had lung cancer and zorbitis."] * 4


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """Two executors, each a process with a folder of its own."""
    import pyspark

    # A local cluster keeps its executors' folders in Spark's home, so it gets a home of its own.
    home, installed = tmp_path_factory.mktemp("spark"), pyspark.__path__[0]
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(f"{installed}/{name}")
    environment = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.default.parallelism": "2",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "2",
        "spark.sql.warehouse.dir": str(home / "warehouse"),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (environment | {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}).items():
            patch.setenv(name, value)
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        with sql.SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
            yield session


def test_executors_give_the_local_output(spark, tree, tree_pipeline, command, tmp_path):
    from termino.integrations.spark import annotate

    (folder := tmp_path / "driver only").mkdir()
    (folder / "additions.txt").write_text("[terms]\nzorbitis = LOCAL:1 | Condition\n")
    settings = {"lexicon": shutil.copy(tree, folder), "additions": folder / "additions.txt", "codes": ["ICD-10"]}
    gold = (json.dumps(document.to_dict()) for document in tree_pipeline.pipe(TEXTS))
    (folder / "gold.jsonl").write_text("\n".join(gold))
    settings["model"] = folder / "own.model"
    assert command("train", folder / "gold.jsonl", "--lexicon", tree, "-o", settings["model"]).exit_code == 0
    documents = list(termino.Pipeline(**settings).pipe(TEXTS))
    notes = spark.createDataFrame(list(enumerate([*TEXTS, None], 1)), "note int, body string")
    annotate(notes, "body", **settings)  # the same files can be given twice
    results = annotate(notes, "body", **settings)
    shutil.rmtree(folder)  # so the executors have only what was sent

    *rows, null = sorted(results.collect(), key=lambda row: row.note)
    for kind in ("entities", "relations"):
        found = [{"note_id": str(row.note), **each.asDict()} for row in rows for each in row[kind]]
        assert found == termino.to_arrow(documents, kind).drop_columns("note").to_pylist()
    assert rows[0].entities[1].codes == '{"ICD10CM":["J18.9"]}'
    assert ([row.error for row in rows], null.error, null.entities) == ([None] * 12, "the note is null", [])
    assert results.schema["entities"].metadata["model"].startswith("own.model@")


def test_faults_are_told_on_the_driver(spark):
    from termino.integrations.spark import annotate

    notes = spark.createDataFrame([], "id int, text string")
    with pytest.raises(termino.TerminoError, match="no string column 'body'; the columns are id, text"):
        annotate(notes, "body")
    with pytest.raises(termino.TerminoError, match="no such lexicon"):
        annotate(notes, lexicon="missing.db")
    with pytest.raises(termino.TerminoError, match="column name 'error'"):
        annotate(notes.withColumnRenamed("id", "error"))


def test_a_worker_opens_the_lexicon_once(tree, monkeypatch):
    import pyarrow
    import pyspark

    from termino.integrations import spark

    monkeypatch.setattr(pyspark.SparkFiles, "get", str)
    recipe = json.dumps([termino.__version__, {"lexicon": str(tree)}, {}])
    for _ in range(2):
        list(spark._annotate_partition(recipe, "text", [pyarrow.record_batch({"text": TEXTS})] * 2))
    assert spark._pipeline.cache_info()[:2] == (3, 1)
