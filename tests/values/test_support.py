from pathlib import Path

import pytest

from notespan.values import support


def difference(value, note):
    """The evidence is what the note has between « and », or else all of it."""
    text = note.replace("«", "").replace("»", "")
    start, end = (note.index("«"), note.index("»") - 1) if "«" in note else (0, len(text))
    return support.difference(value, [support.EvidenceReader(text, "2031-05-09 08:00").cite(start, end)])


@pytest.mark.parametrize(
    ("value", "note"),
    [
        ("Apixaban 2.5 mg", "Started apixaban 5 mg bd."),
        ("Apixaban 5 mg three times a day", "Started apixaban 5 mg bd."),
        ("Smokes ten a day", "Smokes 20 a day."),
        ("9434765918", "NHS number 9434765919"),
        ("Aged 67", "I am seventy six."),
        ("Digoxin 125 mg", "Digoxin 125 micrograms."),
        ("Review in 6 months", "Review in six weeks."),
        ("Sodium 4.1", "Sodium 131, potassium 4.1."),
        ("Aspirin 80 mg", "Takes aspirin 75 mg and atorvastatin 80 mg."),
        ("Troponin >5", "Troponin <5."),
        ("Fracture of L4", "Fracture of L5."),
        ("Clinic on 3 June", "Clinic on 3 July."),
        ("Clinic on 04/03/2031", "Clinic on 03/04/2031."),
        ("Clinic on 12 March 2032", "Clinic on 2031-03-12."),
        ("Clinic on Monday", "Clinic on Friday."),
        ("Right hip fracture", "Fracture of the left hip."),
        ("Bilateral effusions", "Left effusion."),
        ("Left knee pain", "Right knee pain and left ankle swelling."),
        ("R hip pain", "L hip pain."),
        ("Chest pain", "She denies «chest pain»."),
        ("No chest pain", "She has chest pain."),
        ("No cough", "No fever but has a cough."),
        ("No cough", "Cough, no fever."),
        ("No asthma", "No diabetes, has asthma."),
        ("Rash", "No fever, cough or «rash»."),
        ("Vomiting", "Denies nausea, «vomiting», diarrhoea."),
        ("Pneumonia", "There is no evidence of\n«pneumonia» today."),
        ("Pulmonary embolism", "«Pulmonary embolism» was ruled out."),
        ("Pulmonary embolism", "CTPA negative for «pulmonary embolism»."),
        ("Embolism excluded", "CT confirms embolism."),
        ("Troponin positive", "Troponin negative."),
        ("Murmur", "A «murmur» is not heard."),
        ("Smoker", "Never smoked."),
        ("Smoker", "Non-«smoker»."),
        ("Smoker", "«Smoking»: no"),
        ("Has complications", "«Complications:»\nNone"),
        ("She smokes.", "Doctor: «Do you smoke?»\nPatient: No."),
        ("She smokes.", "Doctor: Do you smoke?\nPatient: «No, never.»"),
        ("She does not smoke.", "Doctor: Do you smoke?\nPatient: Yes."),
        ("Febrile", "Afebrile overnight."),
        ("Stable angina", "Unstable angina."),
        ("He drives", "He doesn't drive."),
        ("No pneumonia", "Pneumonia with no effusion."),
        ("She does smoke and does not drink.", "She does not smoke and does not drink."),
        ("Creatinine 90, later 150", "Creatinine 150, later 90."),
        ("发热", "无«发热»。"),
    ],
)
def test_a_value_that_misstates_its_evidence_is_caught(value, note):
    assert difference(value, note)


@pytest.mark.parametrize(
    ("value", "note"),
    [
        ("Apixaban 5 mg twice daily", "Started apixaban 5mg bd."),
        ("A 76-year-old", "I am seventy six years old."),
        ("Blood pressure 120/80", "It is one twenty over eighty."),
        ("Temperature 98.6", "ninety eight point six"),
        ("Cough for 3 days", "Cough 3/7."),
        ("CRP 40", "CRP 180, falling to 40."),
        ("SpO2 91%", "Sats 91%."),
        ("Type 2 diabetes", "T2DM"),
        ("Clinic on 3 April 2031", "Clinic on 03/04/2031."),
        ("Clinic on 12 March", "Clinic 12/03."),
        ("Began on July 31", "July thirty first."),
        ("Fell on 9 May", "Fell today."),
        ("May need oxygen", "Could need oxygen."),
        ("Left hip pain", "L hip pain."),
        ("Bilateral swelling", "Both ankles are swollen."),
        ("Cough", "No fever but has a «cough»."),
        ("Lives alone", "Non-smoker, «lives alone»."),
        ("Penicillin", "Allergic to penicillin (rash), no anaphylaxis."),
        ("Denies fever and cough", "No fever, cough or rash."),
        ("No fever", "Afebrile."),
        ("Afebrile", "No fever."),
        ("CT showed no embolism", "CT negative for embolism."),
        ("Embolism was excluded", "No embolism on CT."),
        ("Blood cultures: no growth", "Blood cultures negative."),
        ("She does not smoke.", "Doctor: Do you smoke?\nPatient: No."),
        ("She smokes.", "Doctor: Do you smoke?\nPatient: Yes, sadly."),
        ("She quit smoking.", "Doctor: Do you smoke?\nPatient: No, I quit."),
        ("No longer takes ramipril", "Ramipril stopped."),
        ("Pneumonia", "Pneumonia with no effusion."),
        ("No fever, no cough, no rash", "No fever, cough, rash."),
        ("No fever or cough today", "No fever, no cough today."),
        ("I smoke a pipe", "No, I smoke a pipe."),
        ("2. Transplant in 2004", "A transplant in two thousand and four."),
        ("No one is sick", "Nobody is sick."),
        ("Free fluid", "«Free fluid» in the pelvis."),
    ],
)
def test_a_fair_rewording_passes(value, note):
    assert difference(value, note) is None


def flagged(is_wanted):
    lines = (Path(__file__).parent / "support-cases.txt").read_text("utf-8").splitlines()
    cases = [line.replace("⏎", "\n").split(" | ") for line in lines if line and not line.startswith("#")]
    return [difference(value, note) is not None for kind, note, value in cases if is_wanted(kind)]


def test_few_right_statements_are_flagged_and_most_plain_mistakes_are():
    right, wrong = flagged(lambda it: it == "right"), flagged(lambda it: it not in ("right", "judgement"))
    assert sum(right) <= len(right) / 50
    assert sum(wrong) >= len(wrong) * 0.9


@pytest.mark.parametrize(
    ("value", "note", "doubt"),
    [
        ("500 mg od", "500 mg tds", 'it says "od" where its evidence says "tds"'),
        ("Review in two months", "Review in 2/52", 'it says "2 months" where its evidence says "2/52"'),
        ("No cough", "Has a cough.", 'it denies "cough", which its evidence states'),
        ("There are other aches", "There are no other aches", 'it drops "no"'),
        ("Seizures", "Seizures: 0", 'it states "seizures", which its evidence denies'),
    ],
)
def test_a_doubt_names_the_words_that_differ(value, note, doubt):
    assert difference(value, note) == doubt
