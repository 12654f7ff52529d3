import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.extractors.local.decoder import likely_spans
from notespan.extractors.local.extractor import SHIPPED
from notespan.extractors.local.folder import ModelFolder
from notespan.extractors.local.words import CORE_TOKENS, GAP, MARGIN_TOKENS, split_words


@pytest.fixture(scope="module")
def vocabulary():
    return ModelFolder(SHIPPED / "sdoh").vocabulary


def words_of(text):
    return split_words(text, [(0, len(text))])[0]


def test_letters_digits_and_punctuation_part_ways():
    assert words_of("1ppd x20y, -EtOH") == [" 1", "ppd", " x", "20", "y", ",", " -", "EtOH"]


def test_a_run_of_line_breaks_or_of_one_sign_is_one_word():
    assert words_of("\nUse: ____\n \n\n  no\n") == [" Use", ":", " ____", "\n", " no"]


def test_an_accent_stays_with_its_letter():
    assert words_of("fiance\u0301e") == [" fiance\u0301e"]


@given(st.text())
def test_words_hold_every_visible_character_at_its_place(text):
    words, bounds = split_words(text, [(0, len(text))])
    assert [word.strip() for word in words] == [text[start:end].strip() for start, end in bounds]
    assert "".join("".join(words).split()) == "".join(text.split())


@given(
    st.lists(
        st.sampled_from([" no", " 흡연하지않습니다", ".", "\n", GAP, " \ud800", " xqzv" * 9]), max_size=40
    ),
    st.integers(1, 30),
)
def test_each_word_is_in_one_core_and_no_window_is_too_long(vocabulary, some, times):
    words = some * times
    windows = list(vocabulary.windows(words))
    assert [start + index for start, _, core in windows for index in core] == list(range(len(words)))
    for start, end, _ in windows:
        assert len(vocabulary.encode(words[start:end], 4).tokens) <= CORE_TOKENS + 2 * MARGIN_TOKENS + 2


def test_no_span_crosses_text_that_was_left_out(vocabulary):
    words, _ = split_words("a\nb left out c", [(0, 3), (13, 14)])
    assert words == [" a", "\n", " b", GAP, " c"]
    allowed = vocabulary.encode(words, 5).allowed
    assert np.argwhere(allowed).tolist() == [[0, 0], [0, 2], [2, 0], [4, 0]]


def test_doubt_about_where_a_span_ends_does_not_lose_it():
    scores = np.full((1, 6, 3), -20, np.float32)
    scores[0, 1, 0], scores[0, 1, 1], scores[0, 5, 0] = -1.1, -1.0, -1.0
    [(row, span, probability)] = likely_spans(scores, 0.5)
    assert (row, span, round(probability, 2)) == (0, (1, 2), 0.52)
