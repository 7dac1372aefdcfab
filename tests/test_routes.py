"""Each short cut is taken where it should be, and changes nothing but rounding."""

import numpy as np
import pytest
from witnesses.routes import ROUTES, taken
from witnesses.statistics import assert_same, columns, compute, numbers


@pytest.mark.parametrize(
    ("name", "n", "tied", "options", "expected"),
    [
        ("concordance", 48, False, (), {"BARE_COLUMNS", "EACH_PAIR"}),
        ("concordance", 49, False, (), {"BARE_COLUMNS", "ONE_ROUND"}),
        ("concordance", 8192, False, ("weights",), {"ONE_ROUND"}),
        ("concordance", 8193, False, ("weights",), {"GENERAL"}),
        ("concordance", 255, True, (), {"BARE_COLUMNS", "ONE_ROUND"}),
        ("concordance", 256, True, (), {"EVENT_TIME_TABLE"}),
        ("concordance", 2047, True, ("weights",), {"ONE_ROUND"}),
        ("concordance", 2048, True, ("weights",), {"LIFE_TABLE"}),
        ("concordance", 2048, True, ("cluster",), {"COUNTING_SORT", "ONE_ROUND"}),
        ("kaplan_meier", 2048, True, (), {"LIFE_TABLE"}),
        ("time_auc", 2048, True, (), {"COUNTING_SORT", "LIFE_TABLE"}),  # For its follow-up.
        ("concordance_by_period", 500, False, (), {"PERIOD_SWEEP"}),
    ],
)
def test_the_route_that_is_chosen(name, n, tied, options, expected):
    data = columns(n, tied)
    taken()
    compute(name, data, options)
    assert taken() == expected


def test_rows_after_an_early_tau_are_looked_up():
    data = columns(2000)
    for share, is_looked_up in ((0.05, True), (0.9, False)):
        taken()
        compute("concordance", data, ("weights",), tau=np.quantile(data["time"], share))
        assert ("LOOK_UP" in taken()) == is_looked_up


def test_a_brier_score_takes_a_life_table_with_one_censoring_curve():
    data = columns(2048, tied=True)
    taken()
    compute("brier", data, censoring_by_score=False)
    assert taken() == {"LIFE_TABLE"}


@pytest.mark.parametrize("route", ROUTES)
def test_a_forced_route_is_the_only_short_cut(route, force_route):
    data, calls = columns(240, tied=True), [(), ("weights", "tau"), ("cluster",)]

    def results():
        names = "concordance", "concordance_by_period"
        return [numbers(compute(name, data, options)) for name in names for options in calls]

    expected = results()
    force_route(route)
    taken()
    found = results()
    counts_all_pairs = route in ("EACH_PAIR", "ONE_ROUND")
    assert taken() == ({route} if counts_all_pairs else {route, "GENERAL"})
    for one, other in zip(found, expected, strict=True):
        assert_same(one, other, 1e-10)
