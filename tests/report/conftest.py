import shutil
from dataclasses import dataclass, field

import pytest


@dataclass
class Opened:
    """A report in the browser, with every error it logged and every address it asked for."""

    page: object
    errors: list = field(default_factory=list)
    requests: list = field(default_factory=list)


@pytest.fixture(scope="session")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser):
    """Open a file offline, and wait until its charts are drawn."""

    def open_file(path, width=1366, height=768):
        context = browser.new_context(viewport={"width": width, "height": height}, offline=True)
        opened = Opened(context.new_page())

        def note_request(request):
            if request.url != path.as_uri() and not request.url.startswith(("data:", "blob:")):
                opened.requests.append(request.url)

        opened.page.on("request", note_request)
        opened.page.on("pageerror", opened.errors.append)
        opened.page.on("console", lambda m: m.type == "error" and opened.errors.append(m.text))
        opened.page.goto(path.as_uri())
        opened.page.wait_for_selector("body[data-drawn]")
        return opened

    yield open_file
    for context in browser.contexts:
        context.close()
