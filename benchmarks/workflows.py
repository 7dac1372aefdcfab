"""Drop-in replacements, prepared outcomes, curves and simulation."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sksurv.metrics
from sksurv.util import Surv

import concordant as cc

from . import peers
from .data import size, standard
from .timing import HEADER, Settings, alone, faster, race


def _drop_in(name: str, n: float, *arguments: Any) -> str:
    def call(module: Any) -> Any:
        return np.hstack(getattr(module, name)(*arguments))

    ours, peer = race(partial(call, cc.compat.sksurv), partial(call, sksurv.metrics))
    return faster(f"drop-in `{name}`, {size(n)}", ours, "scikit-survival", peer)


def _prepared(n: float, label: str, **options: Any) -> str:
    data = standard(n)
    outcome = cc.Outcome(data.time, data.event, **options)
    ours, whole = race(
        lambda: outcome.concordance(risk=data.risk, std_error=False).estimate,
        peers.ours(data, std_error=False, **options),
    )
    return faster(f"prepared `Outcome`, {label}, {size(n)}", ours, "cc.concordance", whole)


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    time, event, risk = standard(n := settings.rows(20_000))
    y, early = Surv.from_arrays(event, time), time < 3
    yield _drop_in("concordance_index_censored", n, event, time, risk)
    yield _drop_in("concordance_index_ipcw", n, y, y, risk, 2.0)
    yield _drop_in("cumulative_dynamic_auc", n, y, y[early], risk[early], [0.5, 1, 2])

    time, event, risk = data = standard(n := settings.rows(1e5))
    scores = -risk
    ours, peer = race(
        lambda: cc.compat.lifelines.concordance_index(time, scores, event),
        peers.from_lifelines(data),
    )
    yield faster(f"drop-in `concordance_index`, {size(n)}", ours, "lifelines", peer)
    for rows in map(settings.rows, (1e4, 1e6)):
        yield _prepared(rows, "Harrell")
        yield _prepared(rows, "Uno", weighting="uno")

    grid = np.quantile(time, np.arange(100) / 100)
    curves = np.exp(-np.outer(np.exp(risk), grid))
    antolini = partial(cc.antolini, time, event, survival=curves, grid=grid)
    yield alone(f"Antolini's C with standard error, {size(n)} by 100", antolini)

    time, event, risk = standard(n := settings.rows(1e6))
    result = cc.concordance(time, event, risk=risk, strata=np.arange(n) // 10)
    yield alone(f"`.by_stratum.table()`, {size(n / 10)} strata", lambda: result.by_stratum.table())
    yield alone("`Scenario.oracle_concordance`", cc.Scenario().oracle_concordance)
    n = settings.rows(1e7)
    yield alone(f"`simulate`, {size(n)}", partial(cc.Scenario().simulate, n))
    custom = cc.Scenario(baseline=lambda t: 1 + t / 50)
    yield alone(f"`simulate` with a hazard function, {size(n)}", partial(custom.simulate, n))
