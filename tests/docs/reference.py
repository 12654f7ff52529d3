"""Writes docs/commands.md from the commands themselves. Run it as `python -m tests.docs.reference`."""

import re
from collections import defaultdict

import typer

from notespan.cli import app
from notespan.cli.options import SHARED
from tests.docs.pages import ROOT

PATH = ROOT / "docs/commands.md"
OPENING = """\
# Command reference

<!-- Generated from the commands by `python -m tests.docs.reference`. Edit their help, not this page. -->

This page is for anyone who knows which command they need, and wants to look up an option. It says what each
command's own help says, which you can also print:

```sh
notespan rollup --help
```

A word in capitals stands for a value of yours, and square brackets mark what you may leave out. `extract` by
itself is the same program as `notespan extract`. The [tutorial](tutorial.md) explains the terms.

Every command ends with an **exit status**, a number that tells a script how it went. It is 0 when all went
well, 1 when some note was not fully processed or a check found a problem, 2 for a wrong call or unusable
input, and 130 after Ctrl-C. [`score`](scoring.md) gives 0 whenever it printed scores.
"""
EXPLAINED_IN = {
    "extract": "tutorial.md",
    "ask": "records.md#answering-a-patients-question",
    "schema": "guidelines.md#checking-a-guideline",
    "convert": "results.md",
    "review": "review.md",
    "rollup": "rollup.md",
    "sample": "validation.md",
    "score": "scoring.md",
    "train": "training.md",
    "draft": "guidelines.md#drafting-from-prose",
    "optimize": "guidelines.md#improving-the-definitions",
    "batch": "inputs.md#batch-files",
}


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def link(heading, text=None):
    return f"[{text or heading}](#{re.sub(r'[^a-z -]', '', heading.lower()).replace(' ', '-')})"


def is_argument(parameter):
    return parameter.param_type_name == "argument"


def spelling(parameter, command):
    """As a user types it. Typer's own differs from one of its versions to the next."""
    if is_argument(parameter):
        name = (parameter.metavar or parameter.name.upper()).removesuffix("...")
        name += "..." * (parameter.nargs == -1)
        return name if parameter.required or name.startswith("[") else f"[{name}]"
    flags = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    if parameter.is_flag:
        return flags
    printed = parameter.get_help_record(typer.Context(command))[0].lower()
    choices = re.search(r"[\w-]+(\|[\w-]+)+", printed)
    kind = (
        "PATH"
        if re.search(r"\bpath\W?$", printed)
        else "N"
        if re.search(r"\b(int|float)", printed)
        else "NAME"
    )
    return f"{flags} {parameter.metavar or (choices[0] if choices else kind)}"


def meaning(parameter):
    text = re.sub(r"\[default: (.*)\]", r"Default: \1.", parameter.help)
    default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    if parameter.required and not is_argument(parameter):
        text += " Required."
    elif default is True:
        text += " On by default."
    elif default is not False and default not in (None, ""):
        text += f" Default: {default}."
    return with_code(text)


def with_code(text):
    return re.sub(r"(?<![\w`])--[a-z][\w-]*(?![\w`-])", r"`\g<0>`", text)


def table(heading, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"| {heading} |", "|---|---|", *lines])


def reference():
    overview, sections, groups = [], [], defaultdict(dict)
    every = dict(commands(typer.main.get_command(app)))
    for name, command in every.items():
        own, shared = [], defaultdict(list)
        for it in command.params:
            row = (f"`{spelling(it, command)}`", meaning(it))
            if it.name in getattr(command, "shared", ()):
                shared[SHARED[it.name].group].append(it)
                groups[SHARED[it.name].group][it.name] = row
            else:
                own.append(row)
        needed = [spelling(it, command) for it in command.params if it.required or is_argument(it)]
        usage = " ".join(re.sub(r", --\S+", "", it) for it in needed)
        page = EXPLAINED_IN[name.split()[0]]
        overview.append((link(name, f"`{name}`"), command.help.split(". ")[0].removesuffix(".") + "."))
        sections += [
            f"## {name}",
            f"```text\nnotespan {name} {usage} [OPTIONS]\n```",
            f"{with_code(command.help)} See [the guide]({page}).",
            table("Argument or option | Meaning", own),
        ]
        if shared:
            sections.append(f"It also takes these shared options: {'; '.join(map(taken, shared.items()))}.")
    sections += ["## Shared options", "In Python these are keywords, with an underscore for each hyphen."]
    for group, rows in groups.items():
        sections += [f"### {group}", table("Option | Meaning", rows.values())]
    return "\n\n".join([OPENING.strip(), table("Command | What it does", overview), *sections]) + "\n"


def taken(group_and_parameters):
    group, parameters = group_and_parameters
    if len(parameters) == sum(it.group == group for it in SHARED.values()):
        return link(group)
    return ", ".join(link(group, f"`{it.opts[0]}`") for it in parameters)


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8")
