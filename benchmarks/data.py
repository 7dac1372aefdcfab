"""The benchmarks' cohorts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Data(NamedTuple):
    time: NDArray[Any]
    event: NDArray[Any]
    risk: NDArray[Any]

    def tied(self) -> "Data":
        return Data(np.ceil(24 * self.time), self.event, np.round(50 * self.risk))


def outcome_for(risk: NDArray[Any], rng: np.random.Generator) -> Data:
    event_time, dropout = rng.exponential(np.exp(-risk)), rng.exponential(2, len(risk))
    return Data(np.minimum(event_time, dropout), event_time <= dropout, risk)


def standard(n: float, seed: int = 0) -> Data:
    rng = np.random.default_rng(seed)
    return outcome_for(rng.normal(size=int(n)), rng)


# Steps of time in the whole of follow-up, and the hazard over it at a score of 0.
REAL = {"loans": (60, 0.05), "registry": (3650, 0.05), "trial": (3650, 1.0)}


def real(kind: str, n: float, seed: int = 0) -> Data:
    rng, (steps, rate) = np.random.default_rng(seed), REAL[kind]
    risk = rng.normal(size=int(n))
    event_time, dropout = rng.exponential(np.exp(-risk) / rate), rng.uniform(size=len(risk))
    time = np.ceil(steps * np.minimum(event_time, dropout)).astype(int)
    return Data(time, event_time <= dropout, risk)


def options_for(data: Data) -> dict[str, NDArray[Any]]:
    """Weights, ten strata, clusters of ten rows, and a late entry for four rows in five."""
    rng, n = np.random.default_rng(1), len(data.time)
    return {
        "weights": rng.uniform(0.5, 2, n),
        "strata": rng.integers(10, size=n),
        "cluster": rng.integers(n // 10, size=n),
        "entry": data.time * rng.random(n) * (rng.random(n) < 0.8),
    }


def with_covariates(n: float) -> tuple[Data, NDArray[Any]]:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(int(n), 5))
    return outcome_for(x.sum(axis=1) / 5**0.5, rng), x


def size(n: float) -> str:
    return (
        f"{n:,.0f}" if n < 1e5 or n != 10 ** round(np.log10(n)) else f"{n:.0e}".replace("e+0", "e")
    )
