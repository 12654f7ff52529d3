import shutil

import pytest

from notespan import load_guideline, write_results
from notespan.model import Evidence, Leaf, Note, RecordResult, Rejected, Source
from tests.review.reviewer import CLOCK

QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"
LIGHT = "--process-per-site --disable-gpu --disable-gpu-compositing --disable-software-rasterizer"

MARKUP = {
    "ward/1": "\ufeff👩‍⚕️ 𝕏 seen.\r\nShe {quit|status=past#1} {smoking|Tobacco#1} {in 2015|history#1}.\r\n"
    "🍷 She drinks wine daily. {Denies|status=none#2} {drugs|Drug#2}.",
    "ward/2": "{Denies|status=none#1,2} {tobacco|Tobacco#1} or {alcohol|Alcohol#2}.",
    "ward/3": "{Smokes|Tobacco#1 status=current} </script><script>document.title='x'</script>"
    ' <!-- <img src="x.png"> &amp;',
    "ward/4": "Nothing of note.",
}
CONFIDENCE = {"ward/1": 0.9, "ward/2": 0.4, "ward/3": 0.7}


@pytest.fixture
def notes():
    """Four results that are ok, and one that failed."""
    sdoh = load_guideline("sdoh")
    results = [sdoh.read_markup(markup, name) for name, markup in MARKUP.items()]
    for result in results:
        for event in result.events:
            event.confidence = CONFIDENCE[result.id]
    results[1].rejected = [Rejected(quote="<b>never</b>", field="Drug.status", reason="not in the note")]
    return [*results, sdoh.result(Note("ward/5", "A smoker."), outcome="failed", reason="It timed out.")]


TEXTS = {
    "day 1": "🙂 Admitted with cough. Allergic to penicillin. Takes ramipril 5 mg and aspirin 75 mg.",
    "day 2": "Stable.\n" * 120 + "Treated for pneumonia with doxycycline 100 mg. No known allergies.\n"
    "Na          143    141\nCreatinine  214    88\nHome today.  She is well.\nReview soon.  No more.",
}


def leaf(value, note, words, support="quoted", **more):
    start = TEXTS[note].index(words)
    evidence = [Evidence(note=note, start=start, end=start + len(words), text=words)]
    return Leaf(value=value, evidence=evidence, support=support, **more)


@pytest.fixture
def stays():
    """Two records of a guideline that the page does not know, and one that failed."""
    denial = leaf("None", "day 2", "No known allergies")
    record = {
        "ward": Leaf(value="Seven", support="input"),
        "course": {
            "diagnosis": leaf("Pneumonia. It was mild.", "day 2", "pneumonia"),
            "reason": leaf("Cough", "day 1", "cough", "verified"),
            "plan": [Leaf(value='=1+1, "<b>daily</b>"', support="none", doubt="no evidence was placed")],
            "advice": None,
        },
        "medicines": [
            {"name": leaf("Ramipril", "day 1", "ramipril"), "dose": leaf("50 mg", "day 1", "5 mg")},
            {"name": leaf("Aspirin", "day 1", "aspirin"), "dose": None},
        ],
        "allergies": [{"agent": leaf("Penicillin", "day 1", "penicillin", "verified", conflicts=[denial])}],
    }
    sources = [Source(id=name, meta={"time": f"2031-05-0{name[-1]}"}, text=it) for name, it in TEXTS.items()]
    failed = RecordResult(id="stay-3", outcome="failed", reason="It timed out.", record={})
    return [*(RecordResult(id=name, record=record, notes=sources) for name in ("stay-1", "stay-2")), failed]


@pytest.fixture
def make_page(cli, tmp_path):
    def make(results, *arguments, text=True):
        write_results(results, tmp_path / "run.jsonl", text=text, overwrite=True)
        done = cli("review", tmp_path / "run.jsonl", "-o", tmp_path / "page.html", "--overwrite", *arguments)
        assert done.status in (0, 1), done.err
        return tmp_path / "page.html"

    return make


# Not for the session: while Playwright runs, so does an event loop, which other tests cannot have.
@pytest.fixture(scope="package")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    with api.sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=[*QUIET.split(), *LIGHT.split()])
        context = launched.new_context(viewport={"width": 1300, "height": 700})
        context.add_init_script(CLOCK)
        yield context
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page raises, breaks its policy or asks for anything else."""
    faults, pages = [], []

    def open_page(path):
        page = browser.new_page()
        pages.append(page)
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def save(tmp_path):
    def press(page, name="Ann", button="#save"):
        """Gives the name if the page asks for it. As a browser does, it replaces no earlier download."""
        with page.expect_download() as started:
            page.click(button)
            if page.is_visible("#dialog"):
                page.fill("[aria-label='Your name']", name)
                page.keyboard.press("Enter")
        (folder := tmp_path / "downloads").mkdir(exist_ok=True)
        path = folder / started.value.suggested_filename
        if path.exists():
            path = path.with_stem(f"{path.stem} ({len(list(folder.iterdir()))})")
        started.value.save_as(path)
        return path

    return press
