"""The layers of docs/architecture.md, and the manual's table of options."""

import ast
import graphlib
import inspect
import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from witnesses.cohorts import cohort
from witnesses.statistics import (
    STATISTICS,
    as_arrays,
    as_names,
    columns,
    compute,
    outcome_arguments,
)

import concordant as cc

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "src" / "concordant"
WEIGHTINGS = ["harrell", "uno", "peto", "logrank"]
LAYERS = [
    {"_types", "_errors", "_extras", "_progress", "_core", "_panels", "_roots"},
    {"_input"},
    {"_results", "hazards"},
    {"_sample"},
    {"_inference"},
    {"_models"},
    {"_horizon"},
    {"_concordance"},
    {"_calibration"},
    {"_cross_validation", "_pooling", "_simulation", "_selection", "distributed"},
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


def test_includes_run_one_way():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    rows = page[page.index("| In `cpp`") :].split("\n\n")[0].splitlines()[2:]
    names = (re.findall(r"`(\w+)`", row.split("|")[1]) for row in rows)
    depth = {name: level for level, of_row in enumerate(names) for name in of_row}
    uses = {
        (path.relative_to(ROOT / "cpp").parts[0].split(".")[0], other)
        for path in (ROOT / "cpp").rglob("*.?pp")
        for other in re.findall(r'#include "(\w+)', path.read_text("utf-8"))
    }
    assert {folder for folder, _ in uses} == set(depth)
    assert [
        (one, other) for one, other in uses if one != other and depth[other] <= depth[one]
    ] == []


def test_only_the_bindings_know_python():
    files = [
        path for path in (ROOT / "cpp").rglob("*.?pp") if "pybind11" in path.read_text("utf-8")
    ]
    assert {path.parent.name for path in files} == {"bindings"}


def test_the_core_reads_no_python_object_by_name():
    texts = [path.read_text("utf-8") for path in (ROOT / "cpp").rglob("*.?pp")]
    read = {name for text in texts for name in re.findall(r'(?<!\bm)\.attr\("(\w+)"', text)}
    assert read == {"view", "SimpleNamespace"}  # NumPy's and the standard library's.


def test_only_users_own_objects_go_without_a_type():
    pattern = re.compile(r"import.*\bAny\b")
    files = [path for path in PACKAGE.rglob("*.py*") if path.suffix != ".pyc"]
    assert [path.name for path in files if pattern.search(path.read_text("utf-8"))] == ["_types.py"]


def test_libraries_are_told_apart_in_one_place():
    pattern = re.compile(r"(\n *import |\n *from |modules.*)(pandas|polars|pyarrow|torch|duckdb)")
    files = [path for path in PACKAGE.rglob("*.py") if pattern.search(path.read_text("utf-8"))]
    assert {path.parent.name for path in files} == {"libraries"}


def option_table():
    page = (ROOT / "docs" / "options.md").read_text("utf-8")
    lines = page[page.index("| Function") :].split("\n\n")[0].splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    keywords = [cell.strip("`") for cell in header[1:]]
    for names, *cells in rows:
        for name in re.findall(r"`(\w+)`", names):
            yield name, dict(zip(keywords, cells, strict=True))


DATA = columns(240)
CURVE = cc.kaplan_meier(*cohort(2000, 7)[:2], reverse=True)
CLOSE = DATA | {"time": np.ceil(8 * DATA["time"]) / 8 + 1e-12 * (DATA["z"] - 9)}


def outcome_with(name, keyword, choice):
    """What a function gives without the option and with it, in one of the ways that it can run."""
    more = {"weighting": choice} if choice in WEIGHTINGS else {"method": choice} if choice else {}
    if choice == "uno" and keyword in ("censoring_strata", "censoring_by_score"):
        more["tau"] = 1
    if name == "Outcome":

        def call(data, options, **given):
            outcome = cc.Outcome(**as_arrays(outcome_arguments(options), data), **given)
            return outcome.time_auc(risk=data["p"], at=1)
    elif name == "cross_validate":

        def call(data, options, **given):
            given |= as_names(outcome_arguments(options)) | {"folds": 2, "repeats": 1, "rng": 0}
            return cc.cross_validate(risk=lambda _, test: test["p"], at=1, data=data, **given)
    else:
        call = partial(compute, name)
    data = CLOSE if keyword == "timefix" else DATA
    other = {"timefix": True, "censoring_curve": CURVE, "n_resamples": 5, "influence": True}
    if keyword in other:
        results = call(data, (), **more), call(data, (), **more, **{keyword: other[keyword]})
    elif keyword == "censoring_by_score":  # For some it is the default.
        results = (call(data, (), **more, censoring_by_score=each) for each in (False, True))
    else:
        results = call(data, (), **more), call(data, (keyword,), **more)
    return [json.dumps(without_description(each.to_dict())) for each in results]


def without_description(plain):
    """Naming an option is not following it."""
    if not isinstance(plain, dict):
        return plain
    named = ("notes", "statistic", "cause", "n_clusters")
    return {key: without_description(each) for key, each in plain.items() if key not in named}


@pytest.mark.parametrize(
    ("name", "keyword", "cell"),
    [(name, *item) for name, cells in option_table() for item in cells.items()],
)
def test_the_table_of_options_is_true(name, keyword, cell):
    if not cell:
        needed = {"at": 1, "data": DATA} if name == "cross_validate" else STATISTICS.get(name, {})
        with pytest.raises(TypeError, match=f"unexpected keyword argument '{keyword}'"):
            getattr(cc, name)(**{"time": [1], "event": [1]} | needed, **{keyword: 1})
        return
    allowed = re.findall(r'"(\w+)"', cell)
    choices = ["ipcw", "km", "nne"] if name == "time_roc" else WEIGHTINGS
    for choice in allowed or [None]:
        without, with_it = outcome_with(name, keyword, choice)
        assert with_it != without
    for choice in set(choices) - set(allowed) if allowed else ():
        with pytest.raises(ValueError, match=keyword):
            outcome_with(name, keyword, choice)


def test_the_table_of_options_has_every_function_of_an_outcome():
    functions = [name for name in cc.__all__ if inspect.isfunction(getattr(cc, name))]
    of_outcome = {
        name
        for name in functions
        if "nan_policy" in inspect.signature(getattr(cc, name)).parameters
    }
    assert of_outcome - {"cpe"} | {"Outcome"} == set(dict(option_table()))
