"""Cohorts as they really are: times in whole days or months, and often few events."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import concordant as cc

from . import peers
from .data import REAL, Data, options_for, real, size, standard
from .timing import Call, Settings, Timed, check, header, lead, on_each, race, row, show


def _in_years(data: Data) -> Data:
    return Data(data.time / 365.25, data.event, data.risk.astype("f4"))


def _race(cohorts: list[Data]) -> tuple[Timed, Timed, Timed]:
    """The mean times of our call, of ours on one thread, and of Python's fastest."""
    bare = partial(peers.ours, std_error=False)
    rivals = [peers.fast, peers.rust] if len(cohorts[0].time) <= 1e5 else [peers.fast]
    calls = [on_each(make, cohorts) for make in (bare, partial(bare, workers=1), *rivals)]
    ours, alone, *theirs = (
        Timed(seconds / len(cohorts), answers[0]) for seconds, answers in race(*calls, rounds=2)
    )
    return ours, alone, min(theirs)


def headline(settings: Settings) -> Iterator[str]:
    yield header(
        *("cohort", "rows", "time", "lead over R `cindex`", "on one thread"),
        *("lead over Python's fastest", "in years, with float32"),
    )
    for kind in REAL:
        for n in [n for n in (1e2, 1e3, 1e4, 1e5, 1e6, 1e7) if n <= settings.max_rows]:
            # A small cohort may have no event, and then no C.
            drawn = (real(kind, n, seed) for seed in range(max(1, int(200_000 // max(n, 5000)))))
            cohorts = [data for data in drawn if data.event.sum() > 1]
            ours, alone, python = _race(cohorts)
            if in_r := peers.from_cindex(cohorts):
                check(in_r.answer, ours.answer)
            over_r = [lead(each, in_r) if in_r else "" for each in (ours, alone)]
            in_years, _, python_in_years = _race(list(map(_in_years, cohorts)))
            over_python = lead(ours, python), lead(in_years, python_in_years)
            yield row(kind, size(n), show(ours.seconds), *over_r, *over_python)


def _calls(kind: str, n: int) -> dict[str, Call]:
    time, event, risk = data = real(kind, n)
    steps, rate = REAL[kind]
    options = options_for(data)
    grid = np.round(steps * np.linspace(0.075, 0.75, 10))
    risks = -np.expm1(-np.outer(np.exp(risk) * rate / steps, grid))
    at, by_then, survival = grid[6], risks[:, 6].copy(), 1 - risks
    c = partial(cc.concordance, time, event, risk=risk)
    curve, roc = cc.kaplan_meier(time, event), cc.time_roc(time, event, risk=risk, at=at)
    entry, groups = np.floor(options["entry"]).astype(int), options["strata"] % 3
    auc, brier = partial(cc.time_auc, time, event, risk=risk), partial(cc.brier, time, event)
    two = {"old": by_then ** np.random.default_rng(2).uniform(0.8, 1.2, n), "new": by_then}
    validate, one_curve = partial(cc.validate, time, event, at=at), {"censoring_by_score": False}
    monthly = partial(cc.concordance_by_period, risk=risk, edges=np.linspace(0, steps, 61))
    return {
        "C": c,
        "with weights": partial(c, weights=options["weights"]),
        "Uno's with tau": partial(c, weighting="uno", tau=grid[-1]),
        "with 10 strata": partial(c, strata=options["strata"]),
        "with entry": partial(c, entry=entry),
        "with clusters": partial(c, cluster=options["cluster"]),
        "with 10 resamples": partial(c, n_resamples=10, rng=0),
        "Kaplan-Meier curve": partial(cc.kaplan_meier, time, event),
        "the curve at every row's time": partial(curve, time),
        "AUC": partial(auc, at=at),
        "AUC with one curve": partial(auc, at=at, **one_curve),
        "AUC at ten horizons": partial(auc, at=grid),
        "AUC at ten horizons with one curve": partial(auc, at=grid, **one_curve),
        "ROC points at 20 cut-offs": lambda: roc.at_threshold(np.linspace(-2, 2, 20)).table(),
        "Brier score": partial(brier, risk=by_then, at=at),
        "Brier score with one curve": partial(brier, risk=by_then, at=at, **one_curve),
        "Brier score at ten horizons": partial(brier, risk=risks, at=grid),
        "Brier score at ten horizons with one curve": partial(
            brier, risk=risks, at=grid, **one_curve
        ),
        "`validate`": partial(validate, risk=by_then),
        "`validate`, two models": partial(validate, risk=two),
        "`validate`, two models in 200 strata": partial(
            validate, risk=two, strata=options["cluster"] % 200
        ),
        "`validate` with entry": partial(validate, risk=by_then, entry=entry),
        "`cross_validate`, one repeat without its fits": partial(
            cc.cross_validate,
            time,
            event,
            risk=lambda _, test: test["risk"],
            at=at,
            repeats=1,
            data={"risk": by_then},
        ),
        "by 60 periods": partial(monthly, time, event),
        "by 60 periods with competing events": partial(
            monthly, time, event * (1 + groups % 2), cause=1
        ),
        "Antolini's C on ten times": partial(
            cc.antolini, time, event, survival=survival, grid=grid
        ),
        "by period with entry": partial(
            cc.concordance_by_period, time, event, risk=risk, entry=entry
        ),
        "by three groups with entry": partial(
            cc.concordance_by_group, time, event, risk=risk, groups=groups, entry=entry
        ),
    }


def statistics(settings: Settings) -> Iterator[str]:
    n = max(settings.rows(1e6), 5000)
    yield header(f"{size(n)} rows, in bare calls", *REAL)
    bare, calls = peers.ours(standard(n)), [_calls(kind, n) for kind in REAL]
    for name in calls[0]:
        unit, *found = race(bare, *(each[name] for each in calls), tolerance=None, rounds=2)
        yield row(name, *(f"{each.seconds / unit.seconds:.2f}" for each in found))
