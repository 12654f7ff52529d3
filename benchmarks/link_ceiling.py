"""How many gold links come back when a perfect model's replies go through the real placing code.

python benchmarks/link_ceiling.py [train|dev]      (needs ../shared)

"bare" replies never say which occurrence of its words a quote means, as many models do not.
"""

import asyncio
import json
import re
import sys
import time
import warnings
from pathlib import Path

import notespan
from notespan.extractors.events.examples import as_shown
from notespan.llm.chat import Reply
from notespan.schemas.event_links import Findings
from notespan.schemas.event_reply import EventReplyFormat
from notespan.tasks import task_for

DATA = Path(__file__).parents[2] / "shared/data"


class Oracle:
    def __init__(self, answer, is_bare):
        if is_bare:
            for event in answer["events"]:
                event["trigger"] = re.sub(r"(?s).*\[\[(.+)\]\].*", r"\1", event["trigger"])
        self.text = json.dumps(answer)

    async def ask(self, request):
        return Reply("ok", self.text if len(request.turns) == 1 else '{"events":[],"links":[]}')


def links(result, guideline):
    found = Findings.of(guideline.result(notespan.Note("", ""), result.events, result.relations), guideline)
    return {(result.id, it.type, it.source.key, it.target.key) for it in found.links}


async def measure(corpus, part):
    guideline = notespan.load_guideline(min((DATA / corpus).rglob("annotation.conf")))
    task, form = task_for(guideline), EventReplyFormat(guideline)
    extractor = task.llm_extractor(task.options({"model": "oracle"}))
    gold = list(notespan.read_gold(DATA / corpus / part, guideline))
    wanted = {link for note in gold for link in links(note, guideline)}
    for is_bare in False, True:
        shown = [as_shown(note, guideline) for note in gold]
        oracles = [Oracle(form.answer(it.answer.events, it.text, it.answer.links), is_bare) for it in shown]
        began = time.process_time()
        results = [await extractor.extract(it.source, chat) for it, chat in zip(shown, oracles, strict=True)]
        spent = (time.process_time() - began) / len(gold)
        got = {link for result in results for link in links(result, guideline)}
        for kind, is_relation in ("relations", True), ("arguments", False):
            own, given = (
                {it for it in s if (it[1] in guideline.relations) == is_relation} for s in (wanted, got)
            )
            if own:
                right = len(own & given)
                print(
                    f"{corpus:13}{'bare' if is_bare else 'marked':7}{kind:10}{right:6} of {len(own):5}"
                    f"  strict F1 {2 * right / (len(own) + len(given)):.3f}  {spent * 1000:.1f} ms a note"
                )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name in "drug-effects", "leaf-trials":
        asyncio.run(measure(name, sys.argv[1] if sys.argv[1:] else "dev"))
