import doctest
import inspect
import re

import api_reference
import examples
import matplotlib.pyplot as plt
import numpy as np
import pytest

import concordant as cc

pytestmark = pytest.mark.main_build_only


@pytest.mark.parametrize("page", examples.PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows_and_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    if "import torch" in text:
        pytest.importorskip("torch")
    assert examples.refreshed(page) == text
    links = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", examples.EXAMPLE.sub("", text))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_api_reference_is_current():
    assert api_reference.PAGE.read_text("utf-8") == api_reference.reference()


def public(module, prefix="cc"):
    for name in module.__all__:
        yield f"{prefix}.{name}", (member := getattr(module, name))
        if inspect.ismodule(member):
            yield from public(member, f"{prefix}.{name}")


def test_the_api_reference_has_every_public_name_and_method():
    parts = re.split(r"^#{3,4} (\S+)$", api_reference.PAGE.read_text("utf-8"), flags=re.MULTILINE)
    sections, members = dict(zip(parts[1::2], parts[2::2], strict=True)), dict(public(cc))
    assert sections.keys() == members.keys()
    lacking = []
    for path, cls in members.items():
        if not inspect.isclass(cls):
            continue
        text = "".join(sections[k] for k, base in members.items() if base in cls.__mro__)
        ours = [each for each in cls.__mro__ if each.__module__.startswith("concordant")]
        names = {name for each in ours for name in (*vars(each), *inspect.get_annotations(each))}
        lacking += [
            f"{path}.{name}"
            for name in sorted(names)
            if not name.startswith("_")
            and not re.search(rf"`\.?{name}[`(]|[( ]{name}[=,)].*\n?```", text)
        ]
    assert lacking == []


def called_by_users(module):
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from called_by_users(member)
        elif inspect.isfunction(member) or api_reference.is_built_by_users(member):
            yield pytest.param(member, id=f"{module.__name__}.{name}")


WRAPPERS = [
    getattr(cc.compat.sksurv, f"as_{name}_scorer")
    for name in ("concordance_index_ipcw", "cumulative_dynamic_auc", "integrated_brier_score")
]


@pytest.mark.parametrize("member", [*called_by_users(cc), *WRAPPERS])
def test_docstrings_have_an_example_that_runs(member):
    plt.switch_backend("agg")
    names = {"cc": cc, "np": np, member.__name__: member}
    example = doctest.DocTestParser().get_doctest(member.__doc__, names, member.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    plt.close("all")
    assert (failed, attempted > 0) == (0, True)
