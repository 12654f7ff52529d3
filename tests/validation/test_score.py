import json

import pytest

import notespan
from notespan.errors import InputError, NotespanWarning
from tests.validation.conftest import write_table

SILENT = "not documented"


@pytest.fixture(scope="module")
def study(hospital, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    drawn = notespan.sample(hospital, folder, variables=["food_need", "pack_years"], index_date="2025-01-01")
    return folder, drawn


def true_of(patient):
    """Of the 20 that we flag, 5 are false. We miss every tenth of those from P100 on."""
    n = int(patient[1:])
    hungry = 5 <= n < 20 or (n >= 100 and n % 10 == 0)
    amount = SILENT if not 20 <= n < 100 else "40" if n % 4 == 0 else "30"
    return {"food_need": "yes" if hungry else SILENT, "pack_years": amount}


def saved(path, drawn, reviewers, changes=None, patients=None, changed="2024-01-01", **fields):
    notes = [
        {
            "id": it,
            "finished": True,
            "reviewers": reviewers.split(),
            "changed": changed,
            "chart": drawn.charts[it],
            "answers": true_of(it) | (changes or {}).get(it, {}),
        }
        | fields
        for it in patients or drawn.drawn
    ]
    path.write_text(
        json.dumps({"format": "notespan-corrections", "version": 2, "kind": "charts", "notes": notes})
    )
    return path


def test_the_figures_are_weighted_back(study, tmp_path, cli):
    folder, drawn = study
    found = notespan.score(answers := saved(tmp_path / "a.json", drawn, "Ann"), folder, by=["site"])
    rest = [it for it in drawn.drawn if it >= "P100"]
    missed = sum(true_of(it)["food_need"] == "yes" for it in rest)
    food = found.answers["food_need"]["yes"]
    assert missed and food[:4] == (20, 20, 5, missed) and food.ppv.value == 0.75
    assert food.sensitivity.value == pytest.approx(15 / (15 + 300 * missed / len(rest)))
    assert food.sensitivity.low < 15 / 45 < food.sensitivity.high
    assert food.specificity.value == pytest.approx(1 - 5 / (385 - 300 * missed / len(rest)))
    smokers = [it for it in drawn.drawn if "P020" <= it < "P100"]
    off = sum(true_of(it)["pack_years"] == "40" for it in smokers) / len(smokers)
    errors = found.numbers["pack_years"]
    assert (errors.mean_error.value, errors.equal.value) == pytest.approx((-10 * off, 1 - off))
    north, south = found.groups["site"].values()
    assert (
        north.answers["food_need"]["yes"].sensitivity.value == 1 > south.answers["food_need"]["yes"].npv.value
    )
    assert north.numbers["pack_years"].largest_error == 0 and north.patients == 200
    assert json.loads(cli("score", answers, folder, "--by", "site", "--json").out) == json.loads(
        json.dumps(found.as_dict())
    )


def test_a_table_gives_what_the_page_gives(study, tmp_path):
    folder, drawn = study
    rows = [{"patient": it} | true_of(it) for it in drawn.drawn]
    spelled = ([it["patient"], it["food_need"].upper(), it["pack_years"].replace(SILENT, "")] for it in rows)
    table = write_table(tmp_path / "t.csv", [["MRN", "Food need", "pack_years"], *spelled])
    wanted = notespan.score(saved(tmp_path / "a.json", drawn, "Ann"), folder).answers
    assert notespan.score(table, folder).answers == notespan.score(rows, folder).answers == wanted


def test_a_table_without_a_sample_is_weighted_by_our_answer(hospital, tmp_path, cli):
    rows = (
        [f"P{n:03}", int(true_of(f"P{n:03}")["food_need"] == "yes")] for n in [*range(20), *range(100, 138)]
    )
    table = write_table(tmp_path / "t.csv", [["patient_id", "food_need"], *rows, ["X", 1]])
    done = cli("score", table, hospital, "--index-date", "2025-01-01", "--json")
    assert json.loads(done.out)["answers"]["food_need"]["yes"]["sensitivity"]["value"] == pytest.approx(
        15 / 55
    )
    assert "are left out (1)" in done.err
    cli("rollup", hospital, "-o", tmp_path / "rows.csv")
    assert "Give the results that it was rolled up from" in cli("score", table, tmp_path / "rows.csv").err


def test_two_reviewers_agree_so_far_and_their_settled_file_stands(study, tmp_path, cli):
    folder, drawn = study
    both = ["P000", "P001", "P010", "P011"]
    ann = saved(tmp_path / "ann.json", drawn, "Ann")
    bo = saved(tmp_path / "bo.json", drawn, "Bo", {"P000": {"food_need": "yes"}}, both)
    with pytest.warns(NotespanWarning, match=r"still disagree on some answers \(1\)"):
        found = notespan.score(tmp_path, folder)
    assert found.answers["food_need"]["yes"].false == 4.5
    agreed = found.agreement["food_need"]
    assert (agreed.patients, agreed.agreed.value, agreed.kappa) == (4, 0.75, 0.5)
    assert "food_need 4 75" in " ".join(cli("score", ann, bo, "--agreement").out.split())
    assert notespan.score(ann, bo).agreement == found.agreement
    saved(tmp_path / "settled.json", drawn, "Ann Bo", {"P000": {"food_need": "yes"}}, changed="2024-02-01")
    settled = notespan.score(tmp_path, folder)
    assert (settled.answers["food_need"]["yes"].false, settled.cautions) == (4, [])
    assert settled.agreement == found.agreement
    assert "two reviewers apart" in cli("score", ann, saved(bo, drawn, "ann"), "--agreement").err


def test_an_unfinished_review_says_so(study, tmp_path, cli):
    folder, drawn = study
    saved(tmp_path / "a.json", drawn, "Ann", patients=[it for it in drawn.drawn if it < "P100"])
    saved(tmp_path / "later.json", drawn, "Ann", patients=["P000"], changed="2024-02-01", finished=False)
    done = cli("score", tmp_path, folder, "--require-ok", "--json")
    assert done.status == 1 and "not finished are left out (1)" in done.err and "up to 300 of" in done.err
    assert json.loads(done.out)["answers"]["food_need"]["yes"]["npv"]["low"] < 0.25


def test_the_report_names_no_patient_and_quotes_no_note(study, tmp_path, cli):
    folder, drawn = study
    answers, report = saved(tmp_path / "a.json", drawn, "Ann"), tmp_path / "report.html"
    assert cli("score", answers, folder, "--by", "site", "--report", report).status == 0
    page = report.read_text(encoding="utf-8")
    assert "<circle" in page and "75 <small>" in page and "&lt;b&gt;N" in page and "2025-01-01" in page
    for private in (*drawn.drawn, "note-", "cough", "runs out", "<b>", "<script", str(tmp_path.parent)):
        assert private not in page
    assert "--overwrite" in cli("score", answers, folder, "--report", report).err
    over_page = cli("score", answers, folder, "--report", folder / "charts.html", "--overwrite")
    assert "would change the input" in over_page.err


def test_the_report_has_the_manifest_and_no_small_group(tmp_path, cli):
    rows = ([n, f"P{n}", "2024-01-01", f"name-{n}", "He smokes."] for n in range(3))
    notes = write_table(tmp_path / "secret.csv", [["id", "patient", "date", "name", "text"], *rows])
    cli("extract", "--schema", "sdoh", notes, "--keep-columns", "name", "-o", results := tmp_path / "r.jsonl")
    truth = [{"patient": f"P{n}", "smoking": "current"} for n in range(3)]
    found = notespan.score(truth, results, by=["name"], report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    manifest = json.loads((tmp_path / "r.jsonl.run/manifest.json").read_text())
    assert manifest["identity"]["weights"] in page and "3 ok" in page
    assert list(found.groups["name"]) == ["(small groups)"] and "name-" not in page and "secret" not in page
    results.write_text(results.read_text() + "\n")
    assert "changed after" in notespan.score(truth, results).run["Manifest"]


def test_a_guideline_without_variables_and_a_frame_of_true_values(tmp_path):
    pandas = pytest.importorskip("pandas")
    falls = notespan.load_guideline({"name": "falls", "events": {"Fall": {"definition": "A fall."}}})
    results = [falls.read_markup(it, str(n)) for n, it in enumerate(["He {fell|Fall}.", "Well.", "Tripped."])]
    for n, result in enumerate(results):
        result.meta = {"patient": str(n), "date": "2024-01-01"}
    truth = pandas.DataFrame({"patient": range(3), "Fall_status": ["mentioned", None, "mentioned"]})
    with pytest.warns(NotespanWarning):
        notespan.sample(results, tmp_path, falls)
        for found in (notespan.score(truth, tmp_path), notespan.score(truth, iter(results), schema=falls)):
            assert found.answers["Fall_status"]["mentioned"].sensitivity.value == 0.5


def test_answers_about_other_notes_are_refused(study, hospital, tmp_path, cli):
    folder, drawn = study
    answers = saved(tmp_path / "a.json", drawn, "Ann", chart="other")
    assert "other notes or another window" in cli("score", answers, folder).err
    assert "which has its weights" in cli("score", answers, hospital).err
    assert "Leave those options out" in cli("score", answers, folder, "--window", 9).err
    assert "is for a chart review" in cli("score", hospital, hospital, "--by", "site").err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"patient": "P000", "food_need": "eats little"}], "row 1: food_need must be one of: yes, past"),
        ([{"patient": "P000", "pack_years": "1,200"}], "plain number"),
        ([{"patient": "P000", "food": "yes"}], "no column is named after a variable"),
        ([{"patient": "0", "food_need": "yes"}], "Ids must match exactly"),
        ([{"patient": "P000", "food_need": it} for it in ("yes", "no")], "two rows that differ"),
    ],
)
def test_a_table_that_cannot_be_used(study, rows, message):
    with pytest.raises(InputError, match=message) as raised:
        notespan.score(rows, study[0])
    assert "eats" not in str(raised.value)


@pytest.mark.filterwarnings("ignore::notespan.errors.NotespanWarning")
def test_an_empty_label_is_unreviewed_only_where_the_table_spells_silence_out(study):
    rows = [{"patient": "P000", "food_need": "yes"}, {"patient": "P001", "food_need": ""}]
    assert notespan.score(rows, study[0]).answers["food_need"]["yes"][1:3] == (2, 1)
    assert list(notespan.score([it | {"pack_years": ""} for it in rows], study[0]).answers) == ["food_need"]
    rows.append({"patient": "P002", "food_need": SILENT})
    assert notespan.score(rows, study[0]).answers["food_need"]["yes"][1:3] == (2, 1)
