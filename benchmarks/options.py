"""Calls with options, in bare calls and beside the fastest peer that can make them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import survival

import concordant as cc

from . import peers
from .data import Data, options_for, size, standard
from .timing import Call, Settings, Timed, check, header, in_r, lead, race, row, show

RUST, R = "survival (Rust)", "R survival"


class Work(NamedTuple):
    """Peers are made only when they are to be timed: converting their inputs takes long."""

    ours: Call
    rust: Callable[[], Call] | None = None
    r: Callable[[], Timed | None] | None = None


def _with_columns(data: Data, *, in_r: bool = True, **columns: Any) -> Work:
    named = [f"{name} = {name}" for name in columns if name != "entry"]
    arguments = ", ".join([*named, "std.err = TRUE"])
    return Work(
        peers.ours(data, **columns),
        partial(peers.rust, data, std_err=True, **columns),
        partial(peers.from_r, data, arguments, **columns) if in_r else None,
    )


def _kaplan_meier(data: Data) -> Work:
    def rust() -> Call:
        fit = partial(survival.surv_analysis.survfitkm, data.time, data.event.astype(int))
        return lambda: fit(timefix=False).surv[len(data.time) // 2]

    call = "survfit(y ~ 1, timefix = FALSE)$surv[length(time) %/% 2 + 1]"
    middle = np.sort(data.time)[len(data.time) // 2]
    return Work(
        lambda: cc.kaplan_meier(data.time, data.event)(middle),
        rust,
        partial(in_r, "survival", "y <- Surv(time, event)", call, **data._asdict()),
    )


def _works(data: Data) -> dict[str, Work]:
    time, event, risk = data
    rng, columns = np.random.default_rng(2), options_for(data)
    other = risk + rng.normal(size=len(risk))
    causes = data._replace(event=event * rng.choice([1, 2], len(risk), p=[0.7, 0.3]))
    return {
        "`weights`": _with_columns(data, weights=columns["weights"]),
        "Uno with `tau`": Work(
            peers.ours(data, weighting="uno", tau=2),
            partial(peers.rust, data, std_err=True, timewt="n/G2", ymax=2),
            partial(peers.from_r, data, 'timewt = "n/G2", ymax = 2'),
        ),
        "`timefix`": Work(
            peers.ours(data, timefix=True),
            partial(peers.rust, data, std_err=True, timefix=True),
            partial(peers.from_r, data, "timefix = TRUE"),
        ),
        "10 strata": _with_columns(data, strata=columns["strata"]),
        # R passes over all rows for each stratum, which takes minutes.
        "n/10 strata": _with_columns(data, strata=columns["cluster"], in_r=False),
        "n/10 clusters": _with_columns(data, cluster=columns["cluster"]),
        "`entry`": _with_columns(data, entry=columns["entry"]),
        "weights, 10 strata, n/10 clusters and entry": _with_columns(data, **columns),
        "`compare`, two models": Work(
            lambda: cc.compare(time, event, risk={"a": risk, "b": other}).estimates["a"].estimate,
            partial(peers.rust, data._replace(risk=np.c_[risk, other]), std_err=True),
            partial(peers.from_r, data, "std.err = TRUE", other=other),
        ),
        "`kaplan_meier`": _kaplan_meier(data),
        "`cause` with Uno": Work(peers.ours(causes, cause=1, weighting="uno")),
        "Uno with `censoring_covariates`": Work(
            peers.ours(data, weighting="uno", tau=2, censoring_covariates=other)
        ),
        "`time_roc` by IPCW": Work(partial(cc.time_roc, time, event, risk=risk, at=1)),
        "`oracle_concordance` of a cohort": Work(partial(cc.oracle_concordance, risk, time, event)),
        "drop-in `concordance_index_censored`": Work(
            partial(cc.compat.sksurv.concordance_index_censored, event, time, risk)
        ),
    }


def _in_bare_calls(work: Work, data: Data) -> str:
    ours, bare = race(work.ours, peers.ours(data), tolerance=None)
    return f"{ours.seconds / bare.seconds:.2f}"


def _beside_peers(work: Work) -> list[str]:
    if work.rust is None:
        return [show(race(work.ours)[0].seconds), "", "", ""]
    ours, rust = race(work.ours, work.rust())
    timed = {RUST: rust}
    if work.r and (from_r := work.r()):
        check(from_r.answer, ours.answer)
        timed[R] = from_r
    fastest = min(timed, key=timed.__getitem__)
    return [show(ours.seconds), fastest, show(timed[fastest].seconds), lead(ours, timed[fastest])]


def run(settings: Settings) -> Iterator[str]:
    small, large = standard(settings.rows(1e6)), standard(settings.rows(1e7))
    few, many = size(len(small.time)), size(len(large.time))
    bare = f"bare calls at {few}", f"at {many}"
    yield header(
        "call", f"time at {few}", "fastest peer", "its time", "lead", "lead at 1,000", *bare
    )
    at_large, at_thousand = _works(large), _works(standard(1000))
    for name, work in _works(small).items():
        costs = _in_bare_calls(work, small), _in_bare_calls(at_large[name], large)
        yield row(name, *_beside_peers(work), _beside_peers(at_thousand[name])[-1], *costs)
