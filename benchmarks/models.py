"""CPE and the Cox fit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import survival
from lifelines import CoxPHFitter

import concordant as cc

from .data import size, standard, with_covariates
from .timing import HEADER, Settings, as_long, faster, race


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    scores = standard(n := settings.rows(20_000)).risk
    listed = scores.tolist()
    ours, peer = race(
        lambda: cc.cpe(scores).estimate,
        lambda: survival.validation.gonen_heller_concordance(listed).cpe,
    )
    yield faster(f"CPE, {size(n)}", ours, "survival (Rust)", peer)

    scores = standard(n := settings.rows(1e7)).risk
    ours, sort = race(lambda: cc.cpe(scores), lambda: np.sort(scores), tolerance=None)
    yield as_long(f"CPE, {size(n)}", ours, "np.sort", sort)

    data, x = with_covariates(n := settings.rows(1e6))
    covariance = np.eye(5) / n
    ours, sort = race(
        lambda: cc.cpe(data.risk, covariates=x, covariance=covariance),
        lambda: np.sort(data.risk),
        tolerance=None,
    )
    yield as_long(f"CPE with standard error, {size(n)}, 5 covariates", ours, "np.sort", sort)

    data, x = with_covariates(n := settings.rows(1e5))
    names = list("abcde")
    frame = pd.DataFrame(x, columns=names).assign(time=data.time, event=data.event)
    ours, peer = race(
        lambda: cc.cox("time", "event", names, data=frame).coef,
        lambda: CoxPHFitter().fit(frame, "time", "event").params_.to_numpy(),
        tolerance=1e-4,  # Where lifelines stops iterating.
    )
    yield faster(f"Cox fit, {size(n)}, 5 covariates", ours, "lifelines", peer)
