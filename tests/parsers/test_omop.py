"""OMOP exports go into a real PostgreSQL, which each run starts for itself."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import notespan
from notespan.errors import NotespanWarning
from tests.marked_up import result

SMOKER = "{Smokes|Tobacco#1 status=current}"
TABLE = """create table note_nlp (
    note_nlp_id integer primary key, note_id integer not null, section_concept_id integer,
    snippet varchar(250), "offset" varchar(50), lexical_variant varchar(250) not null,
    note_nlp_concept_id integer, note_nlp_source_concept_id integer, nlp_system varchar(250),
    nlp_date date not null, nlp_datetime timestamp, term_exists varchar(1), term_temporal varchar(50),
    term_modifiers varchar(2000))"""


@pytest.fixture
def sql():
    """Runs a command in a new server, which listens only on a socket in its own folder."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("needs PostgreSQL")
    programs = Path(found[0]).resolve().parent
    user = "postgres" if os.getuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments, **options):
            ran = subprocess.run([programs / program, *arguments], capture_output=True, cwd=folder, **options)
            assert ran.returncode == 0, ran.stderr
            return ran.stdout.decode()

        data, psql = f"{folder}/data", ("psql", "-XAtq", "-h", folder, "-U", "tester", "postgres", "-c")
        run("initdb", "--no-sync", "-U", "tester", "-A", "trust", "-E", "UTF8", "--locale=C", data, user=user)
        run("pg_ctl", "start", "-wD", data, "-l", "log", "-o", f"-h '' -k {folder}", user=user)
        try:
            yield lambda command: run(*psql, command)
        finally:
            run("pg_ctl", "stop", "-wD", data, "-m", "immediate", user=user)


def test_two_exports_load_into_one_table_with_their_words_unchanged(sql, tmp_path):
    runs = [
        [f"- {SMOKER}", f'={SMOKER}, "café" \\N', "é" * 300 + f" {SMOKER}"],
        [f"{SMOKER}\0{{2\0packs|amount#1}}", f"{SMOKER}\n\\.\n{{a lot|amount#1}}"],
    ]
    sql(TABLE)
    for run, texts in enumerate(runs):
        path = tmp_path / f"{run}.omop.csv"
        notespan.write_results([result(text, f"{run}{n}") for n, text in enumerate(texts)], path)
        sql(f"\\copy note_nlp from '{path}' with (format csv, header, encoding 'utf8')")
    assert sql(
        "select replace(right(snippet, 20), E'\\n', '/') from note_nlp order by note_id"
    ).splitlines() == [
        "- Smokes",
        '=Smokes, "café" \\N',
        "é" * 13 + " Smokes",
        "Smokes 2 packs",
        "Smokes/ ./a lot",
    ]


def test_parquet_has_integer_note_ids_unless_one_is_no_integer(tmp_path):
    import pyarrow.parquet as pq

    def exported(*ids):
        path = tmp_path / "a.omop.parquet"
        notespan.write_results([result(SMOKER, it) for it in ids], path, overwrite=True)
        return pq.read_table(path).to_pydict()

    assert exported("7", "-8", "9.0")["note_id"] == [7, -8, 9]
    assert exported("7", "8")["note_nlp_id"] == exported("7", "8")["note_nlp_id"]
    with pytest.warns(NotespanWarning, match="bigint"):
        assert exported(str(2**31))["note_id"] == [2**31]
    with pytest.warns(NotespanWarning, match="is an integer"):
        assert exported("7", "a")["note_id"] == ["7", "a"]
