"""Weighted concordances, the Cox fit and CPE's standard error."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

import concordant as cc

from . import peers
from .data import Data, standard, with_covariates
from .timing import HEADER, Settings, at_most, faster, race


def _against_rust(
    work: str, data: Data, ours: dict[str, Any], theirs: dict[str, Any], goal: float | None
) -> str:
    fit = peers.rust_fit(data, **theirs)

    def mine() -> list[float]:
        result = cc.concordance(data.time, data.event, risk=data.risk, **ours)
        return [result.estimate, result.std_error**2]

    def peer() -> list[float]:
        result = fit()
        return [result.concordance[0], result.var[0][0]]

    first, second = race(mine, peer)
    return faster(f"{work} with standard error, 1e6", first, "survival (Rust)", second, goal)


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    if settings.max_rows < 1e6:
        return
    data = standard(1e6)
    weights = {"weights": np.random.default_rng(1).uniform(0.5, 2, 10**6)}
    yield _against_rust("Uno's C", data, {"weighting": "uno"}, {"timewt": "n/G2"}, 8)
    yield _against_rust("Weighted C", data, weights, weights, 10)
    strata = np.arange(10**6) % 100_000
    yield _against_rust(
        "C in 100,000 strata", data, {"strata": strata}, {"strata": strata.tolist()}, None
    )
    entered, plain = race(peers.ours(data, entry=data.time / 2), peers.ours(data), tolerance=None)
    yield at_most("C with entry and standard error, 1e6", entered, "without entry", plain)

    data, x = with_covariates(1e6)
    covariance = np.eye(5) / 1e6
    ours, sort = race(
        lambda: cc.cpe(data.risk, covariates=x, covariance=covariance),
        lambda: np.sort(data.risk),
        tolerance=None,
    )
    yield at_most("CPE with standard error, 1e6, 5 covariates", ours, "np.sort", sort, 30)

    data, x = with_covariates(1e5)
    names = list("abcde")
    frame = pd.DataFrame(x, columns=names).assign(time=data.time, event=data.event)
    ours, peer = race(
        lambda: cc.cox("time", "event", names, data=frame).coef,
        lambda: CoxPHFitter().fit(frame, "time", "event").params_.to_numpy(),
        tolerance=1e-4,  # Where lifelines stops iterating.
    )
    yield faster("Cox fit, 1e5, 5 covariates", ours, "lifelines", peer, 50)
