import json

SPANS = "T1\tDrug 0 7\tAspirin\nT2\tDrug 12 20\twarfarin\nT3\tInteraction 21 29\tinteract\n"
EVENT = "E1\tInteraction:T3 Cause:T1 Theme:T2\n"


def score(cli, folder, gold, predicted, *more):
    for name, lines in (("gold", gold), ("predicted", predicted)):
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "a.txt").write_text("Aspirin and warfarin interact.")
        (folder / name / "a.ann").write_text(SPANS + lines)
    return cli("score", folder / "gold", folder / "predicted", *more)


def test_relations_are_scored_and_the_official_csv_stays(cli, tmp_path):
    related = score(cli, tmp_path, EVENT + "R1\tWith Arg1:T1 Arg2:T2\n", EVENT, tmp_path / "a.csv", "--json")
    found = json.loads(related.out)
    assert (found["relations"]["gold"], found["relations"]["f1"], found["not_compared"]) == (1, 0, {})
    plain = score(cli, tmp_path, EVENT, EVENT, tmp_path / "b.csv", "--json")
    assert "relations" not in json.loads(plain.out) and "warning" not in plain.err + related.err
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_swapped_roles_are_wrong_in_all_but_the_official_figure(cli, tmp_path):
    swapped = score(cli, tmp_path, EVENT, "E1\tInteraction:T3 Cause:T2 Theme:T1\n", "--json")
    found = json.loads(swapped.out)
    assert [found[name]["f1"] for name in ("overall", "roles", "whole_events")] == [1, 0, 0]


def test_spans_outside_any_event_are_counted(cli, tmp_path):
    fewer = "E1\tInteraction:T3 Cause:T1\n"
    found = json.loads(score(cli, tmp_path, fewer, fewer, "--json").out)
    assert found["not_compared"] == {"spans outside any event": 1}
