"""The generator of forms and plain sentences that the built-in model is trained on."""

import re

from notespan.guidelines import load_guideline
from notespan.parsers.gold import read_gold
from training.forms.generate import generate


def test_generated_forms_follow_the_guideline_and_the_seed(tmp_path):
    sdoh, markup = load_guideline("sdoh"), generate(600, seed=1)
    (tmp_path / "forms.markup").write_text(markup, encoding="utf-8")
    sections = list(read_gold(tmp_path / "forms.markup", sdoh))
    assert len(sections) == 600
    assert {event.type for section in sections for event in section.events} == set(sdoh.events)
    assert not re.search(r"[<>~$]|::|//", markup)
    assert generate(600, seed=1) == markup != generate(600, seed=2)
