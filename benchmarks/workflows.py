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
from .timing import HEADER, Settings, at_most, faster, race, row, show


def _drop_in(name: str, n: float, *arguments: Any) -> str:
    def call(module: Any) -> Any:
        return np.hstack(getattr(module, name)(*arguments))

    ours, peer = race(partial(call, cc.compat.sksurv), partial(call, sksurv.metrics))
    return faster(f"compat {name}, {size(n)}", ours, "scikit-survival", peer)


def _prepared(n: float, label: str, **options: Any) -> str:
    data = standard(n)
    outcome = cc.Outcome(data.time, data.event, **options)
    ours, whole = race(
        lambda: outcome.concordance(risk=data.risk, std_error=False).estimate,
        peers.ours(data, std_error=False, **options),
    )
    return faster(f"prepared Outcome, {label}, {size(n)}", ours, "cc.concordance", whole)


def _alone(work: str, call: Any) -> str:
    return row(work, show(race(call)[0].seconds), "", "", "", "")


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    time, event, risk = standard(20_000)
    y = Surv.from_arrays(event, time)
    yield _drop_in("concordance_index_censored", 20_000, event, time, risk)
    yield _drop_in("concordance_index_ipcw", 20_000, y, y, risk, 2.0)
    yield _drop_in("cumulative_dynamic_auc", 20_000, y, y[time < 5], risk[time < 5], [0.5, 1, 2])
    yield _alone("Scenario.oracle_concordance", cc.Scenario().oracle_concordance)
    if settings.max_rows < 1e7:
        return

    time, event, risk = data = standard(1e5)
    scores = -risk
    ours, peer = race(
        lambda: cc.compat.lifelines.concordance_index(time, scores, event),
        peers.from_lifelines(data),
    )
    yield faster("compat concordance_index, 1e5", ours, "lifelines", peer)
    grid = np.quantile(time, np.arange(100) / 100)
    curves = np.exp(-np.outer(np.exp(risk), grid))
    yield _alone(
        "Antolini's C with standard error, 1e5 by 100",
        partial(cc.antolini, time, event, survival=curves, grid=grid),
    )

    time, event, risk = data = standard(1e6)
    tolerant, exact = race(
        lambda: cc.compat.sksurv.concordance_index_censored(event, time, risk)[0],
        peers.ours(data, std_error=False),
        tolerance=1e-7,  # The tie tolerance changes a few thousand pairs.
    )
    yield at_most("compat concordance_index_censored, 1e6", tolerant, "cc.concordance", exact)
    for n in (1e4, 1e6):
        yield _prepared(n, "Harrell")
        yield _prepared(n, "Uno", weighting="uno")
    yield _alone(
        "oracle_concordance of a cohort, 1e6", partial(cc.oracle_concordance, risk, time, event)
    )
    yield _alone("simulate, 1e7", partial(cc.Scenario().simulate, 10**7))
    custom = cc.Scenario(baseline=lambda t: 1 + t / 50)
    yield _alone("simulate with a hazard function, 1e7", partial(custom.simulate, 10**7))
