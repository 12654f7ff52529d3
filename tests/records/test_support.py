import pytest

from notespan.values import support
from notespan.values.support import DATE, NEGATION, NUMBER, SIDE


def difference(value, note):
    """The evidence is what the note has between « and », or else all of it."""
    text = note.replace("«", "").replace("»", "")
    start, end = (note.index("«"), note.index("»") - 1) if "«" in note else (0, len(text))
    return support.difference(value, [support.EvidenceReader(text, "2031-05-09 08:00").cite(start, end)])


@pytest.mark.parametrize(
    ("value", "note", "expected"),
    [
        ("Apixaban 2.5 mg", "Started apixaban 5 mg bd.", NUMBER),
        ("Apixaban 5 mg three times a day", "Started apixaban 5 mg bd.", NUMBER),
        ("Smokes ten a day", "Smokes 20 a day.", NUMBER),
        ("Aged 67", "I am seventy six.", NUMBER),
        ("Digoxin 125 mg", "Digoxin 125 micrograms.", NUMBER),
        ("Review in 6 months", "Review in six weeks.", NUMBER),
        ("Sodium 4.1", "Sodium 131, potassium 4.1.", NUMBER),
        ("Aspirin 80 mg", "Takes aspirin 75 mg and atorvastatin 80 mg.", NUMBER),
        ("Troponin >5", "Troponin <5.", NUMBER),
        ("Fracture of L4", "Fracture of L5.", NUMBER),
        ("CRP 140", "«CRP» 14.", NUMBER),
        ("Clinic on 3 June", "Clinic on 3 July.", DATE),
        ("Clinic on 04/03/2031", "Clinic on 03/04/2031.", DATE),
        ("Clinic on 12 March 2032", "Clinic on 2031-03-12.", DATE),
        ("Clinic on Monday", "Clinic on Friday.", DATE),
        ("Fell on 8 May", "Fell today.", DATE),
        ("Right hip fracture", "Fracture of the left hip.", SIDE),
        ("Right hip fracture", "Hip fracture.", SIDE),
        ("Bilateral effusions", "Left effusion.", SIDE),
        ("Left knee pain", "Right knee pain and left ankle swelling.", SIDE),
        ("Right knee pain", "All right, so the left knee hurts.", SIDE),
        ("R hip pain", "L hip pain.", SIDE),
        ("Chest pain", "She denies «chest pain».", NEGATION),
        ("No chest pain", "She has chest pain.", NEGATION),
        ("No cough", "No fever but has a cough.", NEGATION),
        ("No cough", "Cough, no fever.", NEGATION),
        ("No asthma", "No diabetes, has asthma.", NEGATION),
        ("Rash", "No fever, cough or «rash».", NEGATION),
        ("Vomiting", "Denies nausea, «vomiting», diarrhoea.", NEGATION),
        ("Pneumonia", "There is no evidence of\n«pneumonia» today.", NEGATION),
        ("Pulmonary embolism", "«Pulmonary embolism» was ruled out.", NEGATION),
        ("Pulmonary embolism", "CTPA negative for «pulmonary embolism».", NEGATION),
        ("Embolism excluded", "CT confirms embolism.", NEGATION),
        ("Troponin positive", "Troponin negative.", NEGATION),
        ("Murmur", "A «murmur» is not heard.", NEGATION),
        ("Smoker", "Never smoked.", NEGATION),
        ("Smoker", "Non-«smoker».", NEGATION),
        ("Smoker", "«Smoking»: no", NEGATION),
        ("Has complications", "«Complications:»\nNone", NEGATION),
        ("She smokes.", "Doctor: «Do you smoke?»\nPatient: No.", NEGATION),
        ("She smokes.", "Doctor: Do you smoke?\nPatient: «No, never.»", NEGATION),
        ("She does not smoke.", "Doctor: Do you smoke?\nPatient: Yes.", NEGATION),
        ("Febrile", "Afebrile overnight.", NEGATION),
        ("Stable angina", "Unstable angina.", NEGATION),
        ("He drives", "He doesn't drive.", NEGATION),
        ("No pneumonia", "Pneumonia with no effusion.", NEGATION),
        ("She does smoke and does not drink.", "She does not smoke and does not drink.", NEGATION),
        ("She quit work and went back.", "She quit work and never went back.", NEGATION),
        ("Bilateral swelling, worse on the left", "Bilateral swelling, worse on the right.", SIDE),
        ("Creatinine 90, later 150", "Creatinine 150, later 90.", NUMBER),
        ("发热", "无«发热»。", NEGATION),
    ],
)
def test_a_value_that_misstates_its_evidence_is_caught(value, note, expected):
    assert difference(value, note) == expected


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
