import os
import zipfile

import pytest

from notespan import load_vocabulary
from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.parsers.vocabularies import readers

ATHENA = {
    "CONCEPT.csv": """\
concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code|invalid_reason
11|Moon fever|Condition|ICD10CM|Code||007.10|
12|Moon fever|Condition|SNOMED|Disorder|S|5001|
13|"Star" rash, 2" wide|Condition|SNOMED|Disorder|S|5002|
14|Comet cough|Condition|SNOMED|Disorder||5003|D
15|Lunazole|Drug|RxNorm|Ingredient|S|NA|
16|Fever and rash of the moon|Condition|ICD10CM|Code||007.2|
""",
    "CONCEPT_SYNONYM.csv": "concept_id|concept_synonym_name\n12|Lunar pyrexia\n14|Tail\n",
    "CONCEPT_RELATIONSHIP.csv": """\
concept_id_1|concept_id_2|relationship_id|invalid_reason
11|13|Maps to|D
11|12|Maps to|
11|15|Is a|
12|12|Maps to|
16|12|Maps to|
16|13|Maps to|
""",
}
OBO = r"""format-version: 1.4
default-namespace: sky

[Term]
id: SKY:0001
name: Moon fever {source="x"} ! a comment
synonym: "\"Lunar\" pyrexia" EXACT [PMID:1]
synonym: "night sweat" BROAD []

[Term]
id: SKY:0002
name: Damp nights
namespace: earth
synonym: "night sweat" EXACT layperson []

[Term]
id: SKY:0003
name: Comet cough
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def codes(vocabulary, *mentions):
    return [it and it.code for it in vocabulary.link(mentions)]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture(params=["folder", "zip", "file"])
def athena(request, tmp_path):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for name, text in ATHENA.items():
            archive.write(written(tmp_path / name, text.replace("|", "\t")), f"v5/{name}")
    return tmp_path / {"folder": "", "zip": "download.zip", "file": "CONCEPT.csv"}[request.param]


def test_athena_is_read_as_it_is_downloaded(athena):
    vocabulary = load_vocabulary(athena)
    found = codes(vocabulary, "moon fever", "lunar pyrexia", "lunazole", "comet cough", "tail")
    assert found == ["5001", "5001", "NA", None, None]
    (rash,) = vocabulary.link(["star rash, 2 wide"])
    assert (rash.term, rash.system, rash.omop_id) == ('"Star" rash, 2" wide', "SNOMED", 13)


def test_a_concept_that_is_not_standard_has_the_id_that_it_maps_to(athena):
    fever, both = load_vocabulary(athena, keep="icd10cm").link(["moon fever", "fever and rash of the moon"])
    assert (fever.code, fever.omop_id, fever.omop_source_id) == ("007.10", 12, 11)
    assert (both.omop_id, both.omop_source_id) == (None, 16)


def test_domains_narrow_it_and_a_misspelt_one_is_refused(athena):
    assert codes(load_vocabulary(athena, domains="Drug"), "moon fever", "lunazole") == [None, "NA"]
    with pytest.raises(UsageError, match="Did you mean 'Condition'"):
        load_vocabulary(athena, domains=["Drug", "Conditions"])


def test_obo_has_scopes_namespaces_and_obsolete_terms(tmp_path):
    path = written(tmp_path / "sky.obo", OBO)
    vocabulary = load_vocabulary(path)
    found = codes(vocabulary, "lunar pyrexia", "night sweats", "comet cough", "part of")
    assert found == ["SKY:0001", "SKY:0002", None, None]
    assert vocabulary.link(["moon fever"])[0].term == "Moon fever"
    assert codes(load_vocabulary(path, domains="sky"), "night sweats") == ["SKY:0001"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "a,b\n1,2\n", "no column is called code"),
        ("t.csv", "code,term\n", "has no terms"),
        ("t.csv", "code,term\n1,a,b\n", r"t\.csv:2"),
        ("t.obo", "<html>", "has no terms"),
        ("t.zip", "cut", "damaged"),
        ("CONCEPT.csv", "concept_id\tconcept_name\n1\ta\n", "not as Athena gives it"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        load_vocabulary(written(tmp_path / name, text))


def test_gold_adds_synonyms_and_outvotes_the_vocabulary(tmp_path):
    terms = written(tmp_path / "t.csv", "code,term\n008,Moon fever\n009,Star rash\n009,spots\n")
    gold = written(tmp_path / "g.csv", "mention,code\nthe loons,8\nspots,008|009\nsun itch,X1\n")
    with pytest.warns(NotespanWarning, match=r"lacks are added to it \(1\)"):
        vocabulary = load_vocabulary(terms, synonyms=gold)
    assert codes(vocabulary, "loons", "spots", "sun itch") == ["008", "008", "X1"]
    with pytest.raises(InputError, match="gives no synonyms"):
        load_vocabulary(terms, written(tmp_path / "other.csv", "term,code\na,Z\n"))


def test_brat_and_results_serve_as_gold(tmp_path, cli):
    terms = written(tmp_path / "sky.obo", OBO)
    (tmp_path / "gold").mkdir()
    written(tmp_path / "gold/a.txt", "Has the loons.")
    written(tmp_path / "gold/a.ann", "T1\tDisease 8 13\tloons\nN1\tReference T1 SKY:0001\tMoon fever\n")
    cli("convert", tmp_path / "gold", "-o", tmp_path / "gold.jsonl")
    for gold in ("gold", "gold.jsonl"):
        assert codes(load_vocabulary(terms, tmp_path / gold), "loons") == ["SKY:0001"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "_WORTH_STORING", 1)
    monkeypatch.setattr(readers, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def test_a_stored_vocabulary_is_private_holds_no_gold_and_is_used(tmp_path, cache, monkeypatch):
    terms = written(tmp_path / "t.csv", "code,term\n1,Moon fever\n")
    first = load_vocabulary(terms, gold := written(tmp_path / "g.csv", "term,code\nsmith,1\n"))
    (stored,) = cache.rglob("*.zip")
    assert b"fever" in stored.read_bytes() and b"smith" not in stored.read_bytes()
    assert os.name == "nt" or stored.stat().st_mode & 0o077 == 0
    monkeypatch.delattr(readers, "_read_table")
    assert load_vocabulary(terms, gold).digest == first.digest


def test_a_stale_damaged_or_unwritable_store_changes_nothing(tmp_path, cache):
    terms = written(tmp_path / "t.csv", "code,term\n1,Moon fever\n")
    written(cache, "a file in the folder's way")
    assert codes(load_vocabulary(terms), "moon fever") == ["1"]
    cache.unlink()
    load_vocabulary(terms)
    before = terms.stat()
    written(tmp_path / "new.csv", "code,term\n2,Moon fever\n").replace(terms)
    os.utime(terms, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert codes(load_vocabulary(terms), "moon fever") == ["2"]
    (stored,) = cache.rglob("*.zip")
    stored.write_bytes(stored.read_bytes().replace(b"2\tMoon", b"3\tMoon"))
    assert codes(load_vocabulary(terms), "moon fever") == ["2"]


def test_a_standard_concept_wins_without_the_mappings_and_an_empty_row_is_passed_over(tmp_path):
    rows = ATHENA["CONCEPT.csv"] + "|||||||\n"
    assert codes(
        load_vocabulary(written(tmp_path / "CONCEPT.csv", rows.replace("|", "\t"))), "moon fever"
    ) == ["5001"]


def test_a_system_in_another_case_is_the_same(tmp_path):
    path = written(tmp_path / "t.csv", "code,term,system\n1,Moon fever,ICD\n1,Lunar pyrexia,icd\n")
    assert load_vocabulary(path).link(["lunar pyrexia"])[0].term == "Moon fever"
