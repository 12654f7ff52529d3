import shutil

import pytest

from notespan import load_guideline, write_results
from notespan.model import Note, Rejected

QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"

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


@pytest.fixture
def make_page(cli, tmp_path):
    def make(results, *arguments, text=True):
        write_results(results, tmp_path / "run.jsonl", text=text, overwrite=True)
        done = cli("review", tmp_path / "run.jsonl", "-o", tmp_path / "page.html", "--overwrite", *arguments)
        assert done.status in (0, 1), done.err
        return tmp_path / "page.html"

    return make


# Not for the session: while Playwright runs, so does an event loop, which other tests cannot have.
@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    with api.sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET.split())
        yield launched.new_context(viewport={"width": 1300, "height": 700})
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
    def press(page):
        with page.expect_download() as started:
            page.click("#save")
        path = tmp_path / started.value.suggested_filename
        started.value.save_as(path)
        return path

    return press
