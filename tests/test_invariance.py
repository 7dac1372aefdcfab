"""What must not matter, for every statistic and under every kind of option."""

import functools
import inspect
import json
import pickle

import numpy as np
import pytest
from witnesses.routes import ROUTES, taken
from witnesses.statistics import (
    AT,
    STATISTICS,
    as_arrays,
    assert_same,
    columns,
    compute,
    numbers,
    outcome_arguments,
    takes,
)

import concordant as cc
from concordant import _core

OPTION_SETS = [
    (),
    ("weights",),
    ("strata", "tau"),
    ("entry",),
    ("cause",),
    ("weights", "strata", "cluster", "weighting"),
    ("weights", "entry", "cluster", "strata", "weighting", "tau"),
    ("censoring_covariates", "weighting", "cause"),
    ("censoring_strata", "strata", "weights", "weighting", "tau"),
    ("censoring_by_score", "strata", "cause", "weighting", "tau"),
    ("censoring_by_score", "weights", "cluster", "weighting", "tau"),
]
FRAMES = {
    "pandas": ("pandas", lambda pd, data: pd.DataFrame(data)),
    "records": ("pandas", lambda pd, data: pd.DataFrame(data).to_records()),
    "polars": ("polars", lambda pl, data: pl.DataFrame(data)),
    "query": ("polars", lambda pl, data: pl.LazyFrame(data)),
    "arrow": ("pyarrow", lambda pa, data: pa.table(data)),
    "stream": ("pyarrow", lambda pa, data: pa.table(data).to_reader()),
}
ESTIMATES = ("estimate", "sensitivity", "specificity")
SMALL = {tied: columns(240, tied) for tied in (False, True)}


def cases(keep=lambda name, options: True):
    """Each statistic, with as much of each set of options as it takes."""
    found = dict.fromkeys(
        (name, tuple(each for each in options if takes(name, each)))
        for name in STATISTICS
        for options in OPTION_SETS
    )
    kept = [case for case in found if keep(*case)]
    ids = ["-".join([name, *options]) for name, options in kept]
    return pytest.mark.parametrize(("name", "options"), kept, ids=ids)


@pytest.fixture(params=SMALL, ids=["continuous", "tied"])
def data(request):
    return SMALL[request.param]


def on_every_route(test):
    """Runs the test as it is, and again on each route that forcing brings into play."""

    @functools.wraps(test)
    def run(name, options, data):
        test(name, options, data)
        for route in ROUTES:
            _core.force_route(getattr(_core.Route, route))
            try:
                taken()
                compute(name, data, options)
                if route in taken():
                    test(name, options, data)
            finally:
                _core.force_route(None)

    return run


def rows(data, index):
    return {name: column[index] for name, column in data.items()}


def test_no_statistic_is_left_out():
    functions = [name for name in cc.__all__ if inspect.isfunction(getattr(cc, name))]
    of_an_outcome = {name for name in functions if takes(name, "nan_policy")}
    of_an_outcome -= {"cpe", "cross_validate"}
    methods = {name for name in vars(cc.Outcome) if not name.startswith("_")}
    assert of_an_outcome == methods == set(STATISTICS)


@cases()
@on_every_route
def test_the_route(name, options, data):
    found = numbers(compute(name, data, options))
    _core.force_route(_core.Route.GENERAL)
    assert_same(found, numbers(compute(name, data, options)), 1e-7)
    _core.force_route(None)


@cases()
@on_every_route
def test_the_order_of_rows(name, options, data):
    shuffled = rows(data, np.random.default_rng(0).permutation(240))
    expected = numbers(compute(name, data, options))
    assert_same(numbers(compute(name, shuffled, options)), expected, 1e-7)


@pytest.fixture(scope="module", params=[False, True], ids=["continuous", "tied"])
def many(request):
    """One stratum is large enough to be shared between threads, and the others are not."""
    data = columns(50_000, request.param)
    return data | {"strata": np.maximum(np.arange(50_000) % 16 - 11, 0)}


@cases(lambda name, options: len(options) != 1 and "censoring_covariates" not in options)
def test_the_number_of_threads_and_the_processor(name, options, many, portable):
    expected = numbers(compute(name, many, options, workers=1))
    assert_same(numbers(compute(name, many, options, workers=4)), expected)
    portable()
    assert_same(numbers(compute(name, many, options, workers=2)), expected)


@cases(lambda name, _: "risk" in STATISTICS[name])
@on_every_route
def test_the_direction(name, options, data):
    turned = data | {each: 1 - data[each] for each in ("p", "q", "pa", "pb", "pc")}
    found = compute(
        name, turned, options, risk=None, survival=as_arrays(STATISTICS[name]["risk"], turned)
    )
    found, expected = numbers(found), numbers(compute(name, data, options))
    if name == "time_roc":
        found["threshold"] = 1 - found["threshold"]
    assert_same(found, expected, 1e-9)


# Efron's rule takes repeated events for tied ones.
@cases(lambda name, options: "weights" in options and name != "cox")
@on_every_route
def test_whole_weights_are_repeated_rows(name, options, data):
    data = rows(data, data["weights"] > 0)
    repeated = rows(data, np.repeat(np.arange(len(data["time"])), data["weights"]))
    expected = compute(name, repeated, set(options) - {"weights"})
    found, expected = (
        numbers(each, ESTIMATES) for each in (compute(name, data, options), expected)
    )
    if name == "validate" and "strata" in options:
        # The overall null score rests on a variance, in which a weight is not so many rows.
        for each in (found, expected):
            each["estimate"][8:10] = each["difference estimate"][4] = 0
    assert_same(found, expected, 1e-9)


@cases(lambda name, options: "weights" in options)
@on_every_route
def test_the_scale_of_weights_and_rows_without_any(name, options, data):
    others = rows(data, data["weights"] > 0)
    others["weights"] = others["weights"] * 1e-30
    found, expected = compute(name, others, options), compute(name, data, options)
    if name in ("kaplan_meier", "cumulative_incidence"):
        assert tuple(found.confidence_interval(AT)) == pytest.approx(
            tuple(expected.confidence_interval(AT))
        )
        return
    if name == "time_roc":
        found, expected = found.auc, expected.auc
    kept = ("estimate", "std_error", "low", "high")
    assert_same(numbers(found, kept), numbers(expected, kept), 1e-7)


@cases(lambda _, options: "entry" in options)
@on_every_route
def test_follow_up_split_in_two(name, options, data):
    middle = (data["entry"] + data["time"]) / 2
    split = {each: np.tile(column, 2) for each, column in data.items()}
    split |= {"time": np.r_[middle, data["time"]], "entry": np.r_[data["entry"], middle]}
    split["event"][:240] = split["status"][:240] = 0
    found, expected = compute(name, split, options), compute(name, data, options)
    if name in ("kaplan_meier", "cumulative_incidence"):
        np.testing.assert_allclose(found(expected.time), expected(expected.time), atol=1e-12)
        return
    assert_same(numbers(found, ESTIMATES), numbers(expected, ESTIMATES), 1e-8)


@cases()
def test_a_prepared_outcome(name, options, data):
    own = {key: column.copy() for key, column in data.items()}
    outcome = cc.Outcome(**as_arrays(outcome_arguments(options), own))
    for column in own.values():
        column[:] = 0
    expected = numbers(compute(name, data, options))
    for each in (outcome, pickle.loads(pickle.dumps(outcome))):
        assert_same(numbers(getattr(each, name)(**as_arrays(STATISTICS[name], data))), expected)


@pytest.mark.parametrize("option", ["weights", "strata", "entry", "cluster", "cause", "tau"])
@pytest.mark.parametrize("name", STATISTICS)
def test_a_prepared_outcome_drops_no_option(name, option):
    arguments = as_arrays(outcome_arguments([option]), SMALL[False])
    outcome = cc.Outcome(**arguments | ({"tau": 0.2} if option == "tau" else {}))
    own = as_arrays(STATISTICS[name], SMALL[False])
    if takes(name, option):
        assert numbers(getattr(outcome, name)(**own))
        return
    with pytest.raises(ValueError, match=option):
        getattr(outcome, name)(**own)


@cases(lambda name, _: name != "oracle_concordance")
def test_results_are_alike_and_survive_pickling(name, options, data):
    data = data | {"time": np.where(np.arange(240) == 5, np.nan, data["time"])}
    result = compute(name, data, options, nan_policy="omit")
    clusters = len(np.unique(np.delete(data["cluster"], 5))) if "cluster" in options else None
    assert (result.n, result.n_dropped, result.n_clusters) == (239, 1, clusters)
    assert isinstance(result.notes, tuple)
    plain = result.to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    restored = pickle.loads(pickle.dumps(result))
    assert (restored.to_dict(), repr(restored), restored.n) == (plain, repr(result), 239)

    narrow, wide = (result.table(confidence_level=level) for level in (0.5, 0.99))
    assert len(pytest.importorskip("polars").DataFrame(dict(narrow))) > 0
    low = "sensitivity_low" if name == "time_roc" else "low"
    assert np.nansum(narrow[low] - wide[low]) > 0


# A ROC curve has a point for each row, and a Cox fit its linear predictor.
@cases(lambda name, options: len(options) in (0, 4) and name not in ("time_roc", "cox"))
def test_results_hold_no_rows(name, options):
    result = compute(name, columns(30_000, True), options)
    assert len(pickle.dumps(result)) < 120_000 * (
        1 + len(getattr(result, "by_stratum", None) or ())
    )


@cases(lambda _, options: "censoring_covariates" not in options and len(options) != 1)
@pytest.mark.parametrize("kind", FRAMES)
def test_each_kind_of_frame(name, options, kind):
    library, make = FRAMES[kind]
    data = SMALL[True]
    arguments = as_arrays(outcome_arguments(options) | STATISTICS[name], data)
    assert_same(
        numbers(compute(name, make(pytest.importorskip(library), data), options)),
        numbers(getattr(cc, name)(**arguments)),
    )


@pytest.mark.parametrize("name", STATISTICS)
def test_keywords_are_listed_and_checked(name):
    for function in (getattr(cc, name), getattr(cc.Outcome, name)):
        kinds = {each.kind for each in inspect.signature(function).parameters.values()}
        assert inspect.Parameter.VAR_KEYWORD not in kinds
    with pytest.raises(TypeError, match="unexpected keyword argument 'worker'; did you mean"):
        compute(name, SMALL[False], worker=1)
