from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from notespan.text import CleanText, sentences, split

messy = st.text("ab .:\r\n\ufeff😀", max_size=80)


@given(messy, st.data())
def test_a_clean_span_leads_back_to_the_same_characters(stored, data):
    clean = CleanText(f"a{stored}")
    start = data.draw(st.integers(0, len(clean.text) - 1))
    end = data.draw(st.integers(start + 1, len(clean.text)))
    span = clean.span(start, end)
    assert span.text == clean.stored[span.start : span.end]
    assert CleanText(span.text).text == clean.text[start:end]


@given(messy, st.integers(1, 30))
def test_pieces_cover_the_text_and_keep_to_the_limit(text, limit):
    bounds = split(text, limit)
    assert "".join(text[start:end] for start, end in bounds) == text
    assert all(end - start <= limit for start, end in bounds)
    assert all(first[1] == second[0] for first, second in pairwise(bounds))


def test_a_cut_does_not_part_a_heading_from_its_answer():
    text = "She walks daily. She swims too.\nTobacco:\nnever in her life"
    assert [text[start:end] for start, end in split(text, 45)][1] == "Tobacco:\nnever in her life"


def test_list_items_are_sentences_and_abbreviations_end_none():
    text = "Consult Dr. Lee.\n-history of X\n-Today Y"
    assert [text[a:b] for a, b in sentences(text)] == ["Consult Dr. Lee.", "-history of X", "-Today Y"]
