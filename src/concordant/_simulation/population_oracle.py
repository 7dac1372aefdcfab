"""The large-sample concordance of the true hazard, and the share of events, by quadrature.

On the clock y = log(cumulative baseline hazard) every baseline looks alike, so the chances that a
pair's first event has come by y, and in the right order, are smooth and worked out once. They are
then averaged over the time at which the first of the two is censored.
"""

import math
from typing import NamedTuple

import numpy as np

from .._errors import NoComparablePairsError
from .._panels import NODES, POINTS, Integral
from .._types import Floats
from ..hazards import Hazard
from .covariates import Ages
from .follow_up import FollowUp
from .pair_quadrature import PairQuadrature

_CERTAIN = 6.0  # A log cumulative hazard that no one outlasts.
_LEAD_IN = 45  # The clock starts exp(45) times too early for anyone to have had an event.


class Population(NamedTuple):
    ages: Ages
    slope: float
    """The log hazard ratio for one standard deviation of age."""
    log_rate: float
    """At the mean age."""
    baseline: Hazard
    follow_up: FollowUp

    def concordance(self, tau: float = math.inf) -> float:
        end = self._end(subjects=2)
        last = float(self._clock(min(end, tau)))
        if last == -math.inf:
            raise NoComparablePairsError(
                "no comparable pairs: the hazard is 0 throughout follow-up"
            )
        if self.slope == 0:
            return 0.5

        def averaged(chance: Integral) -> float:
            return self.follow_up.average(lambda t: chance(self._clock(np.minimum(t, tau))), 2, end)

        concordant, comparable = _first_event_by(self.rule(subjects=2), last)
        return averaged(concordant) / averaged(comparable)

    def followed_until(self, end: float) -> "Population":
        """With no one lost before then. Its Harrell's C is what Uno's up to then tends to."""
        return self._replace(follow_up=FollowUp(min(end, self.follow_up.tmax), 0, 0))

    def auc(self, at: float) -> float:
        if self.slope == 0:
            return 0.5
        rule = self.followed_until(at).rule(subjects=1)
        hazards = rule.cumulative_hazards(self._clock(np.array([at])))
        right, either = rule.pair_sums(-np.expm1(-hazards), np.exp(-hazards))
        return float(right[0] / either[0])

    def event_share(self, rule: PairQuadrature | None = None) -> float:
        """`rule` may be that of a population with this slope and any lower rate."""
        rule = rule or self.rule(subjects=1)
        scores, shares = rule.scores.ravel(), rule.mass.ravel() / rule.mass.sum()

        def by_then(t: Floats) -> Floats:
            hazards = np.exp(np.minimum(self._clock(t)[:, None] + scores, _CERTAIN))
            return np.asarray(np.maximum(-np.expm1(-hazards) @ shares, 0))

        return min(self.follow_up.average(by_then, 1, self._end(subjects=1)), 1.0)

    def rule(self, subjects: int) -> PairQuadrature:
        if self.slope == 0:
            return PairQuadrature.of_values(np.zeros(1))
        end, rate = self._end(subjects), subjects * self.follow_up.dropout_rate
        return self.ages.rule(self.slope, float(self._clock(min(end, 1 / rate) if rate else end)))

    def _clock(self, t: Floats | float) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(self.log_rate + np.log(self.baseline.cumulative(t)))

    def _end(self, subjects: int) -> float:
        if (end := self.follow_up.longest(subjects)) < math.inf:
            return end
        # Without censoring, a hazard is followed only until the lowest risk has had the event.
        lowest = min(self.slope * (age - self.ages.mean) / self.ages.sd for age in self.ages.span)
        return float(self.baseline.time_to_reach(math.exp(min(4 - lowest - self.log_rate, 700))))


def _first_event_by(rule: PairQuadrature, last: float) -> tuple[Integral, Integral]:
    """Up to a common factor: the chance of a concordant first event by y, and of any."""
    stop = min(last, 4 - rule.scores.min())
    count = math.ceil(stop - min(last, -rule.scores.max())) + _LEAD_IN
    edges = stop + np.arange(-count, 1.0)
    densities = []
    for lows in np.array_split(edges[:-1], 1 + count * len(rule.scores) // 256):
        hazards = rule.cumulative_hazards((lows[:, None] + NODES).ravel())
        survives = np.exp(-hazards)
        densities.append(rule.pair_sums(hazards * survives, survives))
    concordant, comparable = np.hstack(densities).reshape(2, count, POINTS)
    return Integral.of_samples(edges, concordant), Integral.of_samples(edges, comparable)
