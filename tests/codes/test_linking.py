import csv

import pytest

from notespan import load_vocabulary
from notespan.errors import UsageError

TERMS = """code,term
I21,Myocardial infarction
I21,Heart attack
I50,Heart failure
E10,Type 1 diabetes mellitus
E10,Juvenile diabetes
E11,Type 2 diabetes mellitus
E875,Hyperkalemia
E03,Hypothyroidism
S72L,Fracture of left femur
C81,Hodgkin lymphoma
C71,Brain tumor
D64,Anemia
Q1,Left-to-right shunt
Q2,Right-to-left shunt
K1,Acute pancreatitis
K2,Chronic pancreatitis
B15,Hepatitis A
Q66,Clubfoot
G35,Multiple sclerosis
G35,MS
I05,Mitral stenosis
I05,MS
J18,Pneumonia
B99,Infection
G20,Parkinson's disease
R11,Nausea
K91,Postoperative nausea and vomiting
H91,Hearing loss
Q87,MASS syndrome
H25,Cataract
I5022,Chronic systolic (congestive) heart failure
J45,"Unspecified asthma, uncomplicated"
N39,"Urinary tract infection, site not specified"
N184,"Kidney disease, stage 4 (severe)"
N189,"Kidney disease, unspecified"
M1,Digoxin 0.25 MG Oral Tablet
M2,Digoxin 0.5 MG Oral Tablet
M3,Metformin 1000 MG Oral Tablet
G61,Chronic inflammatory demyelinating polyneuropathy
"""


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    path.write_text(TERMS)
    return load_vocabulary(path)


def code(vocabulary, mention, note=None):
    (found,) = vocabulary.link([mention], note)
    return found and found.code


def test_a_synonym_gives_the_code_and_its_preferred_name(vocabulary):
    (found,) = vocabulary.link(["heart attack"])
    assert (found.code, found.term, found.score) == ("I21", "Myocardial infarction", 1)


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("Diabetes mellitus, type II", "E11"),
        ("type two diabetes", "E11"),
        ("tumours of the brain", "C71"),
        ("anaemia", "D64"),
        ("anaemic", "D64"),
        ("myocardial infraction", "I21"),
        ("pnuemonia", "J18"),
        ("severe pneumonia", "J18"),
        ("club foot", "Q66"),
        ("heartfailure", "I50"),
        ("Parkinsons disease", "G20"),
        ("left femur fractures", "S72L"),
        ("right to left shunt", "Q2"),
        ("left to right shunt", "Q1"),
        ("nausea and vomiting", "R11"),
        ("severe nausea and vomiting", "R11"),
        ("postoperative vomiting and nausea", "K91"),
        ("chronic systolic heart failure", "I5022"),
        ("asthma", "J45"),
        ("urinary tract infection", "N39"),
        ("stage 4 kidney disease", "N184"),
        ("digoxin .250 mg PO tab", "M1"),
        ("metformin 1,000mg oral tablets", "M3"),
        ("CIDP", "G61"),
    ],
)
def test_other_wordings_find_the_entry(vocabulary, mention, expected):
    assert code(vocabulary, mention) == expected


@pytest.mark.parametrize(
    "mention",
    [
        *("hypokalemia", "hyperthyroidism", "fracture of right femur", "femur fracture", "hepatitis B"),
        *("type 3 diabetes mellitus", "diabetes mellitus", "juvenile diabetes type 3", "pancreatitis"),
        *("non-Hodgkin lymphoma", "nonhodgkin lymphoma", "no pneumonia", "injection", "MS"),
        *("vomiting", "hair loss", "lung mass", "cataract surgery", "digoxin 0.25 mcg oral tablet", "AP"),
        *("heart transplant", "brain scan", "walks the dog", "", " ?! ", "\ud800", "x" * 100_000, None),
    ],
    ids=lambda it: ascii(it)[:30],
)
def test_a_near_miss_or_another_subject_gets_no_code(vocabulary, mention):
    assert code(vocabulary, mention) is None


@pytest.mark.parametrize(
    ("note", "mention", "expected"),
    [
        ("She has mitral stenosis (MS). MS is mild.", "MS", "I05"),
        ("MS (multiple sclerosis) since 2010.", "MS", "G35"),
        ("Two heart attacks (HAs) so far.", "HA", "I21"),
        ("Known heart failure (HF).", "heart failure (HF)", "I50"),
        ("Known heart failure (HF).", "severe HF", "I50"),
        ("Given morphine sulfate (MS).", "MS", None),
        ("Mitral stenosis (MS). Multiple sclerosis (MS).", "MS", None),
    ],
)
def test_a_notes_own_abbreviations_are_spelt_out(vocabulary, note, mention, expected):
    assert code(vocabulary, mention, note) == expected


def test_one_string_is_not_taken_for_its_letters(vocabulary):
    with pytest.raises(UsageError, match="list"):
        vocabulary.link("anemia")


def test_words_that_the_synonyms_swap_stand_for_each_other(tmp_path):
    rows = [f"{it},kidney {it}\n{it},renal {it}" for it in ("cyst", "stone", "abscess", "injury")]
    others = "K,kidney tumor\nL,liver tumor\nM,lung tumor"
    (tmp_path / "t.csv").write_text("\n".join(["code,term", *rows, others]))
    assert code(load_vocabulary(tmp_path / "t.csv"), "renal tumor") == "K"


@pytest.mark.filterwarnings("ignore:.*lacks are added")
def test_disease_names_are_mostly_right(shared):
    folder = shared / "data/disease-codes"
    rows = list(csv.DictReader((folder / "dev.csv").read_text().splitlines()))
    links = load_vocabulary(folder / "vocabulary.csv", folder / "train.csv").link(it["term"] for it in rows)
    right = [
        it and it.code in row["code"].replace("+", "|").split("|")
        for it, row in zip(links, rows, strict=True)
    ]
    assert right.count(True) >= 0.87 * len(rows)
