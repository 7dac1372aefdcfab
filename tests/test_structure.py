"""The layers of docs/architecture.md, and the manual's table of options."""

import ast
import graphlib
import inspect
import re
from pathlib import Path

import pytest

import concordant as cc

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "src" / "concordant"
LAYERS = [
    {"_types", "_errors", "_extras", "_progress", "_core", "_panels"},
    {"_input"},
    {"_results", "hazards"},
    {"_sample"},
    {"_inference"},
    {"_models"},
    {"_statistics"},
    {"_simulation", "_selection", "distributed"},
    {"_outcome"},
    {"plot", "compat"},
]


def imports(path):
    """The package's modules that a file imports when it runs, as tuples of names."""
    folder = path.relative_to(PACKAGE).parts[:-1]
    tree = ast.parse(path.read_text("utf-8"))
    tree.body = [node for node in tree.body if "if TYPE_CHECKING" not in ast.unparse(node)]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = folder[: len(folder) - node.level + 1]
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from ((*base, *name.split(".")) for name in names)


def test_imports_run_one_way():
    layer = {name: level for level, names in enumerate(LAYERS) for name in names}
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        module = tuple(
            p for p in path.relative_to(PACKAGE).with_suffix("").parts if p != "__init__"
        )
        if module not in ((), ("__main__",)):
            graph[module] = set(imports(path))
    upwards = [
        (module, other)
        for module, others in graph.items()
        for other in others
        if other[0] != module[0] and layer[other[0]] >= max(layer[module[0]], 1)
    ]
    assert len(graph) > 50
    assert upwards == []
    graphlib.TopologicalSorter(graph).prepare()


def test_only_the_bindings_know_python():
    files = [
        path for path in (ROOT / "cpp").rglob("*.?pp") if "pybind11" in path.read_text("utf-8")
    ]
    assert {path.parent.name for path in files} == {"bindings"}


def option_table():
    page = (ROOT / "docs" / "options.md").read_text("utf-8")
    lines = page[page.index("| Function") :].split("\n\n")[0].splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    keywords = [cell.strip("`") for cell in header[1:]]
    for names, *cells in rows:
        for name in re.findall(r"`(\w+)`", names):
            yield name, dict(zip(keywords, cells, strict=True))


@pytest.mark.parametrize(("name", "cells"), list(option_table()))
def test_the_table_of_options_is_true(name, cells):
    parameters = inspect.signature(getattr(cc, name)).parameters
    assert {keyword: keyword in parameters for keyword in cells} == {
        k: bool(v) for k, v in cells.items()
    }


def test_the_table_of_options_has_every_function_of_an_outcome():
    functions = [name for name in cc.__all__ if inspect.isfunction(getattr(cc, name))]
    of_outcome = {
        name
        for name in functions
        if "nan_policy" in inspect.signature(getattr(cc, name)).parameters
    }
    assert of_outcome - {"cpe"} | {"Outcome"} == set(dict(option_table()))
