"""The large-sample concordance of the true hazard, by quadrature.

On the clock y = log(cumulative baseline hazard) every baseline looks alike, so the chances that a
pair's first event has come by y, and in the right order, are smooth and worked out once. They are
then averaged over the time at which the first of the two is censored.
"""

import math

import numpy as np

from .._errors import NoComparablePairsError
from .._panels import NODES, POINTS, Integral
from .._types import Floats
from ..hazards import Hazard
from .covariates import Ages
from .pair_quadrature import PairQuadrature

_MEAN_DROPOUTS = 80  # Pairs outlast this many mean times with a chance of 1e-35.
_LEAD_IN = 45  # The clock starts exp(45) times too early for anyone to have had an event.


def population_concordance(
    ages: Ages, slope: float, log_rate: float, baseline: Hazard, tmax: float, dropout_rate: float
) -> float:
    pair_dropout = 2 * dropout_rate
    end = min(tmax, _MEAN_DROPOUTS / pair_dropout) if pair_dropout else tmax

    if end == math.inf:
        # Without censoring, a hazard is followed only until the lowest risk has had the event.
        lowest = min(slope * (age - ages.mean) / ages.sd for age in ages.span)
        end = float(baseline.time_to_reach(math.exp(min(4 - lowest - log_rate, 700))))

    def clock(t: Floats | float) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(log_rate + np.log(baseline.cumulative(t)))

    last = float(clock(end))
    if last == -math.inf:
        raise NoComparablePairsError("no comparable pairs: the hazard is 0 throughout follow-up")
    if slope == 0:
        return 0.5
    typical = float(clock(min(end, 1 / pair_dropout))) if pair_dropout else last

    def averaged(chance: Integral) -> float:
        at_end = float(chance(clock(end)))
        if not pair_dropout:
            return at_end

        def weighted(t: Floats) -> Floats:
            return pair_dropout * np.exp(-pair_dropout * t) * chance(clock(t))

        edges = end * 2.0 ** np.arange(-50, 1)
        rough = float(np.max(weighted(edges) * edges))
        return Integral.of(weighted, edges, rough).total + math.exp(-pair_dropout * end) * at_end

    concordant, comparable = _first_event_by(ages.rule(slope, typical), last)
    return averaged(concordant) / averaged(comparable)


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
