"""Calls that give a concordance, with each package's inputs converted beforehand."""

from typing import Any

import fast_cindex
import lifelines.utils
import sksurv.metrics
import survival

import concordant as cc

from .data import Data
from .timing import Call, Timed, in_r


def ours(data: Data, **options: Any) -> Call:
    return lambda: cc.concordance(data.time, data.event, risk=data.risk, **options).estimate


def fast(data: Data) -> Call:
    scores = -data.risk
    return lambda: fast_cindex.cindex(data.time, scores, data.event)


def rust_fit(data: Data, weights: Any = None, **options: Any) -> Call:
    outcome = survival.core.SurvivalData(data.time, data.event.astype(int))
    x = survival.core.CovariateMatrix(data.risk, len(data.risk), 1)
    if weights is not None:
        options["weights"] = survival.core.Weights(weights)
    return lambda: survival.core.concordancefit(outcome, x, reverse=True, timefix=False, **options)


def rust(data: Data) -> Call:
    fit = rust_fit(data, std_err=False)
    return lambda: fit().concordance[0]


def from_lifelines(data: Data) -> Call:
    scores = -data.risk
    return lambda: lifelines.utils.concordance_index(data.time, scores, data.event)


def from_sksurv(data: Data) -> Call:
    return lambda: sksurv.metrics.concordance_index_censored(data.event, data.time, data.risk, 0)[0]


def from_r(data: Data) -> Timed | None:
    call = "concordancefit(y, risk, reverse = TRUE, timefix = FALSE, std.err = FALSE)$concordance"
    return in_r("survival", "y <- Surv(time, event)", call, **data._asdict())
