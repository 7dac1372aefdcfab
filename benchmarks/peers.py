"""Calls that give a concordance, with each package's inputs converted beforehand."""

from typing import Any

import fast_cindex
import lifelines.utils
import numpy as np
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


def rust(
    data: Data, weights: Any = None, entry: Any = None, std_err: bool = False, **options: Any
) -> Call:
    """The C of the first score. `data.risk` may have a column for each of several."""
    core, event = survival.core, data.event.astype(int)
    scores = data.risk.reshape(len(event), -1)
    x = core.CovariateMatrix(scores.ravel(), *scores.shape)
    given = {"reverse": True, "timefix": False, "std_err": std_err} | options
    given |= {name: given[name].tolist() for name in ("strata", "cluster") if name in given}
    if weights is not None:
        given["weights"] = core.Weights(weights)
    fit, outcome = core.concordancefit, core.SurvivalData(data.time, event)
    if entry is not None:
        fit = core.concordancefit_counting
        outcome = core.CountingProcessData(entry, data.time, event)
    return lambda: fit(outcome, x, **given).concordance[0]


def from_lifelines(data: Data) -> Call:
    scores = -data.risk
    return lambda: lifelines.utils.concordance_index(data.time, scores, data.event)


def from_sksurv(data: Data) -> Call:
    return lambda: sksurv.metrics.concordance_index_censored(data.event, data.time, data.risk, 0)[0]


def from_r(data: Data, arguments: str = "std.err = FALSE", **columns: Any) -> Timed | None:
    """`arguments` may name the `columns`; one called entry is part of the outcome."""
    outcome = "Surv(entry, time, event)" if "entry" in columns else "Surv(time, event)"
    timefix = "" if "timefix" in arguments else "timefix = FALSE,"
    scores = "x <- cbind(risk, other)" if "other" in columns else "x <- risk"
    call = f"concordancefit(y, x, reverse = TRUE, {timefix} {arguments})$concordance[1]"
    return in_r("survival", f"y <- {outcome}; {scores}", call, **data._asdict(), **columns)


def from_cindex(cohorts: list[Data]) -> Timed | None:
    """The mean time of plink-ng's R package `cindex`, and the first cohort's C.

    The package does not pair an event with a censoring at the same time, so it gets ranks in
    which such an event comes first.
    """
    time, event, risk = map(np.concatenate, zip(*cohorts, strict=True))
    rank = 2 * np.unique(time, return_inverse=True)[1] + ~event
    cohort = np.repeat(range(len(cohorts)), [len(data.time) for data in cohorts])
    setup = "d <- lapply(split(data.frame(risk, rank, e = as.integer(event)), cohort), as.list)"
    call = "vapply(d, function(x) CIndex(x$risk, x$rank, x$e), 0)[1]"
    found = in_r("cindex", setup, call, risk=risk, rank=rank, event=event, cohort=cohort)
    return found and Timed(found.seconds / len(cohorts), found.answer)
