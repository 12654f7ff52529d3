"""Fields in which a lost value is worse than a doubtful one. Neither a vote nor a reflection drops theirs."""

from notespan.extractors.records.denials import is_denial
from notespan.extractors.records.merging import lead
from notespan.guidelines.records import Names, RecordField, RecordGuideline
from notespan.model import Node, leaves


def is_guarded(guideline: RecordGuideline, path: Names) -> bool:
    """The guideline shows that a field matters by giving it, or its group, denials or a caution."""
    return any(field.denials or field.caution for _, field in guideline.fields_along(path))


def is_worth_guarding(entry: Node, field: RecordField) -> bool:
    """Whether the entry states something, on evidence that passed the checks."""
    stating = [leaf] if (leaf := lead(entry, field)) else [leaf for _, leaf in leaves(entry)]
    return any(leaf.support != "none" and not is_denial(field, leaf.text) for leaf in stating)
