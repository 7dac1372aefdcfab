"""Random effects, and Rubin's rules, for one number from each result."""

import math
from typing import NamedTuple

import numpy as np

from .._types import Floats

_GRID, _ROUNDS = 64, 8


class Combined(NamedTuple):
    mean: float = math.nan
    variance: float = math.nan
    freedom: float = math.nan
    between: float = math.nan
    """The variance from one result's truth to the next, or between imputations."""
    of_new_study: float = math.nan
    """The variance of its truth about the mean."""


def by_rubins_rules(values: Floats, variances: Floats) -> Combined:
    count, between = len(values), float(values.var(ddof=1))
    added = (1 + 1 / count) * between
    total = float(variances.mean()) + added
    freedom = (count - 1) * (total / added) ** 2 if added > 1e-100 * total else math.inf
    return Combined(float(values.mean()), total, freedom, between)


def by_random_effects(values: Floats, variances: Floats) -> Combined:
    """With Hartung and Knapp's variance."""
    if not variances.any():
        variances = np.full(len(values), np.finfo(float).tiny ** 0.25)
    between, freedom = _restricted_maximum(values, variances), len(values) - 1
    weights = 1 / (variances + between)
    mean = float(np.average(values, weights=weights))
    spread = float(weights @ np.square(values - mean)) / freedom
    # Results that agree to the last digit are no proof that each is exact.
    spread = spread if spread > 1e-20 else 1
    variance = spread / float(weights.sum())
    return Combined(mean, variance, freedom, between, variance + between)


def _restricted_maximum(values: Floats, variances: Floats) -> float:
    """The REML estimate. The likelihood can have two peaks, so a grid finds the higher, and then
    closes in on where its slope is 0."""

    def loss_and_slope(between: Floats) -> tuple[Floats, Floats]:
        weights = 1 / (variances + between[:, None])
        total = weights.sum(axis=1)
        squares = np.square(values - (weights @ values / total)[:, None])
        loss = np.log(total) + np.sum(weights * squares - np.log(weights), axis=1)
        return loss, total - np.sum(weights**2 * (squares + 1 / total[:, None]), axis=1)

    most = 4 * float(np.ptp(values)) ** 2
    if most == 0:
        return 0.0
    grid = np.append(0, np.geomspace(1e-8 * most, most, _GRID))
    best = int(loss_and_slope(grid)[0].argmin())
    low, high = grid[max(best - 1, 0)], grid[min(best + 1, _GRID)]
    for _ in range(_ROUNDS):
        grid = np.linspace(low, high, _GRID)
        falling = int(np.count_nonzero(loss_and_slope(grid)[1] < 0))
        low, high = grid[max(falling - 1, 0)], grid[min(falling, _GRID - 1)]
    return float(low)
