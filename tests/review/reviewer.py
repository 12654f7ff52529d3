"""What a reviewer does on a page."""

SELECT = """words => {
  const walker = document.createTreeWalker(document.querySelector("#reading"), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words));
  const [node, at] = [walker.currentNode, walker.currentNode.data.indexOf(words)];
  getSelection().setBaseAndExtent(node, at, node, at + words.length);
}"""
IN_VIEW = """element => {
  const [box, pane] = [element, element.closest("#reading, #panel")].map(it => it.getBoundingClientRect());
  return box.height > 0 && box.top >= pane.top && box.bottom <= pane.bottom;
}"""
# The page tells a double press from two presses by the clock, which here moves only when a test says so.
CLOCK = "{ let now = 0; performance.now = () => now; window.pause = () => (now += 2000); }"


def press(page, keys):
    """Deliberately: with a pause before each Finish."""
    for key in keys:
        if key == "f":
            page.evaluate("pause()")
        page.keyboard.press(key)


def finish(page):
    """Reads to the end, a screen at a time, and finishes."""
    for _ in range(20):
        press(page, "f")
        if "Read on" not in message(page):
            return message(page)
    raise AssertionError("the page never lets this be finished")


def pick(page, words, group, choice):
    page.evaluate(SELECT, words)
    page.get_by_role("group", name=group).get_by_role("button", name=choice, exact=True).click()


def open_files(page, *paths):
    page.evaluate("say('')")
    page.set_input_files("#file", paths)
    return page.locator("#message:visible").text_content()


def listed(page):
    return page.locator(".row .id").all_text_contents()


def message(page):
    return page.text_content("#message")


def open_note(page):
    return page.text_content("#note-head h2")
