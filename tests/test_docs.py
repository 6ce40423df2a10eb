"""The manual's examples run as written, each page in an empty folder."""

import re
import shlex
from pathlib import Path

import pytest

import ballpass as bp

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(language, code):
    lines = code.replace("\\\n", " ").splitlines() if language == "sh" else []
    # An example that names a cluster is not for a test to run.
    local = [line for line in lines if line.startswith("ballpass ") and "--scheduler" not in line]
    return [shlex.split(line, comments=True)[1:] for line in local]


def has_examples(page):
    return any(block[0] == "python" or commands(*block) for block in blocks(page))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for arguments in commands(language, code):
            done = run(*arguments)
            assert done.stdout or done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_loads_and_is_in_the_api_page():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in bp.__all__ if not (getattr(bp, name) and f"`{name}" in page)] == []
