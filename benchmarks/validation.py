"""Brier score, calibration, net benefit, and all at once."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sksurv.metrics import brier_score
from sksurv.util import Surv

import concordant as cc

from . import peers
from .data import size, standard
from .timing import HEADER, Settings, as_long, faster, race


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    time, event, risk = data = standard(n := settings.rows(1e6))
    at = np.quantile(time, np.linspace(0.1, 0.9, 10))
    survival, outcome = np.exp(-np.outer(np.exp(risk), at)), Surv.from_arrays(event, time)
    ours, peer = race(
        lambda: cc.brier(time, event, survival=survival, at=at, censoring_by_score=False).estimate,
        lambda: brier_score(outcome, outcome, survival, at)[1],
    )
    yield faster(
        f"`brier` with standard errors, {size(n)}, 10 horizons, one curve",
        ours,
        "scikit-survival",
        peer,
    )
    (default,) = race(partial(cc.brier, time, event, survival=survival, at=at))
    yield faster("the same with the default weights", default, "scikit-survival", peer)

    causes = event * np.random.default_rng(1).choice([1, 2], n, p=[0.7, 0.3])
    plain = {"event": event, "survival": np.exp(-np.exp(risk)), "at": 1}
    for label, function, options in (
        ("`calibration`", cc.calibration, {}),
        ("`net_benefit`, 99 thresholds", cc.net_benefit, {}),
        ("`validate`", cc.validate, {}),
        ("`validate` with `cause`", cc.validate, {"event": causes, "cause": 1}),
    ):
        ours, bare = race(
            partial(function, time, **plain | options), peers.ours(data), tolerance=None
        )
        yield as_long(f"{label}, {size(n)}", ours, "a bare call", bare)
