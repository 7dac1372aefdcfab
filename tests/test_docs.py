import re

import api_reference
import examples
import pytest

pytestmark = pytest.mark.unsanitized


@pytest.mark.parametrize("page", examples.PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows_and_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    assert examples.refreshed(page) == text
    targets = re.findall(r"\]\(([\w./-]+)[#)]", examples.EXAMPLE.sub("", text))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current():
    assert api_reference.PAGE.read_text("utf-8") == api_reference.reference()
