import pytest

from notespan.authoring.optimize.critic import QuoteGuard
from notespan.guidelines import load_guideline

SHOWN = [
    "Seen with Dr. Adeyemi on 3/4/2019. He rolls his own most evenings.",
    "Maria is well.",
    "他每天抽两包烟。",
]
OTHER = "She has not touched a drop since her son was born in the spring."


@pytest.mark.parametrize(
    ("rewrite", "refused"),
    [
        ("Such as 'he ROLLS his own, most days'.", True),
        ("Ask adeyemi.", True),
        ("As for Maria.", True),
        ("Dates like 3/4/2019.", True),
        ("例如每天抽两包烟", True),
        ("Has not touched a drop since her son left.", True),
        ("Has not touched a drop.", False),
        ("Seen in anyone who rolls his own, 20 a day, since 2005.", False),
    ],
)
def test_what_counts_as_a_quote(rewrite, refused):
    guard = QuoteGuard(load_guideline("note-section"), [*SHOWN, OTHER])
    guard.show(SHOWN)
    assert bool(guard.objection(rewrite)) == refused
