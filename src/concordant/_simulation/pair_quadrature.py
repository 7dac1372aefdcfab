"""Sums over ordered pairs of scores, reduced to a few hundred interpolation nodes.

An oracle needs the sum, over pairs in which score i is above score j, of f(score i) g(score j),
with ties counting half. f and g are smooth, so within a panel of scores they are polynomials,
and the sum becomes a small quadratic form that is worked out once for all f and g.
"""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._panels import NODES, RUNNING_WEIGHTS, Function, at_nodes, unit_panels
from .._types import Floats

# exp() of a wider gap between log hazards is close to overflowing.
MAX_SPREAD = 600


def check_spread(spread: float, name: str) -> None:
    if spread > MAX_SPREAD:
        raise ValueError(
            f"{name} spans {spread:.4g}, and at most {MAX_SPREAD} is supported: it must be a log "
            "hazard ratio"
        )


@dataclass(frozen=True)
class PairQuadrature:
    """Panels ascend along the first axis."""

    scores: Floats
    mass: Floats
    within: Floats
    """[panel, node of the higher score, node of the lower]."""

    @classmethod
    def of_values(
        cls,
        scores: Floats,
        shares: Floats | None = None,
        *,
        are_counts: bool = False,
        threads: int = 1,
    ) -> "PairQuadrature":
        """`scores` ascend. They are subjects, or levels with their shares or counts."""
        floors, totals, within = [], [], []
        for floor, span in unit_panels(scores):
            mass = None if shares is None else np.ascontiguousarray(shares[span])
            sums = _core.sum_ordered_pairs(
                values=scores[span],
                floor=floor,
                mass=mass,
                tied_mass=None if mass is None else mass * (mass - 1 if are_counts else mass),
                threads=threads,
            )
            floors.append(floor + NODES)
            totals.append(at_nodes(sums.total))
            within.append(at_nodes(sums.products))
        return cls(np.array(floors), np.array(totals), np.array(within))

    @classmethod
    def of_density(
        cls, density: Function, low: float, high: float, slope: float
    ) -> "PairQuadrature":
        """For scores slope * x, where x has this density between low and high."""
        count = int(np.ceil((high - low) * max(slope, 1)))
        width = (high - low) / count
        x = low + width * (np.arange(count)[:, None] + NODES)
        heights = density(x) * width
        mass = heights * RUNNING_WEIGHTS[-1]
        return cls(slope * x, mass, mass[:, :, None] * RUNNING_WEIGHTS * heights[:, None, :])

    def cumulative_hazards(self, log_baseline: Floats) -> Floats:
        """[panel, baseline value, node], capped where survival is 0 anyway."""
        return np.exp(np.minimum(self.scores[:, None, :] + log_baseline[:, None], 6.0))

    def pair_sums(self, fails: Floats, survives: Floats) -> Floats:
        """The sums with the higher score failing, and with either: one column for each case.

        Both arguments are laid out as [panel, case, node].
        """
        right, wrong = self._ordered(fails, survives), self._ordered(survives, fails)
        return np.array([right, right + wrong])

    def _ordered(self, higher: Floats, lower: Floats) -> Floats:
        higher_mass, lower_mass = ((v @ self.mass[:, :, None])[..., 0] for v in (higher, lower))
        across = (higher_mass[1:] * np.cumsum(lower_mass[:-1], axis=0)).sum(axis=0)
        return np.asarray(across + np.einsum("pcn,pcn->c", higher @ self.within, lower))
