"""The random-effects model for values with known variances, fitted by REML."""

import math
from typing import NamedTuple

import numpy as np

from .._roots import find_root
from .._types import Floats

_GRID = 32


class RandomEffects(NamedTuple):
    mean: float = math.nan
    variance: float = math.nan
    """Of the mean: Hartung and Knapp's, but no less than the studies' own variances allow."""
    between: float = math.nan
    """The variance from one study's truth to the next."""
    i_squared: float = math.nan


def fit_random_effects(values: Floats, variances: Floats) -> RandomEffects:
    between, freedom = _restricted_maximum(values, variances), len(values) - 1
    weights = 1 / (variances + between)
    mean = float(np.average(values, weights=weights))
    spread = float(weights @ np.square(values - mean)) / freedom
    shares = (1 / variances) / np.sum(1 / variances)
    typical = freedom / np.sum((1 - shares) / variances)
    i_squared = float(between / (between + typical))
    return RandomEffects(mean, max(spread, 1) / float(weights.sum()), between, i_squared)


def _restricted_maximum(values: Floats, variances: Floats) -> float:
    """The likelihood can have two peaks, so a grid finds the higher before its slope is solved."""

    def fit(between: Floats) -> tuple[Floats, Floats, Floats]:
        weights = 1 / (variances + between[..., None])
        total = weights.sum(axis=-1)
        return weights, total, np.square(values - (weights @ values / total)[..., None])

    def slope_of_loss(between: float) -> float:
        weights, total, squares = fit(np.array(between))
        return float(1 - np.sum(weights**2 * (squares + 1 / total)) / total)

    most = 4 * float(np.ptp(values)) ** 2
    if most == 0:
        return 0.0
    grid = np.append(0, np.geomspace(1e-8 * most, most, _GRID))
    weights, total, squares = fit(grid)
    best = int(np.argmin(np.log(total) + np.sum(weights * squares - np.log(weights), axis=1)))
    ends = grid[max(best - 1, 0)], grid[min(best + 1, _GRID)]
    below, above = ((float(each), slope_of_loss(each)) for each in ends)
    return find_root(slope_of_loss, below, above, 1e-13) if below[1] < 0 < above[1] else grid[best]
