"""Scripted replies for record guidelines."""

import re
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def said(value, *quotes):
    return {"quotes": list(quotes or [value]), "value": value}


def filled(schema, given):
    """The given keys, with every other one of the schema empty."""
    reply = {}
    for key, node in schema["properties"].items():
        is_list = node.get("type") == "array"
        reply[key] = given.get(key, [] if is_list else None)
        if is_list and "properties" in node["items"]:
            reply[key] = [filled(node["items"], item) for item in reply[key]]
    return reply


def verdicts(message, confirm=lambda statement: True):
    """The reply to a check. `confirm` is given each statement with what it cites."""
    stated = re.findall(r"(?m)^(\d+)\. (.*\n.*)", message.rpartition("# Statements")[2])
    return {
        "verdicts": [
            {"number": int(n), "objection": None if confirm(it) else "Not so.", "holds": confirm(it)}
            for n, it in stated
        ]
    }


def answering(draft, confirm=lambda statement: True):
    """A script. `draft` is the fields of every draft, or a function from a request's last message to them."""

    def script(request):
        schema = request["response_format"]["json_schema"]["schema"]
        message = request["messages"][-1]["content"]
        if "verdicts" in schema["properties"]:
            return verdicts(message, confirm)
        return filled(schema, draft(message) if callable(draft) else draft)

    return script
