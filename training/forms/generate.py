"""Writes invented forms and plain sentences as markup, to train the `sdoh` model on.

`forms.yaml` has the forms, one row to a line. The other YAML files have named wordings, one choice to a line
(`vocabulary.yaml` has commas between them). All are written in the markup, with these additions:

    $name          one of the wordings of that name
    $name+s        the same, with an ending
    <a~b~>         a, b or nothing
    <1..40>        a number in that range
    Q :: A         a question and its answer; if the answer has no marks, the row has no event
    A // B         B is a sub-line of A
    ? row          a row that is sometimes left out
    ! row          a row whose marks are dropped
    + heading      a heading

Each row numbers its own events, and a tag with no number belongs to event 1.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml

HERE = Path(__file__).parent
WORDINGS = ("words", "habits", "needs", "questions", "sentences", "asides")
# How much more often than the others these forms are drawn.
WEIGHTS = {"questions": 12, "leaflet": 3, "blanks": 3, "screener": 3, "needs": 4, "habits": 4, "problems": 2}
# The percentage of sections of each kind.
KINDS = {"form": 56, "plain": 17, "asides": 18, "terse": 5, "partner": 4}
UNANSWERED_SHARE = 0.11
UPPER_CASE_SHARE = 0.06
EVENTS_PER_ROW = 10
PRONOUNS = (
    {"he": "he", "his": "his", "him": "him", "spouse": "<wife~wife~girlfriend~partner>", "they": "She"},
    {"he": "she", "his": "her", "him": "her", "spouse": "<husband~husband~boyfriend~partner>", "they": "He"},
)

_TAGS = re.compile(r"\|([^{}|]*)\}")
_A_BEFORE_VOWEL = re.compile(r"\ba(?= \{*(?:[aeiAEI]|o(?!ne)|u(?:nd|ph|sh)|Uber|RN|LPN|HR|HVAC|NJOY))")
_CHOICE = re.compile(r"<([^<>]*)>")


class Layout(NamedTuple):
    """What a record system prints around the parts of a form."""

    between_rows: str
    before_row: str = ""
    before_subline: str = ""
    after_label: str = ": "
    after_question: str = " "
    before_question: str = ""


LAYOUTS = (
    Layout("\n"),
    Layout("\n", before_subline="  "),
    Layout("\n", "  ", "    "),
    Layout("\n", "    ", "      ", ":  ", "  "),
    Layout("\n", "• ", "    "),
    Layout("\n", "  • ", "    ", after_question=": "),
    Layout("\n", "- ", "  - ", after_question=" - "),
    Layout("\n", after_label=" : ", after_question=" : "),
    Layout("\n", after_label=" - "),
    Layout("\n", after_label="\t", after_question="\t"),
    Layout("\n", "\t", "\t\t", ":\t", "\t"),
    Layout("\n", after_label=" | ", after_question=" | "),
    Layout("\n", after_label="     ", after_question="   "),
    Layout("\n", after_question="\n"),
    Layout("\n", after_label=":\n  ", after_question="\n  "),
    Layout("\n", after_question="\nA: ", before_question="Q: "),
    Layout("\n", after_question=" Answer: "),
    Layout("  "),
    Layout("  ", "  ", "    "),
    Layout("  ", "• ", after_label=" ", after_question="  "),
    Layout("   ", after_question=": "),
    Layout(" "),
    Layout(" | "),
    Layout("\t"),
    Layout("; "),
    Layout(". "),
)


def read_table(name: str) -> dict[str, list[str]]:
    blocks: dict[str, str] = yaml.safe_load((HERE / f"{name}.yaml").read_text(encoding="utf-8"))
    return {key: block.splitlines() for key, block in blocks.items()}


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.wordings = {name: lines for table in WORDINGS for name, lines in read_table(table).items()}
        self.wordings |= {
            name: ", ".join(lines).split(", ") for name, lines in read_table("vocabulary").items()
        }
        self.forms = read_table("forms")
        self.pronouns = PRONOUNS[0]

    def section(self) -> str:
        self.pronouns = self.random.choice(PRONOUNS)
        markup = self._of_kind(self.random.choices(list(KINDS), list(KINDS.values()))[0])
        markup = _A_BEFORE_VOWEL.sub("an", markup)
        return _upper_case(markup) if self.random.random() < UPPER_CASE_SHARE else markup

    def _of_kind(self, kind: str) -> str:
        match kind:
            case "plain":
                return self._prose(self.random.sample(self.wordings["topic"], self.random.randint(1, 6)))
            case "asides":
                return self._prose(self.random.sample(self.wordings["aside"], self.random.randint(1, 5)))
            case "partner":
                return self._prose(["$partner"])
            case "terse":
                items = self.random.sample(self.wordings["terse"], self.random.randint(2, 4))
                filled = [_numbered(self._expand(item), row) for row, item in enumerate(items)]
                heading = self._expand("<~SH:~SHx:~Social:~Habits:>")
                return f"{heading} {self.random.choice((', ', '; ', '. ')).join(filled)}".strip()
        [rows] = self.random.choices(list(self.forms.values()), [WEIGHTS.get(name, 1) for name in self.forms])
        return self._form(rows)

    def _prose(self, topics: list[str]) -> str:
        sentences = [_numbered(self._expand(topic), row) for row, topic in enumerate(topics)]
        between = self.random.choice((" ", " ", " ", "  ", "\n", "\n- "))
        capitalised = (re.sub(r"^\{*[a-z]", lambda first: first[0].upper(), each) for each in sentences)
        return (self._expand("<~~$social_heading:>") + between + between.join(capitalised)).strip()

    def _form(self, rows: list[str]) -> str:
        layout = self.random.choice(LAYOUTS)
        lines: list[str] = []
        for number, row in enumerate(rows):
            if row.startswith("+ "):
                lines.append(self._expand(row.removeprefix("+ ")))
            elif row.startswith("! "):
                lines.append(_unmarked(self._expand(row.removeprefix("! "))))
            elif not row.startswith("? ") or self.random.random() < 0.55:
                filled = self._sometimes_unanswered(self._expand(row.removeprefix("? ")))
                lines += _laid_out(_numbered(filled, number), layout)
        return layout.between_rows.join(line for line in lines if line.strip()).strip()

    def _sometimes_unanswered(self, row: str) -> str:
        question, asked, answer = row.partition(" :: ")
        if asked and self.random.random() < UNANSWERED_SHARE:
            return f"{_unmarked(question)} :: {self._expand('$unanswered')}"
        return _unmarked(row) if asked and not _TAGS.search(answer) else row

    def _expand(self, template: str) -> str:
        while _CHOICE.search(template):
            template = _CHOICE.sub(self._choose, template)
        return re.sub(r" +", " ", re.sub(r"\$([a-z_]+)\+?", self._look_up, template)).strip()

    def _choose(self, choice: re.Match[str]) -> str:
        if bounds := re.fullmatch(r"(\d+)\.\.(\d+)", choice[1]):
            return str(self.random.randint(int(bounds[1]), int(bounds[2])))
        return self.random.choice(choice[1].split("~"))

    def _look_up(self, name: re.Match[str]) -> str:
        return self._expand(self.pronouns.get(name[1]) or self.random.choice(self.wordings[name[1]]))


def _laid_out(row: str, layout: Layout) -> Iterator[str]:
    for depth, line in enumerate(filter(None, map(str.strip, row.split("//")))):
        question, asked, answer = map(str.strip, line.partition("::"))
        if asked and _unmarked(question).endswith(("?", ".")):
            line = layout.before_question + question + layout.after_question + answer
        elif asked:
            line = question + layout.after_label + answer
        yield (layout.before_subline if depth else layout.before_row) + line.rstrip()


def _numbered(markup: str, row: int) -> str:
    """The markup with event numbers that no other row of the section has."""

    def renumber(tag: str) -> str:
        name, _, numbers = tag.partition("#")
        return f"{name}#" + ",".join(str(row * EVENTS_PER_ROW + int(n)) for n in (numbers or "1").split(","))

    return _TAGS.sub(lambda tags: "|" + " ".join(map(renumber, tags[1].split())) + "}", markup)


def _unmarked(markup: str) -> str:
    return re.sub(r"(?<!\\)\{", "", _TAGS.sub("", markup))


def _upper_case(markup: str) -> str:
    return re.sub(rf"{_TAGS.pattern}|\w+", lambda found: found[0] if found[1] else found[0].upper(), markup)


def generate(sections: int, seed: int) -> str:
    writer = Writer(seed)
    return "\n---\n".join(writer.section() for _ in range(sections)) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description="Write invented forms and plain sentences as markup.")
    parser.add_argument("output", type=Path, help="the .markup file to write")
    parser.add_argument("--sections", type=int, default=3600, help="how many (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same text")
    options = parser.parse_args()
    options.output.write_text(generate(options.sections, options.seed), encoding="utf-8")


if __name__ == "__main__":
    main()
