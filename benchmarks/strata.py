"""What a thousand strata cost."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import concordant as cc

from .data import REAL, real, standard
from .timing import Call, Settings, header, race, row

KINDS = ("continuous", "registry", "loans")


def calls_on(kind: str, n: int) -> dict[str, partial]:
    time, event, score = standard(n) if kind == "continuous" else real(kind, n)
    steps, rate = REAL.get(kind, (2, 2))
    rng, at = np.random.default_rng(1), steps / 2
    risk = -np.expm1(-np.exp(score) * rate / 2)
    both = {"old": risk ** rng.uniform(0.8, 1.2, n), "new": risk}
    arguments = {
        "concordance": {"risk": score},
        "compare": {"risk": both},
        "concordance_by_period": {"risk": score},
        "concordance_by_group": {"risk": score, "groups": rng.integers(2, size=n)},
        "time_auc": {"risk": score, "at": at},
        "compare_auc": {"risk": both, "at": at},
        "brier": {"risk": risk, "at": at},
        "compare_brier": {"risk": both, "at": at},
        "calibration": {"risk": risk, "at": at},
        "net_benefit": {"risk": risk, "at": at},
        "validate": {"risk": both, "at": at},
        "kaplan_meier": {},
    }
    return {name: partial(getattr(cc, name), time, event, **own) for name, own in arguments.items()}


def _with_table(call: Call) -> object:
    return call().by_stratum.table()


def run(settings: Settings) -> Iterator[str]:
    yield header("call", *(f"{kind}{more}" for kind in KINDS for more in ("", ", with table")))
    n = settings.rows(1e6)
    strata = np.random.default_rng(2).integers(max(n // 1000, 2), size=n)
    kinds = [calls_on(kind, n) for kind in KINDS]
    for name in kinds[0]:
        cells = []
        for calls in kinds:
            within = partial(calls[name], strata=strata)
            plain, *others = race(calls[name], within, partial(_with_table, within), tolerance=None)
            cells += [f"{each.seconds / plain.seconds:.1f}" for each in others]
        yield row(f"`{name}`" + (", two models" if name == "validate" else ""), *cells)
