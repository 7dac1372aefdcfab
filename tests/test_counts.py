"""`counts=` gives what repeated rows do, in every field."""

import pickle

import numpy as np
import pytest
from witnesses.statistics import STATISTICS, as_arrays, columns, compute, outcome_arguments, takes

import concordant as cc

OPTION_SETS = [
    (),
    ("weights",),
    ("entry",),
    ("strata", "cause"),
    ("cluster", "weighting", "tau"),
    ("weighting", "tau"),
    ("weighting", "censoring_covariates"),
    ("censoring_by_score", "strata", "weighting", "tau"),
    ("censoring_strata", "weights", "weighting", "tau"),
    ("weights", "entry", "strata", "cause"),
]
CASES = list(
    dict.fromkeys(
        (name, tuple(each for each in options if takes(name, each)))
        for name in STATISTICS
        for options in OPTION_SETS
    )
)


def both(tied, n=400):
    """A table with counts, some of them 0, and its rows repeated."""
    data = columns(n, tied)
    counts = np.random.default_rng(5).geometric(0.3, n) - 1
    data["entry"] = np.maximum(data["entry"] - 1 / 16, 0)
    return data | {"k": counts}, {name: each.repeat(counts) for name, each in data.items()}


def assert_equal(found, expected, where=""):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), where
        for key in expected.keys() - {"linear_predictor"}:
            assert_equal(found[key], expected[key], f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for one, other in zip(found, expected, strict=True):
            assert_equal(one, other, where)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-7, abs=1e-7), where
    else:
        assert (found, type(found)) == (expected, type(expected)), where


def plain(result):
    if isinstance(result, float):
        return result
    return result.to_dict() | {"table": result.table().to_dict()}


def test_by_hand():
    """Two early events against three survivors, and one late event against them."""
    result = cc.concordance([1, 2, 3], [1, 1, 0], risk=[3, 1, 2], counts=[2, 1, 3])
    assert (result.concordant, result.discordant, result.tied_both) == (8, 3, 1)
    assert (result.n, result.n_events) == (6, 3)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(("name", "options"), CASES, ids=["-".join([n, *o]) for n, o in CASES])
def test_every_statistic(name, options, tied):
    counted, repeated = both(tied)
    assert_equal(
        plain(compute(name, counted, options, counts="k")), plain(compute(name, repeated, options))
    )


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("time_roc", {"method": "km"}),
        ("time_roc", {"method": "nne"}),
        ("validate", {"method": "guide"}),
        ("calibration", {"method": "guide", "event": "status", "cause": 1}),
        ("concordance", {"weighting": "logrank"}),
        ("concordance_by_period", {"edges": None}),
        ("concordance_by_period", {"edges": 7, "strata": "strata"}),
        ("kaplan_meier", {"reverse": True}),
        ("cox", {"ties": "breslow"}),
    ],
)
def test_other_choices(name, more, tied):
    counted, repeated = both(tied)
    assert_equal(
        plain(compute(name, counted, counts="k", **more)), plain(compute(name, repeated, **more))
    )


@pytest.mark.parametrize("options", [(), ("weights", "strata"), ("cluster",), ("entry",)])
@pytest.mark.parametrize("name", ["compare", "time_auc", "brier", "net_benefit", "calibration"])
def test_the_bootstrap(name, options):
    (counted, repeated), more = both(True), {"n_resamples": 5, "rng": 0}
    found = plain(compute(name, counted, options, counts="k", **more))
    expected = plain(compute(name, repeated, options, **more))
    if name == "brier" and "strata" in options:
        # The overall null score rests on a variance, which a row drawn twice raises, and two drawn
        # copies do not.
        for each in (found, found["integrated"], expected, expected["integrated"]):
            each["null"], each["scaled"] = each["null"]["estimate"], each["scaled"]["estimate"]
    assert_equal(found, expected)


@pytest.mark.parametrize("name", ["concordance", "time_auc", "brier"])
@pytest.mark.parametrize("options", [(), ("entry", "weights"), ("cluster",)])
def test_an_influence_is_one_copys(name, options):
    counted, repeated = both(False)
    found = compute(name, counted, options, counts="k", influence=True).influence
    expected = compute(name, repeated, options, influence=True).influence
    np.testing.assert_allclose(found.repeat(counted["k"], axis=0), expected, atol=1e-12)


@pytest.mark.parametrize("ties", ["include", "exclude"])
@pytest.mark.parametrize("method", ["auto", "pairwise"])
def test_cpe(ties, method):
    counted, repeated = both(True)
    found, expected = compute("cox", counted, counts="k"), compute("cox", repeated)
    results = (each.cpe(ties=ties, method=method).table().to_dict() for each in (found, expected))
    assert_equal(*results)
    assert_equal(
        *(each.to_dict() for each in (cc.cpe("x", counts="k", data=counted), cc.cpe(repeated["x"])))
    )


def test_missing_values_and_a_prepared_outcome():
    counted, repeated = both(True)
    for data in (counted, repeated):
        data["time"] = np.where(data["cluster"] < 5, np.nan, data["time"])
        data["q"] = np.where(data["cluster"] > 90, np.nan, data["q"])
    options = ("strata", "weights")
    for name in ("concordance", "screen"):
        found = compute(name, counted, options, counts="k", nan_policy="omit")
        assert_equal(plain(found), plain(compute(name, repeated, options, nan_policy="omit")))
    arguments = as_arrays(outcome_arguments(options), counted)
    outcome = cc.Outcome(**arguments, counts=counted["k"], nan_policy="omit")
    found = pickle.loads(pickle.dumps(outcome)).concordance(risk=counted["p"])
    assert_equal(plain(found), plain(compute("concordance", repeated, options, nan_policy="omit")))


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("name", [name for name in STATISTICS if name != "oracle_concordance"])
def test_a_trillion_rows(name, tied):
    """A thousand times the rows change the estimates no more, and their errors as they must."""
    data, _ = both(tied)
    factor = 10**12 // (1000 * data["k"].sum())
    many, more = (compute(name, data, counts=data["k"] * factor * each) for each in (1, 1000))
    assert 0.99e12 < more.n == 1000 * many.n <= 1e12
    many, more = ((each.auc if name == "time_roc" else each).table() for each in (many, more))
    np.testing.assert_allclose(more["estimate"], many["estimate"], 1e-5, 1e-9)
    np.testing.assert_allclose(more["std_error"] * 1000**0.5, many["std_error"], 1e-4, 1e-10)


def test_a_bootstrap_of_a_trillion_rows():
    data, _ = both(True)
    formula = compute("concordance", data, counts=data["k"] * 10**9)
    resampled = compute("concordance", data, counts=data["k"] * 10**9, n_resamples=500, rng=0)
    assert resampled.std_error == pytest.approx(formula.std_error, 0.1)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([1, -1, 2], "must not be negative, but holds -1 at position 1; .* use weights="),
        ([1, 2, 0.5], r"must be whole, but holds 0\.5 at position 2; .* use weights="),
        ([1, 2, np.inf], "must be finite"),
        ([1, 2, None], "counts is missing in 1 row"),
        ([1, 2, 10**18], "at most 1e15"),
        ([1, 2], "counts has 2"),
        ([0, 0, 0], "a pair needs two rows"),
    ],
)
def test_refusals(counts, message):
    with pytest.raises(ValueError, match=message):
        cc.concordance([1, 2, 3], risk=[3, 2, 1], counts=counts)


def test_an_error_shows_the_digits_that_are_at_fault():
    with pytest.raises(ValueError, match=r"holds 3\.000000001 at position 1"):
        cc.concordance([1, 2], risk=[2, 1], counts=[1, 3.000000001])
