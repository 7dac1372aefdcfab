"""Every statistic, with arguments for a cohort. tests/test_invariance.py goes through this list."""

import inspect

import numpy as np

import concordant as cc

from .cohorts import late_cohort, true_risk

AT, HORIZONS = 1.0, [0.5, 1.0, 1.5]


class Name(str):
    """Of a column."""


P, Q, X, Z = map(Name, "pqxz")
P_BY_TIME = [Name(f"p{k}") for k in "abc"]

# Scores are probabilities throughout, so that `survival=` can take one minus them.
STATISTICS = {
    "concordance": {"risk": P},
    "compare": {"risk": {"p": P, "q": Q}},
    "antolini": {"survival": [Name(f"s{k}") for k in "abc"], "grid": HORIZONS},
    "concordance_by_period": {"risk": P, "edges": [0, *HORIZONS]},
    "concordance_by_group": {"risk": P, "groups": Name("group")},
    "screen": {"risk": {"p": P, "q": Q}},
    "time_auc": {"risk": P, "at": HORIZONS},
    "compare_auc": {"risk": {"p": P, "q": Q}, "at": HORIZONS},
    "time_roc": {"risk": P, "at": AT},
    "brier": {"risk": P_BY_TIME, "at": HORIZONS},
    "compare_brier": {"risk": {"p": P, "q": Q}, "at": AT},
    "calibration": {"risk": P, "at": AT},
    "net_benefit": {"risk": P, "at": AT, "thresholds": [0.2, 0.5]},
    "validate": {"risk": {"p": P, "q": Q}, "at": AT, "thresholds": [0.4]},
    "kaplan_meier": {},
    "cumulative_incidence": {},
    "cox": {"covariates": [X, Z]},
    "oracle_concordance": {"linear_predictor": X},
}

# Each option, as it is passed.
OPTIONS = {
    "weights": Name("weights"),
    "strata": Name("strata"),
    "entry": Name("entry"),
    "cluster": Name("cluster"),
    "cause": 1,
    "censoring_covariates": [Z],
    "censoring_strata": Name("group"),
    "censoring_by_score": True,
    "weighting": "uno",
    "tau": 1.5,
}


def takes(name, keyword):
    return keyword in inspect.signature(getattr(cc, name)).parameters


def columns(n, tied=False, seed=0):
    time, status, x, entry = late_cohort(n, seed)
    rng = np.random.default_rng(seed + 1)
    if tied:
        time, entry, x = np.ceil(8 * time) / 8, np.floor(8 * entry) / 8, np.round(4 * x) / 4
    z = rng.normal(size=n)
    # On a grid, so that one minus them is exact.
    risks = (np.floor(true_risk(x, HORIZONS) * 2**30).clip(1, 2**30 - 1)) / 2**30
    found = {"time": time, "event": status > 0, "status": status, "entry": entry, "x": x, "z": z}
    found |= {"p": risks[:, 1], "q": np.ceil(1022 * true_risk(x / 2 + z / 2, AT)) / 1024}
    for label, column in zip("abc", risks.T, strict=True):
        found |= {f"p{label}": column, f"s{label}": 1 - column}
    found["weights"] = rng.integers(4, size=n)
    found |= {name: rng.integers(k, size=n) for name, k in (("strata", 2), ("group", 3))}
    found["cluster"] = rng.integers(n // 4, size=n)
    return {name: np.ascontiguousarray(each) for name, each in found.items()}


def outcome_arguments(options):
    event = Name("status" if "cause" in options else "event")
    return {"time": Name("time"), "event": event} | {name: OPTIONS[name] for name in options}


def as_arrays(given, data):
    if isinstance(given, dict):
        return {key: as_arrays(each, data) for key, each in given.items()}
    if isinstance(given, list) and isinstance(given[0], Name):
        return np.column_stack([data[each] for each in given])
    return data[given] if isinstance(given, Name) else given


def as_names(given):
    if isinstance(given, dict):
        return {key: as_names(each) for key, each in given.items()}
    if isinstance(given, list):
        return list(map(as_names, given))
    return str(given) if isinstance(given, Name) else given


def compute(name, data, options=(), **more):
    """With the columns named in `data`."""
    arguments = as_names(outcome_arguments(options) | STATISTICS[name]) | more
    return getattr(cc, name)(data=data, **arguments)


def numbers(result, only=None):
    """What a result says, as columns of floats."""
    if isinstance(result, float):
        return {"estimate": np.array([result])}
    tables = {"": result.table()}
    if hasattr(result, "differences"):
        tables["difference "] = result.differences()
    if hasattr(result, "auc"):
        tables["area "] = result.auc.table()
    if getattr(result, "by_stratum", None):
        tables["stratum "] = result.by_stratum.table()
    return {
        prefix + name: np.asarray(column, float)
        for prefix, table in tables.items()
        for name, column in table.items()
        if column.dtype.kind in "iuf" and (only is None or name in only)
    }


def assert_same(found, expected, tolerance=0):
    assert found.keys() == expected.keys()
    assert any(np.isfinite(each).any() for each in expected.values())
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, tolerance, tolerance, err_msg=name)
