"""From a model's claims about links to links between the events that were placed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from notespan.extractors.passes.samples import StepResult
from notespan.model import Mention, Rejected, Relation
from notespan.schemas.event_reply import EventReplyFormat, LinkClaim


class End(NamedTuple):
    """What an id in a reply stands for."""

    words: str
    mention: Mention | None = None
    trouble: str = "could not be placed"
    """Why it has no mention."""


def placed_links(
    claims: Iterable[LinkClaim], ends: Mapping[int, End], form: EventReplyFormat
) -> StepResult[list[Relation]]:
    links, rejected = [], []
    for claim in claims:
        source, target = (
            ends.get(it) or End(f"#{it}", None, "is no event of the reply")
            for it in (claim.source, claim.target)
        )
        if not source.mention:
            reason = f"its source {source.trouble}"
        elif not target.mention:
            reason = f"its target {target.trouble}"
        elif source.mention.key == target.mention.key:
            reason = "both its ends are the same event"
        elif not form.can_link(source.mention.type, target.mention.type, claim.type):
            reason = f"it cannot lead from {source.mention.type} to {target.mention.type}"
        else:
            pair = [source.mention, target.mention]
            if any(kind.symmetric and kind.name == claim.type for kind in form.link_types):
                pair.sort(key=lambda it: it.key)  # or else the samples' votes for it would be split
            links.append(Relation(type=claim.type, source=pair[0], target=pair[1]))
            continue
        rejected.append(_rejected(claim.type, source.words, target.words, reason))
    return StepResult(list(dict.fromkeys(links)), rejected)


def numbered(listed: Sequence[Mention]) -> dict[int, End]:
    return {n: End(it.text, it) for n, it in enumerate(listed, 1)}


def without_link(link: Relation, reason: str) -> Rejected:
    return _rejected(link.type, link.source.text, link.target.text, reason)


def _rejected(name: str, source: str, target: str, reason: str) -> Rejected:
    return Rejected(quote=f"{source} -> {target}", field=name, reason=reason)
