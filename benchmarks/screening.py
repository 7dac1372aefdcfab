"""How often `screen` calls noise significant."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import concordant as cc

from .timing import Settings, header, row

COHORTS, COLUMNS = 20, 10_000
ROWS, CLUSTER_SIZE = 500, 5


def _noise(kind: str, shape: tuple[int, int], rng: np.random.Generator) -> NDArray[Any]:
    if kind == "normal":
        return rng.normal(size=shape)
    if kind == "genotypes":
        return rng.binomial(2, rng.uniform(0.01, 0.3, shape[1]), shape)
    return (rng.random(shape) < float(kind.split("%")[0]) / 100).astype(np.int8)


def _pvalues(
    kind: str, option: str, rate: float, columns: int, rng: np.random.Generator
) -> tuple[int, NDArray[Any]]:
    """And the number of events. Clusters share their hazard and their markers."""
    size = CLUSTER_SIZE if option == "`cluster`" else 1
    unit = np.arange(ROWS) // size
    event_time = rng.exponential(np.exp(0.5 * rng.normal(size=ROWS)[unit]) / rate)
    end = rng.uniform(0, 2, ROWS)
    time, event = np.minimum(event_time, end), event_time <= end
    options = {
        "": {},
        "10 strata": {"strata": unit % 10},
        "Uno": {"weighting": "uno", "tau": 1.5},
        "`weights`": {"weights": np.where(event, 1, 4) * rng.uniform(0.5, 2, ROWS)},
        "`entry`": {"entry": time * rng.random(ROWS) * (rng.random(ROWS) < 0.5)},
        "`cluster`": {"cluster": unit},
    }[option]
    scores = _noise(kind, (ROWS // size, columns), rng)[unit]
    return event.sum(), cc.screen(time, event, risk=scores, **options)["pvalue"]


def run(settings: Settings) -> Iterator[str]:
    yield header("columns", "with", "events", "below 0.05", "below 1e-4, per 10,000")
    designs = [
        (kind, "", rate) for rate in (0.06, 0.6) for kind in ("2% flags", "genotypes", "normal")
    ]
    for option in ("10 strata", "Uno", "`weights`", "`entry`", "`cluster`"):
        designs += [(kind, option, 0.15) for kind in ("5% flags", "normal")]
    for kind, option, rate in designs:
        rng = np.random.default_rng(1)
        found = [
            _pvalues(kind, option, rate, settings.scaled(COLUMNS), rng) for _ in range(COHORTS)
        ]
        events, pvalues = (
            np.mean([each[0] for each in found]),
            np.hstack([each[1] for each in found]),
        )
        levels = f"{np.mean(pvalues < 0.05):.1%}", f"{1e4 * np.mean(pvalues < 1e-4):.2f}"
        yield row(kind, option, f"{events:.0f}", *levels)
