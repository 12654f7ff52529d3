"""One quote at a time. In each note, «» marks where the quote belongs."""

import pytest

from notespan.anchoring import Anchorer, Unplaced, anchor

EXACT = [
    ("Normal exam. Tobacco: «no»", "no"),
    ("İİİ visit. «Smokes» daily.", "Smokes"),
    ("Hi\r\n«Smokes»", "Smokes"),
    ("患者每天«吸烟»两包", "吸烟"),
    ("患者不«吸烟»。", "吸烟"),
    ("每天«20支»烟", "20支"),
    ("做了«CT»检查", "CT"),
    ("Smokes 1«ppd».", "ppd"),
    ("Smokes «1»ppd.", "1"),
    ("Smokes 0.5«ppd» x«3» years", "ppd"),
    ("ill x«3 days»", "3 days"),
    ("A nonsmoker, wed to a «smoker».", "smoker"),
    ("A non-smoker, wed to a «smoker».", "smoker"),
    ("A non-«smoker».", "smoker"),
    ("Was 11 pack, now «1 pack».", "1 pack"),
    ("Aged 18-«65» years", "65"),
    ("Quit 3/«2015».", "2015"),
    ("Quit in «2015». 3 kids.", "2015"),
    ("Quit in 2015.«Drinks» now", "Drinks"),
    ("At her «father»'s home", "father"),
    ("Tobacco «(-)», alcohol (+)", "(-)"),
    ("Tobacco: «-»", "-"),
    ("👩‍⚕️ saw him. «🚬» daily", "🚬"),
    ("🚬🚬«smokes»❤️", "smokes"),
    ("He «smokes.» Yes", "smokes."),
    ('He said «"5\'10" tall"»', '"5\'10" tall"'),
    ("\ufeff«Smokes» daily", "Smokes"),
    ("He «smokes» daily", "  smokes\n"),
    ("Dose «10²» units", "10²"),
    ("«smoking»_status", "smoking"),
    ("रोगी «धूम्रपान» करता है", "धूम्रपान"),
    ("Score «-5» today", "-5"),
]
NORMALIZED = [
    ("He «DENIES Alcohol» use", "denies alcohol"),
    ("He «lives\r\n  alone» now", "lives alone"),
    ("Uses «second-hand» goods", "secondhand"),
    ("A «nonsmoker».", "non-smoker"),
    ("Smokes «1ppd».", "1 ppd"),
    ("Takes «5 mg b.i.d».", "5mg BID"),
    ("He «doesn’t smoke».", "doesn't smoke"),
    ("He «doesn't smoke».", "doesnt smoke"),
    ("Smokes «1–2 packs»", "1-2 packs"),
    ("Smokes «½ pack»", "1/2 pack"),
    ("Smokes «1½ packs»", "1 1/2 packs"),
    ("Takes «1,000 mg»", "1000 mg"),
    ("Takes «50 µg»", "50 μg"),
    ("ß İ ﬁ: on «Hauptstraße» now", "HAUPTSTRASSE"),
    ("From «İzmir».", "izmir"),
    ("Has «atrial ﬁbrillation» now", "atrial fibrillation"),
    ("Owns a «cafe\u0301» here", "café"),
    ("Owns a «café» here", "cafe\u0301"),
    ("Has «Sjögren» syndrome", "Sjogren"),
    ("Uses «alco\u00adhol» daily", "alcohol"),
    ("每天«２０支»", "20支"),
    ("患者«吸烟，饮酒»", "吸烟, 饮酒"),
    ("He «smokes» daily", '"smokes"'),
    ("He «smokes» daily", "...smokes…"),
    ("«EF 50%» today", "ef 50%"),
    ("Drinks «≥3 beers»", ">=3 beers"),
    ("«No pets. No stairs».", "no pets, no stairs"),
    ("Quit «> 5 years» ago", ">  5  years"),
    ("Curves of «15°-45°».", "15° 45°"),
    ("«Tobacco: no».", "tobacco - no"),
    ("Has «no\nhistory» of it", "no history"),
]
FUZZY = [
    *((f"Notes «{word}» here.", typo) for word, typo in [
        ("alcohol", "alchol"), ("alcohol", "alcohal"), ("alcohol", "alochol"), ("tobacco", "tobbaco"),
        ("cigarettes", "ciggarettes"), ("marijuana", "marihuana"), ("denies", "denis"),
        ("negative", "negatve"), ("hypertension", "hypertention"), ("fifteen", "fiften"),
        ("nonsmoker", "nonsmokr"), ("diarrhea", "diarrhoea"),
    ]),
    ("Drinks «alchol» daily", "alcohol"),
    ("She «lives with her son».", "lives wiht her son"),
    ("She «lives with her two sons».", "lives with two sons"),
    ("She «works as plumber».", "works as a plumber"),
    ("He «denies tobacco, alcohol» or drugs", "denies alcohol"),
    ("He «denies tobacco or alcohol».", "denies alcohol"),
    ("He «smokes 2 packs of strong cigarettes every day».", "smokes ... every day"),
    ("He «denies any past or present use of alcohol».", "denies…alcohol"),
    ("He «quit in May. He now chews gum».", "quit [...] chews gum"),
    ("He «does not currently smoke.»", "does not smoke."),
    ("He «does not smoke».", "doesn't smoke"),
    ("He «can't work».", "cannot work"),
    ("He «cannot really work».", "can not work"),
    ("Smokes «two packs».", "2 packs"),
    ("For «25 years».", "twenty-five years"),
    ("Takes «.5 mg».", "0.5 mg"),
    ("Has «pain in the left knee».", "pain in left knee"),
    ("«Smokes 1ppd for years»", "smokes 1 ppd years"),
    ("Has «second-hand smoke exposure»", "secondhand smoke exposre"),
    ("She «lives with\r\nher son».", "lives with son"),
    ("İß ﬁ 🚬 «Smokes cigarettes» daily", "smokes cigarttes"),
    ("«患者每天吸烟两包»。", "患者吸烟两包"),
    ("患者«每天吸烟两包»。", "每天吸烟2包"),
]  # fmt: skip

LOOK_ALIKES = """hypertension/hypotension hyperglycemia/hypoglycemia hyperthyroidism/hypothyroidism
    dysphagia/dysphasia abduction/adduction afferent/efferent microcytic/macrocytic nephritic/nephrotic
    perineal/peroneal prednisone/prednisolone hydroxyzine/hydralazine colostomy/colotomy arthritis/arteritis
    urethral/ureteral symptomatic/asymptomatic employed/unemployed employed/employer
    smoker/smoked smoke/smoker mother/brother mother/other father/rather daily/dairy legal/illegal
    regular/irregular infection/injection compliant/complaint cocaine/codeine ethanol/methanol
    intracranial/intercranial hematoma/hepatoma nitrate/nitrite male/female increased/decreased
    drinks/drank sister/sitter widowed/widower milligrams/micrograms mg/mcg ml/mg
    aphasia/aphagia osteoblast/osteoclast malignant/nonmalignant inhalation/exhalation
    quinine/quinidine clonidine/klonopin hemoptysis/hemolysis monthly/bimonthly lactose/lactase
    weekly/weakly ileum/ilium febrile/afebrile palpation/palpitation"""
REFUSED = {
    "changes a number": [
        ("Smokes 2 packs a day", "smokes 3 packs a day"),
        ("Smokes two packs a day", "smokes ten packs a day"),
        ("Smoked for sixty years", "smoked for sixteen years"),
        ("Smoked for eighty years", "smoked for eight years"),
        ("Smokes 1/2 pack daily", "smokes 1 pack daily"),
        ("Smokes 1-2 packs", "12 packs"),
        ("Smokes 12 packs", "1-2 packs"),
        ("Smokes 1-2 packs", "smokes 2 packs"),
        ("Smokes 1 to 2 packs", "smokes 2 packs"),
        ("Smokes 1.5 packs", "15 packs"),
        ("Smokes 1.5 packs", "1-5 packs"),
        ("Takes 5 mg", ".5 mg"),
        ("Takes 5 mg", "takes 50 mg"),
        ("Drinks less than 2 beers", "drinks 2 beers"),
        ("Smokes packs", "smokes 2 packs"),
        ("Drinks twice a week", "drinks once a week"),
        ("Smokes half a pack", "smokes a pack"),
        ("每天吸烟两包", "每天吸烟三包"),
    ],
    "adds or drops a negation": [
        ("He smokes daily", "never smokes daily"),
        ("He does not smoke", "does smoke"),
        ("He doesn't smoke", "does smoke"),
        ("He does smoke", "doesn't smoke"),
        ("He does smoke", "doesnt smoke"),
        ("He has never used drugs", "has used drugs"),
        ("He is a non-smoker", "is a smoker"),
        ("He is a nonsmoker", "is a smoker"),
        ("He is a smoker", "nonsmoker"),
        ("He does not now or at other times smoke", "does ... smoke"),
        ("Stairs: no. Pets: two", "no pets"),
        ("Stairs: no\nPets: two", "no pets"),
        ("Tobacco: yes\nAlcohol: no", "Tobacco: no"),
        ("Tobacco: yes, Alcohol: no", "Tobacco: no"),
        ("Denies tobacco but likes alcohol", "denies alcohol"),
        ("No tobacco, some alcohol", "no alcohol"),
        ("Denies tobacco. Drinks alcohol", "denies ... alcohol"),
        ("It was not effective for pain", "not pain"),
        ("He is un-employed", "is employed"),
        ("He is an ex-smoker", "is an smoker"),
        ("A typical course", "atypical"),
        ("A notable man", "not able"),
        ("患者不吸烟", "患者吸烟"),
        ("患者吸烟多年", "患者不吸烟多年"),
        ("患者否认饮酒史", "患者饮酒史"),
    ],
    "changes a side": [("Pain in the left knee", "pain in the right knee"), ("左侧胸痛明显", "右侧胸痛明显")],
    "changes a sign": [
        ("Smokes <1 ppd", "smokes >1 ppd"),
        ("Smokes <1 ppd", "smokes 1 ppd"),
        ("Smokes <1 ppd", ">1 ppd"),
        ("Is HIV+ now", "HIV-"),
        ("Is HIV- now", "HIV+"),
        ("(+) tobacco", "(-) tobacco"),
        ("Smokes 1/2 pack", "1-2 pack"),
        ("Score 5", "score -5"),
        ("☑ yes ☐ no", "☑ no"),
    ],
    "only part of a word or number": [
        ("A nonsmoker", "smoker"),
        ("He smokes", "smoke"),
        ("Normal exam", "no"),
        ("An 11 pack year history", "1 pack"),
        ("Takes 0.5 mg", "5 mg"),
        ("Takes .5 mg", "5 mg"),
        ("Takes 2.5 mg", "Takes 2"),
        ("Takes 1,500 mg", "500 mg"),
        ("Smokes 1/2 pack", "2 pack"),
        ("Smokes 1/2 pack", "1"),
        ("Smokes 1½ packs", "1"),
        ("Smokes 1-2 packs", "2 packs"),
        ("For twenty-one years", "one years"),
        ("Low B12", "12"),
        ("A NonSmoker", "Smoker"),
        ("Takes 5 mL", "5 m"),
        ("An NSTEMI", "STEMI"),
        ("Class ASAIII", "II"),
        ("Class ASAIII", "ASAII"),
        ("Stage pT12", "pT1"),
        ("He can't", "can"),
        ("Große", "gros"),
        ("Uses alco\u00adhol", "alco"),
        ("吸烟十一年", "一年"),
    ],
    "not in the note": [
        ("Lives alone.", "drinks two beers on weekends"),  # As a model copies from an example.
        ("He has a dog.", "He has a long history of heavy drinking"),
        ("Lives with his wife", "lives with his son"),
        ("Lives with his wife", "lives with her wife"),
        ("Lives with wife", "lives with ex wife"),
        ("Takes 5 mg daily", "takes 5 mcg daily"),
        ("Smokes 2 packs a day", "smokes 2 packs a week"),
        ("Drinks wine and then smokes", "smokes ... wine"),
        ("高血压病史", "低血压病史"),
        ("", "smokes"),
        ("Smokes.", "?"),
    ],
    "empty": [("Smokes daily", ""), ("Smokes daily", " \n")],
}


@pytest.mark.parametrize(
    ("marked", "quote", "match"),
    [
        (marked, quote, match)
        for match, cases in {"exact": EXACT, "normalized": NORMALIZED, "fuzzy": FUZZY}.items()
        for marked, quote in cases
    ],
)
def test_a_quote_is_placed(marked, quote, match):
    text = marked.replace("«", "").replace("»", "")
    start, end = marked.index("«"), marked.index("»") - 1
    [span] = anchor(text, [quote])
    assert span and (span.start, span.end, span.text, span.match) == (start, end, text[start:end], match)


@pytest.mark.parametrize(
    ("text", "quote", "reason"), [(*case, reason) for reason, cases in REFUSED.items() for case in cases]
)
def test_a_quote_is_refused_with_its_reason(text, quote, reason):
    assert Anchorer(text).place([quote]) == [Unplaced(reason)]


@pytest.mark.parametrize("pair", LOOK_ALIKES.split())
def test_a_word_that_looks_alike_is_refused(pair):
    for written, quoted in (pair.split("/"), pair.split("/")[::-1]):
        text = f"There is a long history of {written} in the family."
        assert anchor(text, [quoted, f"a long history of {quoted} in the family"]) == [None, None]


@pytest.mark.parametrize(
    ("before", "quote", "after"),
    [
        ("Stage ", "pT1", "N2MX."),
        ("Stage pT1", "N2", "MX."),
        ("Stage pT1N2", "MX", "."),
        ("Stage yp", "T1", "aN0."),
        ("Stage ", "pT1a", "NXM0."),
        ("Stage pT1a", "NX", "M0."),
        ("Class ASA", "II", "."),
        ("Class ", "ASA", "II."),
        ("Class ", "ASA", "3."),
        ("Former ", "smoker", "Denies alcohol."),
        ("Was pT1N0, and is ", "T1", " still."),
    ],
)
def test_a_word_that_was_run_together_parts_at_its_seams_unless_the_quote_stands_free(before, quote, after):
    (span,) = anchor(before + quote + after, [quote])
    assert (span.start, span.text) == (len(before), quote)
