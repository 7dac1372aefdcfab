"""A scenario as a table of counts that stands for a vast cohort, with next to no noise.

It has as many rows with an event as without, however rare events are, and they are spread evenly
over all that is random and not drawn independently.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .._types import Array, Flags, Floats
from .scenario import Scenario

_TOTAL = 10**14
_ROWS = 1 << 17  # Of each kind.
# Multiples of these fill a cube evenly: the golden ratio, and the roots of 2, 3 and 7.
_STRIDES = (5**0.5 - 1) / 2, 2**0.5, 3**0.5, 7**0.5
_CENSORED_FOR_EACH_EVENT, _FEWEST_CENSORED = 10, 300


class Subjects(NamedTuple):
    time: Floats
    event: Flags
    linear_predictor: Floats
    counts: Array | None
    study: Array | None = None


class TypicalCohort:
    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        self.event_share, self._scenario, self.rng = scenario.event_share(), scenario, rng
        self._shares = (np.arange(_ROWS) + 0.5) / _ROWS
        self._predictor = scenario._linear_predictor(scenario._ages.quantiles(self._shares))

    def whole(self) -> Subjects:
        """The whole cohort, with the events first. Each call spreads the subjects anew."""
        follow_up, baseline = self._scenario._population.follow_up, self._scenario._baseline
        end = follow_up.tmax - follow_up.accrual * self._evenly(0)
        if follow_up.dropout_rate:
            end = np.minimum(end, -np.log1p(-self._evenly(1)) / follow_up.dropout_rate)
        hazard = np.exp(self._scenario.log_base_rate + self._predictor)
        with np.errstate(over="ignore"):
            exposure = hazard * baseline.cumulative(end)
        risk = -np.expm1(-exposure)

        failing, lasting = (
            _in_proportion(each, self._shares) for each in (risk, np.exp(-exposure))
        )
        reached = -np.log1p(-self._evenly(2) * risk[failing]) / hazard[failing]
        time = np.minimum(baseline._inverse_by(reached, end.max()), end[failing])
        shares = np.array([self.event_share, 1 - self.event_share])
        return Subjects(
            np.append(time, end[lasting]),
            np.arange(2 * _ROWS) < _ROWS,
            self._predictor[np.append(failing, lasting)],
            np.round(shares * _TOTAL / _ROWS).repeat(_ROWS),
        )

    def with_noise(self, rows: Subjects) -> tuple[Subjects, Floats]:
        """Each row twice, with opposite standard normal values."""
        places = np.append(self._evenly(3), self._evenly(3))
        noise = np.array(list(map(NormalDist().inv_cdf, self._shares.tolist())))[
            (places * _ROWS).astype(int)
        ]
        time, event, predictor, counts = (np.tile(np.asarray(each), 2) for each in rows[:4])
        return Subjects(time, event, predictor, counts), np.append(noise, -noise)

    def studies(self, n: int, rows: int) -> Subjects:
        """Of n each, drawn at random, and with about so many rows between them. Where events are
        rare, each censored row stands for several."""
        share, whole = self.event_share, self.whole()
        enough = max(_CENSORED_FOR_EACH_EVENT * n * share, _FEWEST_CENSORED)
        copies = max(int(n * (1 - share) / enough), 1)
        count = min(math.ceil(rows / (n * share + n * (1 - share) / copies)), rows // 50)
        events = self.rng.binomial(n, share, count)
        sizes = np.append(events, np.round((n - events) / copies).astype(int))
        chosen = self.rng.integers(_ROWS, size=sizes.sum())
        chosen[events.sum() :] += _ROWS
        return Subjects(
            whole.time[chosen],
            whole.event[chosen],
            whole.linear_predictor[chosen],
            None if copies == 1 else np.where(chosen < _ROWS, 1, copies),
            np.tile(np.arange(count), 2).repeat(sizes),
        )

    def _evenly(self, dimension: int) -> Floats:
        places = np.arange(_ROWS) * _STRIDES[dimension] + self.rng.random()
        return np.asarray(places - np.floor(places))


def _in_proportion(chances: Floats, shares: Floats) -> Array:
    """Rows, each about as often as its chance says."""
    running = chances.cumsum()
    return np.asarray(running.searchsorted(shares * running[-1]))
