from notespan import load_guideline, write_results
from notespan.authoring.optimize.cases import read_cases, share_out
from notespan.model import Note
from notespan.parsers.notes import PATIENT


def test_no_patient_is_in_two_shares(tmp_path):
    sdoh = load_guideline("sdoh")
    notes = [Note(f"n{n}", f"Visit {n}.", {PATIENT: f"p{n % 10}"}) for n in range(40)]
    write_results(map(sdoh.result, notes), tmp_path / "gold.jsonl")
    gold = read_cases(tmp_path / "gold.jsonl", sdoh)
    split = share_out(gold, None, sdoh, held_out=None, test=None)
    train, held_out, test = ({case.gold.meta[PATIENT] for case in share} for share in split)
    assert len(train) + len(held_out) + len(test) == len(train | held_out | test) == 10
    assert split.open_to_show(gold) == split.train
