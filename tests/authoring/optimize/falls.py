"""An invented corpus, and a scripted model whose skill depends on the definition that it is given."""

import json

from tests.scripted_server import claimed, listed, question

GUIDELINE = """\
# Ward audit. Ask before changing.
version: 1
name: falls
events:
  Fall:
    definition: A fall.  # too short?
    arguments:
      status:
        required: true
        cue: false
        labels: {happened: It did., denied: It did not.}
"""
VERBS = ("fell", "slipped", "tripped")
BETTER = "A fall, a slip or a trip."
WORSE = "Only a slip."


def write_corpus(folder, count=36):
    notes = [
        f"Mrs Okafor {{{VERBS[n % 3]}|Fall status=happened}} beside the window of room {400 + n}."
        for n in range(count)
    ]
    (folder / "gold.markup").write_text("\n---\n".join(notes))
    (folder / "falls.yaml").write_text(GUIDELINE)


def asked_for(request):
    return next(iter(request["response_format"]["json_schema"]["schema"]["properties"]))


def offered(request):
    schema = request["response_format"]["json_schema"]["schema"]
    return schema["properties"]["definitions"]["items"]["properties"]["name"]["enum"]


def rewrite(request, text):
    """Of the definition with the most mistakes."""
    return {"definitions": [{"name": offered(request)[0], "definition": text}]}


def known_verbs(request):
    prompt = request["messages"][0]["content"]
    return VERBS if BETTER in prompt else ["slipped"] if WORSE in prompt else ["fell", "tripped"]


def script(*rewrites, knows=known_verbs):
    """The critic gives these rewrites in turn, and the last from then on."""
    queue, given = list(rewrites), {}

    def answer(request):
        key = asked_for(request)
        if key == "events":
            found = [verb for verb in knows(request) if verb in question(request)]
            return listed(Fall=[claimed(verb, "", "happened") for verb in found])
        if key not in ("definitions", "proposed_instruction"):
            return {key: f"Name more ways to fall ({len(question(request))})."}
        asked = json.dumps(request)
        if asked not in given:
            given[asked] = queue.pop(0) if len(queue) > 1 else queue[0]
        return rewrite(request, given[asked]) if key == "definitions" else {key: given[asked]}

    return answer
