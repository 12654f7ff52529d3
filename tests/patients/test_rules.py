import pytest

from notespan.errors import NotespanWarning
from notespan.patients import rollup
from tests.marked_up import result


def event(words, type_name, status, **labels):
    """A sentence whose trigger is in brackets, or is all of it."""
    tags = " ".join([type_name, f"status={status}", *(f"{name}={it}" for name, it in labels.items())])
    return (words if "[" in words else f"[{words}]").replace("[", "{").replace("]", f"|{tags}}}") + ". "


def maker(type_name):
    return lambda words, status="current", **labels: event(words, type_name, status, **labels)


tobacco, drug, alcohol, work = map(maker, ("Tobacco", "Drug", "Alcohol", "Employment"))
living, housing, food = map(maker, ("Living_arrangement", "Housing_insecurity", "Food_insecurity"))
mind, ride, utility = map(maker, ("Mental_health", "Transportation_need", "Utilities_need"))

SMOKES = tobacco("[Smokes] a pack a day")
VAPES = tobacco("[Vapes] daily")
NEVER_SMOKED = tobacco("Never [smoked]", "never")
HEROIN = drug("Uses [heroin] daily")
HOMELESS = living("[Sleeps] in his car", residence="homeless")
ARREARS = housing("Behind on the [rent]", kind="unstable")
FLAT = living("[Lives] in an apartment", residence="home")
RETIRED = work("Retired", "retired")


def notes(*texts):
    return [result(text, str(n), patient="p", date=f"{n}-06-01") for n, text in enumerate(texts, 2020)]


def row(results):
    (patient,) = rollup(results)
    return {name: it.status for name, it in (patient.statuses | patient.variables).items()}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [SMOKES, tobacco("Smokeless [tobacco]: Never", "never")],
            {"smoking": "current", "Tobacco": "current"},
        ),
        ([SMOKES, tobacco("No other [products]", "none", form="vaped")], {"smoking": "current"}),
        ([tobacco("Smokeless [tobacco]: Never", "never")], {"smoking": "not documented"}),
        ([VAPES + NEVER_SMOKED], {"smoking": "never", "Tobacco": "current"}),
        ([VAPES, NEVER_SMOKED], {"smoking": "never", "Tobacco": "current"}),
        ([tobacco("Uses [tobacco]")], {"smoking": "current"}),
        ([tobacco("Uses [tobacco]") + tobacco("[Chews] daily")], {"smoking": "not documented"}),
        ([VAPES + NEVER_SMOKED, tobacco("[Nicotine] dependence")], {"smoking": "never"}),
        ([tobacco("Former [tobacco] use", "past") + VAPES], {"smoking": "past", "Tobacco": "current"}),
        ([tobacco("Denies [tobacco]", "none")], {"smoking": "none"}),
        ([tobacco("Quit [smoking] in 2010", "past") + tobacco("[Smoked] 1 ppd")], {"smoking": "past"}),
        ([tobacco("Former [smoker]", "past") + tobacco("[Tobacco] use disorder")], {"smoking": "past"}),
        ([tobacco("Quit [smoking] in 2010", "past"), tobacco("[Tobacco] use disorder")], {"smoking": "past"}),
        ([tobacco("[Smoking] again") + tobacco("Quit [smoking] in 2010", "past")], {"smoking": "current"}),
        ([SMOKES + tobacco("[Smoking] status: quit 2010", "past")], {"smoking": "current"}),
        ([tobacco("Quit [smoking] in May", "past") + tobacco("[Smoker]: daily")], {"smoking": "past"}),
        ([SMOKES + tobacco("[Smoking] status: Never", "never")], {"smoking": "current"}),
        ([HEROIN, drug("Denies [marijuana]", "none")], {"Drug": "current"}),
        ([HEROIN, drug("Denies IV [drug use]", "none")], {"Drug": "current"}),
        ([HEROIN, drug("[Drug use]: denies marijuana", "none")], {"Drug": "current"}),
        ([HEROIN, drug("Denies [drug use]", "none")], {"Drug": "past"}),
        ([HEROIN, drug("Denies [marijuana] or other drugs", "none")], {"Drug": "past"}),
        ([HEROIN, drug("[Opioid] use disorder in remission", "past")], {"Drug": "past"}),
        ([HEROIN, drug("Tried [cocaine] in college", "past")], {"Drug": "current"}),
        ([HEROIN, drug("Off [drugs] since May", "past")], {"Drug": "past"}),
        ([drug("Ongoing [drug use]"), drug("Quit [heroin]", "past")], {"Drug": "past"}),
        ([drug("Never [injected]", "never")], {"Drug": "none"}),
        ([alcohol("[Drinks] beer"), alcohol("Denies [liquor]", "none")], {"Alcohol": "current"}),
        ([alcohol("[Drinks] beer"), alcohol("Denies [alcohol] abuse", "none")], {"Alcohol": "current"}),
        ([alcohol("[Drinks] beer"), alcohol("Denies [alcohol]", "none")], {"Alcohol": "past"}),
        ([mind("Depression"), mind("Denies [suicidal] thoughts", "none")], {"Mental_health": "current"}),
        ([HOMELESS, living("[Lives] alone", household="alone")], {"housing_need": "yes"}),
        ([HOMELESS, FLAT], {"housing_need": "past"}),
        ([HOMELESS, housing("Stable [housing]", "none")], {"housing_need": "past"}),
        ([HOMELESS, living("[Staying] at a friend's house", residence="home")], {"housing_need": "yes"}),
        ([HOMELESS, ARREARS, housing("No [arrears]", "none", kind="unstable")], {"housing_need": "past"}),
        ([HOMELESS, FLAT, "Problem list:\n- Asthma\n- " + HOMELESS], {"housing_need": "past"}),
        ([HOMELESS, FLAT, "Problem list: asthma.\n\n" + HOMELESS], {"housing_need": "yes"}),
        ([HOMELESS, housing("Stable [housing]", "none"), "PMH: " + HOMELESS], {"housing_need": "past"}),
        ([HOMELESS, living("In long-term [care]", residence="institution")], {"housing_need": "past"}),
        ([HOMELESS, living("In [jail]", residence="institution")], {"housing_need": "yes"}),
        ([tobacco("Former [smoker]", "past"), "PMH: " + tobacco("[tobacco] use")], {"smoking": "past"}),
        ([tobacco("Former [smoker]", "past"), tobacco("The problem is [smoking]")], {"smoking": "current"}),
        ([SMOKES, tobacco("Denies [cigars] or pipe", "none")], {"smoking": "current"}),
        ([SMOKES, tobacco("Denies [cigars] or cigarettes", "none")], {"smoking": "past"}),
        ([tobacco("[Tobacco]: never smoker", "never", form="smokeless")], {"smoking": "never"}),
        ([tobacco("[Smokes] an Elf Bar", form="vaped")], {"smoking": "not documented"}),
        ([HOMELESS, FLAT, "Problem List/Medical History\nOngoing: " + HOMELESS], {"housing_need": "past"}),
        ([ARREARS + FLAT], {"housing_need": "yes"}),
        ([ARREARS, FLAT], {"housing_need": "yes"}),
        ([ARREARS, living("[Moved] to a new flat", residence="home")], {"housing_need": "past"}),
        ([ARREARS, housing("Not [homeless]", "none", kind="homeless")], {"housing_need": "yes"}),
        ([housing("Not [homeless]", "none", kind="homeless")], {"housing_need": "no"}),
        ([FLAT], {"housing_need": "not documented"}),
        ([FLAT, living("Once [lived] abroad", "past")], {"Living_arrangement": "current"}),
        ([food("Gets [help]", kind="aid")], {"food_need": "not documented", "Food_insecurity": "current"}),
        ([food("Gets [SNAP]")], {"food_need": "not documented"}),
        ([food("[SNAP] runs out early")], {"food_need": "yes"}),
        ([food("Gets [SNAP]") + food("Denies [food insecurity]", "none")], {"food_need": "no"}),
        ([ride("No [ride]"), ride("Has a [car]", "none")], {"transportation_need": "past"}),
        ([ride("No [ride]") + ride("[Transport] needs: No", "none")], {"transportation_need": "yes"}),
        (
            [
                ride("No [ride]"),
                ride("[Transport]: No needs (2/6/2019)", "none") + ride("[Bus]: fine", "none"),
            ],
            {"transportation_need": "yes"},
        ),
        (
            [ride("No [ride]"), ride("[Transport]: No needs (2/6/2021)", "none")],
            {"transportation_need": "past"},
        ),
        ([tobacco("Quit [smoking]", "past"), tobacco("Social history: [smoker]")], {"smoking": "current"}),
        ([drug("Quit [heroin]", "past"), drug("Used [heroin] last night")], {"Drug": "current"}),
        ([alcohol("[Drinks] rarely") + alcohol("[Drank] more years ago", "past")], {"Alcohol": "current"}),
        ([RETIRED + work("[Worked] as a welder", "unemployed")], {"Employment": "retired"}),
        ([RETIRED + work("[Occupation]: welder", "employed")], {"Employment": "retired"}),
        ([RETIRED, work("[Worked] as a welder", "unemployed")], {"Employment": "retired"}),
        (
            [work("On [SSDI]", "on_disability") + work("Jobless", "unemployed")],
            {"Employment": "on_disability"},
        ),
        (
            [work("[Works] nights", "employed") + work("Former [cook]", "unemployed")],
            {"Employment": "employed"},
        ),
        ([work("[Works] nights", "employed"), work("Laid off", "unemployed")], {"Employment": "unemployed"}),
    ],
)
def test_what_a_careful_reader_concludes(texts, expected):
    found = row(notes(*texts))
    assert {name: found[name] for name in expected} == expected


def test_living_alone_does_not_erase_homelessness():
    alone = living("[Lives] alone", household="alone")
    details = [rollup(notes(HOMELESS, it))[0].statuses["Living_arrangement"].details for it in (alone, FLAT)]
    assert details == ["household=alone; residence=homeless", "residence=home"]


@pytest.mark.parametrize(
    ("confidences", "status"), [((0.95, 0.4), "never"), ((0.95, 0.9), "current"), ((0.65, 0.55), "current")]
)
def test_a_doubtful_mention_does_not_overrule_a_sure_one(confidences, status):
    results = notes(NEVER_SMOKED, SMOKES)
    for it, confidence in zip(results, confidences, strict=True):
        it.events[0].confidence = confidence
    assert row(results)["smoking"] == status


@pytest.mark.parametrize(
    ("sure", "unsure", "expected"),
    [
        (SMOKES, tobacco("Quit [smoking]", "past"), {"smoking": "past"}),
        (SMOKES, tobacco("Tried to quit [smoking]", "past"), {"smoking": "current"}),
        (HOMELESS, housing("Now [rehoused]", "past"), {"housing_need": "past"}),
        (HOMELESS, living("Has her own [flat]", residence="home"), {"housing_need": "past"}),
        (HOMELESS, FLAT, {"housing_need": "yes"}),
        ("Problem list: " + HOMELESS, FLAT, {"housing_need": "past"}),
        (housing("[Housing]: Low Risk (2/6/2019)", "none"), ARREARS, {"housing_need": "yes"}),
    ],
)
def test_doubt_is_outweighed_by_firm_words_or_a_stale_rival(sure, unsure, expected):
    results = notes(sure, unsure)
    results[0].events[0].confidence, results[1].events[0].confidence = 0.95, 0.5
    assert expected.items() <= row(results).items()


@pytest.mark.filterwarnings("ignore:some results, or the model")
def test_results_of_the_first_edition_never_looked_for_the_new_needs():
    def old(text):
        return row([it.model_copy(update={"edition": 1}) for it in notes(text)])

    names = ("housing_need", "food_need", "safety_need", "Utilities_need")
    assert [old("Well.")[it] for it in names] == ["not processed", "not documented", *["not processed"] * 2]
    assert old(HOMELESS)["housing_need"] == "yes"


@pytest.mark.parametrize(("second_id", "day"), [("17", "01"), ("17~2", "01"), ("17~2", "09")])
def test_an_amended_note_counts_once_in_its_last_version(second_id, day):
    first = result(SMOKES + HEROIN, "17", patient="p", date="2024-01-01")
    second = result(NEVER_SMOKED, second_id, patient="p", date=f"2024-01-{day}", source_id="17")
    with pytest.warns(NotespanWarning, match="last version"):
        (patient,) = rollup([first, second])
    assert (patient.notes, patient.variables["smoking"].status) == (1, "never")
    assert patient.statuses["Drug"].status == "not documented"


def test_a_document_that_another_replaces_does_not_count():
    meta = {"patient": "p", "date": "2024-01-01"}
    wrong = result(SMOKES, "a", reference="DocumentReference/a", **meta)
    right = result(NEVER_SMOKED, "b", reference="DocumentReference/b", replaces="DocumentReference/a", **meta)
    with pytest.warns(NotespanWarning, match="last version"):
        assert row([right, wrong])["smoking"] == "never"


def test_an_addendum_does_not_replace_its_note_but_a_revision_does():
    body = " ".join(f"word{n}" for n in range(80)) + ". "
    meta = {"patient": "p", "date": "2024-01-01", "source_id": "17"}
    first = result(body + HEROIN, "17", **meta)
    assert row([first, result("Addendum: " + SMOKES, "17~2", **meta)])["Drug"] == "current"
    with pytest.warns(NotespanWarning, match="last version"):
        assert row([first, result(body + SMOKES, "17~2", **meta)])["Drug"] == "not documented"


def test_notes_that_have_their_patients_id_are_no_amendments():
    first = result(HEROIN, "p", patient="p", date="2024-01-01")
    assert (
        row([first, result(SMOKES, "p~2", patient="p", date="2024-02-01", source_id="p")])["Drug"]
        == "current"
    )


@pytest.mark.parametrize(
    ("texts", "codes"),
    [
        ([HOMELESS], ["Z59.02"]),
        (
            [housing("Homeless", kind="homeless") + living("[Stays] at a shelter", residence="homeless")],
            ["Z59.01"],
        ),
        ([housing("Homeless", kind="homeless") + ARREARS], ["Z59.00"]),
        ([HOMELESS, ARREARS], ["Z59.819"]),
        ([HOMELESS, FLAT], []),
        ([housing("[Homeless], sent from an outside hospital", kind="homeless")], ["Z59.00"]),
        ([housing("[Homeless] and hit by a car", kind="homeless")], ["Z59.00"]),
        ([living("[Lives] alone and struggles to cope", household="alone")], ["Z60.2"]),
        ([living("[Lives] alone with no difficulty", household="alone")], []),
        ([housing("Not [homeless]", "none", kind="homeless"), housing("Was [homeless]", "past")], []),
        ([housing("Her brother is [homeless]", experiencer="other")], []),
        ([food("Skips [meals]", kind="shortage") + ride("No [ride]")], ["Z59.41", "Z59.82"]),
        ([food("Gets [SNAP]", kind="aid")], []),
        ([utility("The [gas] was shut off")], ["Z59.12"]),
        ([utility("Got a notice that the [gas] will be disconnected")], ["Z59.861"]),
        ([work("Laid off", "unemployed")], ["Z56.0"]),
        ([work("Laid off", "unemployed"), RETIRED], []),
        ([work("Former [welder]", "unemployed") + living("[Lives] alone", household="alone")], []),
    ],
)
def test_codes_are_suggested_only_for_what_stands(texts, codes):
    (patient,) = rollup(notes(*texts))
    assert [it.code for it in patient.codes] == codes
    assert all(it.quote in notes(*texts)[int(it.note) - 2020].text for it in patient.codes)


def test_results_of_an_earlier_edition_are_pointed_out():
    old = result("{Smokes|Tobacco status=current}.", "1", patient="p", date="2024-01-01")
    old.edition = 1
    with pytest.warns(NotespanWarning, match=r"earlier edition of the guideline \(1\)"):
        (patient,) = rollup([old])
    assert patient.variables["transportation_need"].status == "not processed"


def test_a_conflict_says_that_the_later_note_lost_for_want_of_confidence():
    sure = result("{Drinks|Alcohol status=current}.", "1", patient="p", date="2021-01-01")
    unsure = result("Less {alcohol|Alcohol status=past} lately.", "2", patient="p", date="2024-01-01")
    sure.events[0].confidence, unsure.events[0].confidence = 0.95, 0.5
    (patient,) = rollup([sure, unsure])
    assert patient.statuses["Alcohol"].conflict_reason.endswith("(2024-01-01), where the model was unsure")
