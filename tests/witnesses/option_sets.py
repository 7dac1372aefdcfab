"""A small cohort under each kind of option, for the library and for the loop over all pairs."""

import numpy as np

from . import observation
from .cohorts import late_cohort

OPTION_SETS = [
    "",
    "strata tau",
    "weights uno strata",
    "logrank",
    "entry",
    "entry weights peto tau",
    "cluster",
    "cause",
    "cause uno weights entry cluster strata",
    "uno cox cause tau",
]


def with_options(names, steps=None, n=48):
    """The library's arguments, and those of all_pairs."""
    names, rng = names.split(), np.random.default_rng(3)
    time, status, risk, entry = late_cohort(n, steps=steps)
    status = status if "cause" in names else 1 * (status > 0)
    values = {
        "weights": rng.uniform(0.2, 2, n) * (np.arange(n) % 11 > 0),
        "strata": rng.integers(2, size=n),
        "cluster": rng.integers(12, size=n),
        "entry": entry,
        "tau": np.sort(time)[int(0.8 * n)],
    }
    shared = {name: values[name] for name in names if name in values}
    shared["weighting"] = next((n for n in names if n in ("uno", "peto", "logrank")), "harrell")
    shared |= {"time": time, "risk": risk}
    ours = shared | {"event": status, "cause": 1 if "cause" in names else None}
    theirs = shared | {"event": status == 1, "competing": status == 2}
    if "cox" in names:
        z = ours["censoring_covariates"] = rng.normal(size=(n, 1))
        theirs["chance"] = observation.from_cox_model(time, status > 0, np.ones(n), z)
    return ours, theirs


def estimate_and_error(expected):
    return [np.nan] * 2 if expected is None else [expected.estimate, expected.std_error]
