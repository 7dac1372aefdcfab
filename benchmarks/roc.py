"""Time-dependent ROC curves."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.util import Surv

import concordant as cc

from .data import Data, size, standard
from .timing import HEADER, Settings, as_long, check, faster, in_r, race


def _area(data: Data, **options: Any) -> float:
    return cc.time_roc(
        data.time, data.event, risk=data.risk, progress=False, **options
    ).auc.estimate


def _horizon(data: Data) -> float:
    """By which 40% of all subjects have been seen to have an event."""
    return float(np.sort(data.time[data.event])[int(0.4 * len(data.time))])


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    data = standard(n := settings.rows(500))
    at, span = _horizon(data), 0.25 * n**-0.2
    for method, options in (("km", {}), ("nne", {"span": span, "window": "distance"})):
        (ours,) = race(partial(_area, data, at=at, method=method, **options))
        arguments = f'predict.time = {at!r}, method = "{method.upper()}", span = {span!r}'
        call = f"survivalROC(time, event, risk, {arguments})$AUC"
        if peer := in_r("survivalROC", "", call, **data._asdict()):
            check(peer.answer, ours.answer)
        yield faster(f'`"{method}"`, {size(n)}', ours, "R survivalROC", peer)

    for method, n in itertools.product(("km", "nne"), map(settings.rows, (2e5, 1e6))):
        cohorts = standard(n), standard(n // 4)
        calls = [partial(_area, each, at=_horizon(each), method=method) for each in cohorts]
        more, fewer = race(*calls, tolerance=None)
        yield as_long(f'`"{method}"`, {size(n)}', more, "a quarter of the rows", fewer)

    time, event, risk = standard(n := settings.rows(1e6))
    horizons = np.quantile(time, np.linspace(0.1, 0.9, 10))
    outcome = Surv.from_arrays(event, time)
    one_curve = {"risk": risk, "at": horizons, "censoring_by_score": False}
    plain, full, peer = race(
        lambda: cc.time_auc(time, event, std_error=False, **one_curve).estimate,
        lambda: cc.time_auc(time, event, **one_curve).estimate,
        lambda: cumulative_dynamic_auc(outcome, outcome, risk, horizons, tied_tol=0)[0],
    )
    yield faster(f"`time_auc`, {size(n)}, 10 horizons, one curve", plain, "scikit-survival", peer)
    yield faster("the same with standard errors", full, "scikit-survival", peer)
    (default,) = race(partial(cc.time_auc, time, event, risk=risk, at=horizons))
    yield faster("the same with the default weights", default, "scikit-survival", peer)
