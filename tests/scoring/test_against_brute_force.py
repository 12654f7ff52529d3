"""Random notes, scored again by trying every pairing. The second scorer shares no code with the first."""

import random

import pytest

import notespan
from notespan.model import Concept, Event, Result, Span

TEXT = "abcdefghijkl"
CONF = """[entities]
A
B
[relations]
To\tArg1:<ENTITY>, Arg2:<ENTITY>
With\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric
"""


def most_pairs(gold, predicted, same):
    if not gold:
        return 0
    taken = (
        1 + most_pairs(gold[1:], predicted[:at] + predicted[at + 1 :], same)
        for at, it in enumerate(predicted)
        if same(gold[0], it)
    )
    return max([most_pairs(gold[1:], predicted, same), *taken])


def equal(one, other):
    return one[:3] == other[:3]


def overlapping(one, other):
    return one[0] == other[0] and bool({*range(*one[1:3])} & {*range(*other[1:3])})


def linked_by(same):
    def linked(one, other):
        forward = same(one[1], other[1]) and same(one[2], other[2])
        backward = same(one[1], other[2]) and same(one[2], other[1])
        return one[0] == other[0] and (forward or (backward and one[0] == "With"))

    return linked


def counts(notes, same):
    rows = [(len(gold), len(predicted), most_pairs(gold, predicted, same)) for gold, predicted in notes]
    return tuple(map(sum, zip(*rows, strict=True)))


def random_spans(rng):
    starts = [rng.randrange(7) for _ in range(6)]
    return sorted({(rng.choice("AAB"), start, start + rng.randint(1, 4)) for start in starts})


def random_links(rng, spans, like=()):
    links = [(name, *rng.sample(ends, 2)) for name, *ends in like if {*ends} <= {*spans}]
    links += [(rng.choice(["To", "With"]), *rng.sample(spans, 2)) for _ in range(4)]
    return sorted({(name, *(sorted(ends) if name == "With" else ends)) for name, *ends in links})


def write(folder, notes, rng):
    """With the lines, the ids, the two roles of a line and the ends of `With` in any order."""
    folder.mkdir()
    (folder / "annotation.conf").write_text(CONF)
    for number, (spans, links) in enumerate(notes):
        ids = dict(zip(spans, rng.sample(range(1, 99), len(spans)), strict=True))
        lines = [f"T{ids[it]}\t{it[0]} {it[1]} {it[2]}\t{TEXT[it[1] : it[2]]}" for it in spans]
        for at, (name, *ends) in enumerate(links):
            source, target = rng.sample(ends, 2) if name == "With" else ends
            roles = rng.sample([f"Arg1:T{ids[source]}", f"Arg2:T{ids[target]}"], 2)
            lines.append(f"R{at + 1}\t{name} {' '.join(roles)}")
        (folder / f"{number}.txt").write_text(TEXT)
        (folder / f"{number}.ann").write_text("\n".join(rng.sample(lines, len(lines))))
    return folder


@pytest.mark.parametrize("seed", range(4))
def test_entities_and_relations(seed, tmp_path, cli):
    rng = random.Random(seed)
    gold = [(spans := random_spans(rng), random_links(rng, spans)) for _ in range(60)]
    predicted = [
        (own := sorted({*spans[::2], *random_spans(rng)[::2]}), random_links(rng, own, links))
        for spans, links in gold
    ]
    folders = write(tmp_path / "gold", gold, rng), write(tmp_path / "predicted", predicted, rng)
    for folder in folders:
        cli("convert", folder, "-o", f"{folder}.jsonl", "--schema", folder / "annotation.conf")
    expected = {
        (measure, name): counts(
            [
                [[it for it in side[part] if it[0] == name] for side in note]
                for note in zip(gold, predicted, strict=True)
            ],
            same,
        )
        for measure, part, names, same in [
            ("entities", 0, "AB", equal),
            ("lenient_entities", 0, "AB", overlapping),
            ("relations", 1, ("To", "With"), linked_by(equal)),
            ("lenient_relations", 1, ("To", "With"), linked_by(overlapping)),
        ]
        for name in names
    }
    assert 0 < expected["relations", "To"][2] < expected["lenient_relations", "To"][2]
    for sides in (folders, [f"{it}.jsonl" for it in folders], (folders[0], f"{folders[1]}.jsonl")):
        report = notespan.score(*sides)
        assert {key: report.total(key[0], events=[key[1]]) for key in expected} == expected
        f1 = [2 * right / (g + p) for (key, _), (g, p, right) in expected.items() if key == "relations"]
        assert report.macro["relations"].f1 == pytest.approx(sum(f1) / 2)
        errors = report.relation_errors
        listed = [sum(bool(getattr(it, side)) for it in errors) for side in ("gold", "predicted")]
        assert listed == [size - report.relations.correct for size in report.relations[:2]]


@pytest.mark.parametrize("seed", range(4))
def test_codes(seed):
    rng = random.Random(seed)
    sides = [
        [[(*it, rng.choice(codes)) for it in random_spans(rng)] for _ in range(60)]
        for codes in (["x", "y", "x|z", None], ["x", "y", "z", None])
    ]

    def event(name, start, end, code):
        span = Span(start=start, end=end, text=TEXT[start:end], concept=code and Concept(code=code))
        return Event(type=name, trigger=span)

    results = [
        [
            Result(id=str(at), events=[event(*it) for it in rng.sample(own, len(own))])
            for at, own in enumerate(side)
        ]
        for side in sides
    ]
    notes = [([it for it in gold if it[3]], predicted) for gold, predicted in zip(*sides, strict=True)]
    coded, _, found = counts(notes, overlapping)
    right = counts(notes, lambda one, other: overlapping(one, other) and other[3] in one[3].split("|"))[2]
    given = sum(bool(it[3]) for own in sides[1] for it in own)
    report = notespan.score(*results)
    assert 0 < right < found < coded
    assert (report.total("codes"), report.total("code_accuracy")) == (
        (coded, given, right),
        (found, found, right),
    )
    assert len(report.fact_errors) <= found - right
