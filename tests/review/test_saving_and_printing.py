"""What browsers do differently: downloads, dropdowns and paper. Firefox is driven by Marionette."""

import base64
import io
import json
import shutil
import socket
import subprocess
import time

import pytest

from notespan import load_guideline, read_gold
from notespan.tasks.ratings import read_ratings
from tests.review.reviewer import CLOCK, press

ENTER, ESCAPE, DOWN = "\ue007", "\ue00c", "\ue015"


def once(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, connection, downloads):
        self.stream, self.downloads = connection.makefile("rwb"), downloads
        self.receive()
        self.send("NewSession")
        self.send("SetWindowRect", width=1300, height=900)

    def receive(self):
        length = int(b"".join(iter(lambda: self.stream.read(1) or b":", b":")))
        return json.loads(self.stream.read(length))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters])
        self.stream.write(f"{len(message)}:{message}".encode())
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value", result)

    def run(self, script):
        return self.send("ExecuteScript", script=script, args=[], sandbox=None)

    def visit(self, path):
        self.send("Navigate", url="about:blank")
        self.send("Navigate", url=path.as_uri())
        self.run(CLOCK)

    def element(self, selector):
        return next(iter(self.send("FindElement", using="css selector", value=selector).values()))

    def type(self, keys):
        self.run("pause()")
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def download(self, name):
        path = self.downloads / name
        once(lambda: path.exists() and path.stat().st_size)
        return path

    def open(self, path):
        self.send("ElementSendKeys", id=self.element("#file"), text=str(path))
        return once(lambda: self.run("return document.querySelector('#message').textContent"))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox")
    profile, downloads = tmp_path_factory.mktemp("profile"), tmp_path_factory.mktemp("downloads")
    preferences = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "dom.ipc.processPrelaunch.enabled": False,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(it)});\n" for name, it in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            address = ("127.0.0.1", int(once(lambda: port.exists() and port.read_text())))
            with socket.create_connection(address, timeout=60) as connection:
                yield Firefox(connection, downloads)
        finally:
            process.terminate()


def test_firefox_saves_corrections_and_opens_them(firefox, notes, make_page):
    firefox.visit(path := make_page(notes))
    for key in (DOWN, "n"):  # neither may change the label of a closed dropdown
        firefox.run("document.querySelector('.card dd select').focus()")
        firefox.type(key)
    firefox.type("pjrfsZoë" + ENTER)
    saved = firefox.download("run.Zoë.corrections.json")
    [gold] = read_gold(saved)
    assert (gold.text, [event.status.label for event in gold.events]) == (notes[0].text, ["past"])
    firefox.visit(path)
    assert firefox.open(saved).startswith("Opened 1 note")


def test_firefox_saves_a_half_rated_record(firefox, stays, make_page):
    firefox.visit(make_page(stays))
    firefox.type(f"3mnot{ENTER}fine{ESCAPE}sBo{ENTER}")
    saved = firefox.download("run.Bo.corrections.json")
    firefox.send("ElementClick", id=firefox.element("[title*=CSV]"))
    for file in (saved, firefox.download("run.Bo.ratings.csv")):
        assert [(it.counts, it.finished) for it in read_ratings(file)][:1] == [((0, 0, 1, 0), False)]
    assert json.loads(saved.read_bytes())["notes"][0]["ratings"][0]["comments"] == "not\nfine"


@pytest.fixture(params=["chromium", "firefox"])
def printed(request):
    """The words on paper, after some keys have been pressed."""
    pypdf = pytest.importorskip("pypdf")

    def words(path, keys):
        if request.param == "firefox":
            firefox = request.getfixturevalue("firefox")
            firefox.visit(path)
            firefox.type(keys)
            pdf = base64.b64decode(firefox.send("Print"))
        else:
            page = request.getfixturevalue("visit")(path)
            press(page, keys)
            pdf = page.pdf()
        return "".join(
            "".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(pdf)).pages
        )

    return words


def test_printing_gives_all_of_a_note_or_a_record_and_no_control(printed, stays, make_page):
    markup = "{Smokes|Tobacco#1 status=current}." + "\nStable." * 80 + " The last words."
    paper = printed(make_page([load_guideline("sdoh").read_markup(markup, "a")]), "r")
    assert paper.count("Stable.") == 80 and all(it in paper for it in ("lastwords", "current", "rejected"))
    assert not any(control in paper for control in ("Undo", "Save", "Finish", "Anylabel"))

    paper = printed(make_page(stays), "3mdoubted")
    assert paper.count("Stable.") == 120
    assert all(it in paper for it in ("Penicillin", "Nomore", "1added:hallucination", "doubted"))
    assert not any(control in paper for control in ("Remove", "Export", "Missed"))
