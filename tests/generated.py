"""Results of any shape, for property tests."""

from hypothesis import strategies as st

from notespan import load_guideline
from notespan.model import Label, Note, Span

SDOH = load_guideline("sdoh")

_WORDS = ["a", "no", "smokes", "é", "e\u0301", "吸烟", "🚬", "T1", "{", "}", "|", "\\", "#1", ";"]
_GAPS = [" ", "  ", "\t", "\n", "\r\n", "\r", "\f", "\u2028", "\xa0", "\ufeff "]


@st.composite
def texts(draw):
    """A text, and a strategy for spans of its whole words."""
    text, bounds = "", []
    for gap, word in draw(
        st.lists(st.tuples(*map(st.sampled_from, (_GAPS, _WORDS))), min_size=1, max_size=8)
    ):
        text += gap + word
        bounds.append((len(text) - len(word), len(text)))

    def span(one, other):
        start, end = min(one, other)[0], max(one, other)[1]
        return Span(start=start, end=end, text=text[start:end])

    return text, st.builds(span, st.sampled_from(bounds), st.sampled_from(bounds))


@st.composite
def results(draw, text, spans):
    """Spans may overlap, nest, be shared and cross lines."""
    events = []
    places = st.tuples(st.sampled_from(["Tobacco", "Alcohol", "Employment"]), spans)
    for type_name, trigger in draw(st.lists(places, max_size=3, unique=True)):
        labels, found = {}, {}
        for name, argument in SDOH.events[type_name].arguments.items():
            if not argument.labels:
                found[name] = draw(st.lists(spans, max_size=2))
            elif argument.required or draw(st.booleans()):
                label, span = draw(st.sampled_from(list(argument.labels))), draw(spans)
                # BRAT has one way to write a default that is cued by the trigger, and one that has no cue.
                if (label, span) != (argument.default, trigger):
                    labels[name] = Label(label=label, span=span)
        events.append(SDOH.event(type_name, trigger, labels, found))
    return SDOH.result(Note("a", text), events)


one_result = texts().flatmap(lambda made: results(*made))
two_results = texts().flatmap(lambda made: st.tuples(results(*made), results(*made)))
"""Of the same text."""
