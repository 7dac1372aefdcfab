"""Time-dependent ROC curves."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.util import Surv

import concordant as cc

from .data import Data, standard
from .timing import HEADER, Settings, at_most, check, faster, in_r, race


def _area(data: Data, **options: Any) -> float:
    return cc.time_roc(
        data.time, data.event, risk=data.risk, progress=False, **options
    ).auc.estimate


def _horizon(data: Data) -> float:
    """By which 40% of all subjects have been seen to have an event."""
    return float(np.sort(data.time[data.event])[int(0.4 * len(data.time))])


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    data = standard(2000)
    at, span = _horizon(data), 0.25 * 2000**-0.2
    for method, options in (("km", {}), ("nne", {"span": span, "window": "distance"})):
        (ours,) = race(partial(_area, data, at=at, method=method, **options))
        arguments = f'predict.time = {at!r}, method = "{method.upper()}", span = {span!r}'
        call = f"survivalROC(time, event, risk, {arguments})$AUC"
        if peer := in_r("survivalROC", "", call, **data._asdict()):
            check(peer.answer, ours.answer)
        yield faster(f'"{method}", 2,000', ours, "R survivalROC", peer, 500)
    if settings.max_rows < 1e6:
        return

    data, million = standard(1e5), standard(1e6)
    for method in ("km", "nne"):
        ours, sort = race(
            partial(_area, data, at=_horizon(data), method=method),
            partial(np.sort, million.risk),
            tolerance=None,
        )
        yield at_most(f'"{method}", 1e5, all thresholds', ours, "np.sort of 1e6", sort, 500)

    time, event, risk = million
    horizons = np.quantile(time, np.linspace(0.1, 0.9, 10))
    outcome = Surv.from_arrays(event, time)
    plain, full, peer = race(
        lambda: cc.time_auc(time, event, risk=risk, at=horizons, std_error=False).estimate,
        lambda: cc.time_auc(time, event, risk=risk, at=horizons).estimate,
        lambda: cumulative_dynamic_auc(outcome, outcome, risk, horizons, tied_tol=0)[0],
    )
    yield faster("time_auc, 1e6, 10 horizons", plain, "scikit-survival", peer, 20)
    yield faster("the same with standard errors", full, "scikit-survival", peer, 10)
