"""On a real cluster of two executor processes. It needs Java."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import notespan
from notespan.errors import UsageError
from notespan.runs import engine
from notespan.spark import extract
from tests.runs.corpus import answer, asked, note_text

pyspark = pytest.importorskip("pyspark")
pytestmark = pytest.mark.skipif(not (shutil.which("java") or os.getenv("JAVA_HOME")), reason="needs Java")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        scratch = tmp_path_factory.mktemp("spark")
        patch.chdir(scratch)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]")
        session = (
            builder.config("spark.ui.enabled", "false")
            .config("spark.scheduler.minRegisteredResourcesRatio", "1")
            .config("spark.cores.max", "2")
            .getOrCreate()
        )
        yield session
        session.stop()


@pytest.fixture
def frame(spark):
    rows = [(number, "7B", note_text(number) if number else None) for number in range(24)]
    return spark.createDataFrame(
        spark.sparkContext.parallelize(rows, 6), "NOTE_ID long, ward string, text string"
    )


def test_the_local_model_is_loaded_once_in_each_of_two_executors(spark, frame):
    rows = extract(frame, "sdoh", id_column="note_id", keep_columns=["ward"]).collect()
    assert [(row.NOTE_ID, row.ward) for row in rows] == [(number, "7B") for number in range(24)]
    assert (rows[0].outcome, rows[0].reason) == ("failed", "the text is null")
    here = notespan.extract(note_text(5), "sdoh").events[0]
    assert (rows[5].events[0].trigger.start, rows[5].events[0].status.label) == (here.trigger.start, "past")
    assert "text" not in json.loads(rows[5].result)

    def loads(batches):
        import pyarrow

        list(batches)
        info = engine._engine.cache_info()
        yield pyarrow.RecordBatch.from_pydict(
            {"parent": [os.getppid()], "loads": [info.misses], "uses": [info.hits]}
        )

    workers = frame.mapInArrow(loads, "parent long, loads long, uses long").distinct().collect()
    assert len({worker.parent for worker in workers}) == 2
    assert max(worker.loads for worker in workers) == 1
    assert sum(worker.loads + worker.uses for worker in workers) == 6


def test_an_llm_is_asked_once_for_each_note(frame, server):
    server.script = answer
    rows = extract(frame, "sdoh", id_column="note_id", **server.options).collect()
    assert [row.events[0].history[0].text for row in rows[1:4]] == ["in 2001", "in 2002", "in 2003"]
    assert asked(server) == list(range(1, 24))


def test_a_wrong_column_is_an_error_on_the_driver(frame):
    with pytest.raises(UsageError, match="NOTE_ID"):
        extract(frame, "sdoh")


def test_relations_are_a_column(spark, server):
    events = [{"id": 1, "trigger": "Rash", "type": "Effect"}, {"id": 2, "trigger": "aspirin", "type": "Drug"}]
    linked = {"events": events, "links": [{"from": 1, "is": "Caused_by", "to": 2}]}
    server.script = lambda _: linked
    schema = {
        "events": {"Drug": "", "Effect": ""},
        "relations": {"Caused_by": {"from": "Effect", "to": "Drug"}},
    }
    notes = spark.createDataFrame([(1, "Rash on aspirin."), (2, None)], "id long, text string").coalesce(1)
    [relation], none = (row.relations for row in extract(notes, schema, **server.options).collect())
    assert (relation.type, relation.source.text, relation.target.type, none) == (
        "Caused_by",
        "Rash",
        "Drug",
        [],
    )
