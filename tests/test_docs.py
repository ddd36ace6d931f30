import re

import pytest

from tlnet import paths

PAGES = [paths.ROOT / "README.md", *sorted((paths.ROOT / "docs").glob("*.md"))]
EXAMPLES = {page.name: re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.S | re.M) for page in PAGES}


@pytest.mark.parametrize("page", [name for name, blocks in EXAMPLES.items() if blocks])
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    if "datasets.load(" in "".join(EXAMPLES[page]):
        request.getfixturevalue("real")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in EXAMPLES[page]:
        exec(block, namespace)
    assert "tlnet" in namespace


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
