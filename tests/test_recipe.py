"""The example of a new metric in docs/architecture.md."""

from pathlib import Path

import numpy as np
import pytest
from witnesses.routes import ROUTES
from witnesses.statistics import columns

import concordant as cc

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")


def block(language):
    return PAGE.split(f"```{language}\n")[1].split("```")[0]


@pytest.fixture(scope="module")
def mean_among_cases():
    names = {}
    exec(block("python"), names)
    return names["mean_among_cases"]


def test_the_page_shows_the_code_that_is_compiled():
    assert block("cpp") in (ROOT / "cpp" / "bindings" / "example.cpp").read_text("utf-8")


@pytest.mark.parametrize("route", [None, *ROUTES])
@pytest.mark.parametrize("std_error", [False, True])
@pytest.mark.parametrize("n", [2000, 2100])
def test_on_every_route(mean_among_cases, route, std_error, n, force_route):
    data = columns(n, tied=True)
    force_route(route)
    found = mean_among_cases(data["time"], risk=data["p"], at=1, std_error=std_error)
    cases = data["p"][data["time"] <= 1]
    assert float(found) == pytest.approx(cases.mean())
    error = cases.std() / np.sqrt(len(cases) * (n - 1) / n)
    assert found.std_error == (pytest.approx([error]) if std_error else None)


def test_it_has_the_options_of_any_statistic(mean_among_cases):
    data = columns(500)
    options = {"risk": "p", "at": 1, "strata": "strata", "weights": "weights", "data": data}
    weights = cc.brier("time", "event", censoring_weights=True, **options).censoring_weights
    weights = weights * data["weights"] * data["event"] * (data["time"] <= 1)
    found = mean_among_cases("time", "event", n_resamples=20, rng=0, **options)
    assert float(found) == pytest.approx(np.average(data["p"], weights=weights))
    assert len(found.by_stratum.table()["estimate"]) == 2
