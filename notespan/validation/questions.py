"""What a reviewer is asked about each patient: columns of the patient's row, and the answers they allow."""

from collections.abc import Sequence

from pydantic import Field

from notespan.errors import UsageError, choices
from notespan.guidelines import EventGuideline
from notespan.guidelines.variables import settled, status_argument
from notespan.model import Data
from notespan.patients import NOT_DOCUMENTED, NOT_PROCESSED
from notespan.patients.mentions import MENTIONED
from notespan.patients.row import RowPlan

A_NUMBER = "a number"
"""The answer that any number counts as, where answers are only right or wrong."""


class Question(Data):
    definition: str
    labels: dict[str, str] = Field(default_factory=dict)
    """With their definitions. A number has none."""
    findings: list[str]
    """The answers that a sample must reach, and that a report leads with."""

    @property
    def answers(self) -> list[str]:
        return [*(self.labels or [A_NUMBER]), NOT_DOCUMENTED]

    def kind_of(self, answer: str) -> str:
        return answer if self.labels or answer in (NOT_DOCUMENTED, NOT_PROCESSED) else A_NUMBER


def questions_of(plan: RowPlan) -> dict[str, Question]:
    """By column: the variables, then each event type's status."""
    columns = {name: name for name in plan.variables} | {f"{name}_status": name for name in plan.types}
    return {column: _question(name, plan.guideline) for column, name in columns.items()}


def _question(name: str, guideline: EventGuideline) -> Question:
    variable = settled(name, guideline.variables)
    if variable.gives != "label":
        history = "" if variable.gives == "number" else " Notes of any date count for it."
        return Question(definition=(variable.definition + history).strip(), findings=[A_NUMBER])
    types = [guideline.events[source.type] for source in variable.source]
    labels: dict[str, str] = {}
    findings = []
    for event_type in types:
        if not (status := status_argument(event_type)):
            labels.setdefault(MENTIONED, "")
            findings.append(MENTIONED)
            continue
        for own, label in event_type.arguments[status].labels.items():
            if "future" not in label.marks:
                labels.setdefault(shown := variable.rename.get(own, own), label.definition)
                findings += [] if label.marks else [shown]
    definition = variable.definition or types[0].definition
    return Question(definition=definition, labels=labels, findings=list(dict.fromkeys(findings)))


def chosen(questions: dict[str, Question], wanted: Sequence[str]) -> dict[str, Question]:
    """Each is a column, or COLUMN=ANSWER to name a finding in place of the usual ones."""
    named: dict[str, list[str]] = {}
    for item in wanted:
        name, _, answer = (part.strip() for part in item.partition("="))
        if name not in questions:
            raise UsageError(f"--variables: {choices('variable', name, questions)}")
        if answer and answer not in questions[name].answers:
            raise UsageError(f"--variables: for {name}, {choices('answer', answer, questions[name].answers)}")
        named.setdefault(name, []).extend([answer] if answer else questions[name].findings)
    return {
        name: questions[name].model_copy(update={"findings": list(dict.fromkeys(findings))})
        for name, findings in named.items()
    }
