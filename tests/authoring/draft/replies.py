"""Replies of a model that drafts a guideline, with defaults for what a test does not care about."""


def item(name, quote, definition=None, **more):
    return {"name": name, "quote": quote, "definition": definition or f"What {name} means.", **more}


def label(name, quote, definition=None, mark=None):
    return item(name, quote, definition, mark=mark)


def argument(name, quote, of, *labels, definition=None, **more):
    usual = {"of": of, "required": False, "on_trigger": False, "default": None, "labels": list(labels)}
    return item(name, quote, definition, **usual | more)


def field(name, quote, *labels, **more):
    return item(name, quote, **{"inside": None, "type": "text", "many": False, "labels": list(labels)} | more)


def events(event_types=(), arguments=(), rules=(), unsupported=(), relations=()):
    return {name: list(items) for name, items in locals().items()}


def record(*fields):
    return {"fields": list(fields), "rules": [], "unsupported": []}


def overview(kind="events"):
    return {"subject": "Problems of the skin.", "kind": kind}
