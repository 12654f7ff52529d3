"""Whatever the manual names exists, and whatever users can call is in the manual."""

import re
import tomllib

import pytest
import typer

import notespan
from notespan.cli import app
from tests.docs.pages import PAGES, ROOT, Page
from tests.docs.reference import reference

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
MANUAL = "\n".join(page.text for page in PAGES.values())
NOTESPAN = typer.main.get_command(app)
FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")

each_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)


def flags(command):
    own = {flag for it in command.params for flag in (*it.opts, *it.secondary_opts) if flag.startswith("-")}
    return own.union(*map(flags, getattr(command, "commands", {}).values()))


def known_flags(words):
    """Those of the command that the words name, or of any if they name none. None for another program."""
    if words[0] == "python" and words[1].endswith(".py"):
        return set(FLAG.findall((ROOT / words[1]).read_text("utf-8")))
    if words[0].startswith("--"):
        scripts = "".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py"))
        return flags(NOTESPAN) | set(re.findall(r'add_argument\(\s*"(--[\w-]+)', scripts))
    if words[0] not in ("notespan", *NOTESPAN.commands):
        return None
    command = NOTESPAN
    for word in words[words[0] == "notespan" :]:
        if not hasattr(command, "commands") or word.startswith("-"):
            break
        command = command.commands[word]
    return flags(command)


@each_page
def test_flags_exist(page):
    commands = [words for block in page.blocks("sh") for words in block.commands()]
    for words in filter(None, [*commands, *map(str.split, page.code)]):
        if (known := known_flags(words)) is not None:
            assert set(filter(FLAG.fullmatch, words)) <= known | {"--help"}, " ".join(words)


@each_page
def test_every_block_is_of_a_kind_that_is_tested(page):
    """`text` is for diagrams."""
    assert {block.language for block in page.blocks()} <= {"sh", "python", "yaml", "json", "text"}


@pytest.mark.parametrize("page", [*PAGES.values(), Page(ROOT / "CHANGELOG.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in page.links:
        if not link.startswith("https://"):
            file, _, anchor = link.partition("#")
            target = page.path.parent / (file or page.path.name)
            assert target.exists(), link
            assert not anchor or anchor in Page(target).anchors(), link


def test_the_readme_leads_to_every_page():
    assert {f"docs/{name}.md" for name in PAGES.keys() - {"README"}} <= set(PAGES["README"].links)


def test_the_extras_are_those_of_the_package():
    listed = {name for row in PAGES["tutorial"].rows("Extras") for name in row[0].split("`, `")}
    used = {
        name for names in re.findall(r"pip install [^\n]*\[([\w,]+)\]", MANUAL) for name in names.split(",")
    }
    assert used <= listed == EXTRAS.keys()


def test_the_command_reference_is_up_to_date():
    assert PAGES["commands"].text == reference(), "run `python -m tests.docs.reference`"
    assert flags(NOTESPAN) <= set(FLAG.findall(PAGES["commands"].text))


def test_the_changelog_is_headed_by_the_version():
    assert re.findall(r"(?m)^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"))[0] == PROJECT["version"]


def test_every_public_name_is_in_the_manual():
    assert set(notespan.__all__) <= set(re.findall(r"\w+", " ".join(PAGES["python"].code)))


def test_the_architecture_names_real_files_and_every_part():
    named = {it.rstrip("/") for it in PAGES["architecture"].code if re.fullmatch(r"\w[\w/]*(/|\.py)", it)}
    assert [it for it in named if not ((ROOT / it).exists() or any(ROOT.glob(f"notespan/**/{it}")))] == []
    assert {it.name for it in ROOT.glob("notespan/[a-z]*")} - named == {"py.typed"}
