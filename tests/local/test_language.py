import csv
import json
import shutil

import pytest

import notespan
from notespan.extractors.local.extractor import SHIPPED
from notespan.extractors.local.language import language_checked, languages_of
from notespan.model import Result

SPANISH = "Paciente de 45 años que vive con su esposa. Niega tabaco, alcohol y drogas."
POLISH = (
    "Pacjent mieszka sam na trzecim piętrze, od roku nie pracuje, papierosy rzucił przed dziesięciu laty."
)
ENGLISH = "She lives with her husband and works as a teacher. She quit smoking in 2015. "


def outcome(text, *languages):
    return language_checked(Result(id="a", text=text), languages or ["en"]).outcome


def test_the_built_in_model_fails_a_spanish_note_and_says_what_to_do():
    result = notespan.extract("Niega tabaco, alcohol y drogas.", schema="sdoh-n2c2")
    assert (result.outcome, result.events) == ("failed", [])
    assert "language" in result.reason and "--model" in result.reason and "Niega" not in result.reason


@pytest.mark.parametrize(
    "text",
    [
        SPANISH * 30,
        POLISH,
        "NIEGA ALCOHOL",
        "No fuma.",
        "Duerme en la calle.",
        "Cocaína inhalada en el pasado.",
        "SOCIAL HISTORY: Niega tabaco. Vive con su madre.",
        "Nega tabagismo e etilismo.",
        "Pas de tabac, pas d'alcool.",
        "Kein Nikotin, kein Alkohol.",
        "Không hút thuốc, không uống rượu.",
        "吸烟20年，BP 120/80 mmHg",
        "Не курит.",
        "لا يدخن",
    ],
)
def test_other_languages_fail(text):
    assert outcome(text) == "failed"


@pytest.mark.parametrize(
    "text",
    [
        "NON SMOKER NON DRINKER",
        "Tob neg, EtOH neg",
        "ALS, DM, CAD",
        "Vit D 19. PAS 1.",
        "Gravida 2, Para 2, Ab 0.",
        "Maria de la Cruz, MD",
        "Fiancée vapes",
        "Vicodin, Percocet, Xanax",
        'Pt states "no tomo alcohol ni drogas" via interpreter',
        "Pt 王小明 smokes",
        "120/80",
    ],
)
def test_terse_english_and_a_few_foreign_words_pass(text):
    assert outcome(text) == "ok"


def test_a_foreign_sentence_in_an_english_note_gives_no_event():
    result = notespan.extract(ENGLISH + "Niega tabaco, alcohol y drogas.", schema="sdoh")
    assert (result.outcome, "Alcohol" in {event.type for event in result.events}) == ("ok", False)
    assert "Tobacco" in {event.type for event in result.events}
    assert all("language" in it.reason for it in result.rejected)
    assert outcome(f"{ENGLISH * 20}\n{SPANISH} {SPANISH} {SPANISH}") == "partial"


def test_a_model_reads_the_languages_that_it_was_trained_on():
    assert languages_of([SPANISH, "Vive solo.", "No fuma."]) == ["es"]
    assert languages_of(["Denies falls.", "Uses a cane.", "Sleeps well."] * 20) == ["en"]
    assert languages_of([ENGLISH, ENGLISH, POLISH]) == ["en", "pl"]
    assert [outcome(text, "es") for text in (SPANISH, "Vive solo.", ENGLISH)] == ["ok", "ok", "failed"]
    assert [outcome(text, "pl") for text in (POLISH, "Nie pali.")] == ["ok", "ok"]


def test_a_card_without_languages_refuses_nothing(tmp_path):
    folder = shutil.copytree(SHIPPED / "sdoh", tmp_path / "model")
    card = json.loads((folder / "model.json").read_text())
    assert card.pop("languages") == ["en"]
    (folder / "model.json").write_text(json.dumps(card))
    assert notespan.extract(SPANISH, schema="sdoh", weights=folder).outcome == "ok"


def test_many_foreign_notes_in_a_row_do_not_stop_a_run():
    results = notespan.extract_many([SPANISH] * 60 + [ENGLISH], schema="sdoh")
    assert [result.outcome for result in results] == ["failed"] * 60 + ["ok"]


def test_no_real_english_note_fails(shared):
    data = shared / "data"
    texts = [path.read_text() for path in data.glob("uw-social-history/*/*.txt")]
    for name, column in [("mts-dialog/train.csv", "section_text"), ("pathology/reports.csv", "text")]:
        with (data / name).open(newline="") as file:
            texts += [row[column] for row in csv.DictReader(file)]
    assert (len(texts), set(map(outcome, texts))) == (1655, {"ok"})
