"""CPU time of votes, reflection and verification as a note grows, with a stand-in for the model.

python benchmarks/voting.py
"""

import asyncio
import json
import re
import time

import notespan
from notespan.llm.chat import Reply, Request
from notespan.tasks import task_for

VOTES = 5


class StandIn:
    """Finds each visit's line. Each sample misses another fifth of them, and words the rest its own way."""

    async def ask(self, request: Request) -> Reply:
        keys, text = request.schema["properties"], request.turns[0]["content"]
        lines = re.findall(r"(?m)Visit (\d+): smokes", text)
        days = [day for day in lines if int(day) % VOTES != request.sample]
        if "answer" in keys:
            return Reply("ok", '{"quote":"","answer":"yes"}')
        if "verdicts" in keys:
            count = text.count("\n   Cites ")
            verdicts = [{"number": n + 1, "objection": None, "holds": True} for n in range(count)]
            return Reply("ok", json.dumps({"verdicts": verdicts}))
        if "same" in keys:
            same: dict[str, list[int]] = {}
            for number, day in re.findall(r"(?m)^(\d+)\. .* (\d+)", text):
                same.setdefault(day, []).append(int(number))
            return Reply("ok", json.dumps({"same": list(same.values())}))
        if "events" in keys:
            kind = {"type": "Tobacco", "arguments": [{"quote": "smokes", "is": "status=current"}]}
            found = [{"trigger": f"{day}: smokes", **kind} for day in days]
            return Reply("ok", json.dumps({"events": found}))
        who = ("He", "The patient")[request.sample % 2]
        story = [
            {"quotes": [f"Visit {day}: smokes"], "value": f"{who} smokes at visit {day}."} for day in days
        ]
        return Reply("ok", json.dumps({key: [] for key in keys} | {"subjective": story}))


def main() -> None:
    for name, own in ("sdoh", {"events": ["Tobacco"]}), ("visit-note", {}):
        for passes in {}, {"votes": VOTES, "verify": True}:
            task = task_for(name)
            extractor = task.llm_extractor(task.options({"model": "stand-in", **own, **passes}))
            for size in 1, 100, 400:
                text = "".join(
                    f"Visit {day}: smokes. All else is as it was before.\n" for day in range(1, size + 1)
                )
                began = time.process_time()
                result = asyncio.run(extractor.extract(notespan.Note("note", text), StandIn()))
                spent = time.process_time() - began
                kept = len(result.events if name == "sdoh" else result.record["subjective"])
                print(f"{name:11}{passes!s:30}{size:4} facts, {kept:4} kept: {spent * 1000:5.0f} ms")


if __name__ == "__main__":
    main()
