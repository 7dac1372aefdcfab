"""The intervals of ICI, E50 and E90.

They are sizes of a fitted curve's departure from the diagonal, which noise can only raise. So an
interval is the range of that size over the curves that the data do not rule out.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._results import new_cells
from .._results.intervals import UNBOUNDED, normal_limit, tail_share
from .._types import Array, Floats
from .calibration_curve import LinkFit, from_link, interval_of_groups, to_link

QUANTILES = {"ici": None, "e50": 0.5, "e90": 0.9}
_DIRECTIONS = 200


class DistanceInterval(NamedTuple):
    quantile: float | None
    """None for the mean."""
    fit: LinkFit | None
    sketch: Array
    """A few predictions that stand for the fit's rows, with their shares."""
    points: Array
    """As in `CalibrationCurve`."""
    error_of_predictions: float
    """The standard error that a known curve would leave."""

    def ends(self, cell: Array, confidence_level: float) -> tuple[float, float]:
        estimate = float(cell["estimate"])
        _, limit = UNBOUNDED.interval(new_cells(0, 1, like=cell), confidence_level)
        if math.isnan(estimate) or math.isinf(limit):
            return (math.nan, math.nan) if math.isnan(estimate) else (0.0, 1.0)
        own = near = far = np.zeros((1, 0))
        if self.fit is not None:
            own, near, far = self._of_curves(self.fit, limit, confidence_level)
        predicted = self.points["predicted"]
        low, high = interval_of_groups(self.points, confidence_level)
        fitted = self._sizes(own, np.abs(self.points["observed"] - predicted)).item()
        least = self._sizes(near, np.abs(predicted.clip(low, high) - predicted)).min()
        most = self._sizes(far, np.maximum(predicted - low, high - predicted)).max()
        # The sketch is rough, so it gives only how far the size moves.
        down = estimate * max(1 - least / fitted, 0) if fitted > 0 else estimate
        below, above = np.hypot([down, max(most - fitted, 0)], limit * self.error_of_predictions)
        return float(max(estimate - below, 0)), float(min(estimate + above, 1))

    def _of_curves(
        self, fit: LinkFit, limit: float, confidence_level: float
    ) -> tuple[Floats, Floats, Floats]:
        """Curves by the sketch's distances: the fit's own, and those at the ends of its region."""
        variances, axes = np.linalg.eigh(fit.covariance)
        normal = normal_limit(confidence_level)
        errors = np.sqrt(np.maximum(variances, 1e-30)) * limit / normal
        effect = fit.coef @ axes / errors
        size = float(np.linalg.norm(effect))
        # The way towards the diagonal is longer than z, as noise lies in every coefficient.
        least_size = _least_size(size, len(effect), confidence_level)
        directions = np.vstack([_directions(len(effect)), -effect / (size or 1)])
        steps = directions * errors @ axes.T
        near = fit.coef + (size - least_size) * steps if least_size > 0 else 0 * fit.coef[None]

        predicted = self.sketch["predicted"]
        link = to_link(predicted)
        design, diagonal = fit.design(link).T, from_link(link)
        own, near, far = (
            np.abs(from_link(link + each @ design) - diagonal)
            for each in (fit.coef[None], near, fit.coef + normal * steps)
        )
        return own, near, far

    def _sizes(self, of_sketch: Floats, of_points: Floats) -> Floats:
        distances = np.hstack([of_sketch, np.tile(of_points, (len(of_sketch), 1))])
        shares = np.append(self.sketch["share"], self.points["share"])
        if self.quantile is None:
            return np.asarray(distances @ shares)
        order = distances.argsort(axis=1)
        place = (shares[order].cumsum(axis=1) < self.quantile - 1e-9).sum(axis=1)
        curves = np.arange(len(distances))
        return np.asarray(distances[curves, order[curves, place]])


def _least_size(size: float, coefficients: int, confidence_level: float) -> float:
    """The lower bound on the true length of a vector of standard normal estimates."""
    chance = 1 - tail_share(confidence_level)
    if size > 100:
        return size - normal_limit(confidence_level)
    return math.sqrt(
        _core.noncentrality(statistic=size**2, freedom=coefficients, chance_below=chance)
    )


def _directions(width: int) -> Floats:
    """Spread evenly over a circle or a sphere, by the golden angle."""
    turns = np.arange(_DIRECTIONS) * math.pi * (3 - math.sqrt(5))
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    if width == 2:
        return circle
    heights = (2 * np.arange(_DIRECTIONS) + 1) / _DIRECTIONS - 1
    return np.column_stack([circle * np.sqrt(1 - heights**2)[:, None], heights])
