"""How long the review page takes to write and to open. Needs Playwright, and chromium on the PATH.

python benchmarks/review.py [NOTES]
python benchmarks/review.py GOLD SCHEMA    # such as a BRAT folder with relations, and its annotation.conf
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from notespan import load_guideline, read_gold, write_results
from notespan.review import write_page

QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"
FILLER = "\nThe wound is clean and dry. Observations were stable overnight, and the plan is unchanged."
STEPS = {
    "first search": "setFilter({search: 'trucker'})",
    "filter and sort": "setFilter({search: '', type: 'Tobacco', order: 'confidence'})",
    "next note": "stepNote(1)",
    "the note with most events": "setFilter(NO_FILTER); openNote(range(index.rows.length)"
    ".sort((a, b) => index.rows[b].facts.length - index.rows[a].facts.length)[0])",
    "next event": "stepWithin(1)",
    "overview": "showView('overview')",
}


def write_notes(path: Path, count: int) -> int:
    """Notes of 5 kB, each a test section with its events three times over. Returns the number of events."""
    sdoh = load_guideline("sdoh")
    sections = list(read_gold(Path(__file__).parent.parent / "training/sdoh-test", sdoh))
    results = []
    for number in range(count):
        section = sections[number % len(sections)]
        events = [event.model_copy(update={"confidence": number % 97 / 97}) for event in section.events * 3]
        text = f"{section.text}{FILLER * 60}"[:5000]
        results.append(section.model_copy(update={"id": f"note-{number}", "text": text, "events": events}))
    write_results(results, path)
    return sum(len(result.events) for result in results)


def measure(page_path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET.split())
        page = browser.new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return float(next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime"))

        painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
        started = time.perf_counter()
        page.goto(page_path.as_uri())
        page.evaluate(painted)
        print(f"  open: {time.perf_counter() - started:.2f} s, of which the page's CPU {cpu():.2f} s")
        for name, step in STEPS.items():
            before = cpu()
            page.evaluate(f"{step}; {painted}")
            print(f"  {name}: {cpu() - before:.2f} s of CPU")
        browser.close()


def main(source: str = "5000", schema: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        results, page = Path(folder, "results.jsonl"), Path(folder, "page.html")
        if schema:
            results = Path(source)
        else:
            print(f"{source} notes, {write_notes(results, int(source))} events")
        for name, gold in (("without gold", None), ("with gold", results)):
            started = time.process_time()
            write_page(results, page, gold, overwrite=True, schema=schema)
            print(
                f"{name}: {page.stat().st_size / 1e6:.0f} MB in {time.process_time() - started:.1f} s of CPU"
            )
            measure(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
