"""Each row's chance of being under observation."""

import numpy as np
from scipy import optimize

from .curves import product_limit


def from_sample(time, exits, weights, entry=None, strata=None):
    """chance(i, u): Y(u) / (N S(u-)) in row i's stratum."""
    entry = np.full(len(time), -np.inf) if entry is None else entry
    strata = np.zeros(len(time)) if strata is None else strata

    def chance(i, u):
        own = weights * (strata == strata[i])
        size = sum(
            max(own @ (entry == start) - own @ ((time == start) & ~exits), 0)
            for start in np.unique(entry)
        )
        at_risk = (entry < u) & (time >= u)
        survival = product_limit(time, exits, u, own, before=True, entry=entry)
        return own @ at_risk / (size * survival) if survival else np.inf

    return chance


def score_groups(time, exits, weights, score, at, strata=None):
    """Each row's group: equal ones of the score, merged until each is followed to the horizon."""
    strata = np.zeros(len(time), int) if strata is None else strata
    groups = np.zeros(len(time), int)

    def is_known(rows):
        rows = rows & (weights > 0)
        last = time[rows].max(initial=-np.inf)
        return rows.any() and (last >= at or exits[rows & (time == last)].all())

    for stratum in np.unique(strata):
        inside = strata == stratum
        own = weights * inside
        size = min(own.sum() / own[own > 0].min(), 8 * np.count_nonzero(own))
        count = min(round(size ** (1 / 3)), 50)
        middle = np.array([own @ (score < each) + own @ (score == each) / 2 for each in score])
        equal = np.minimum(count * middle / own.sum() + 1e-9, count - 1).astype(int)
        merged = []
        for rows in (inside & (equal == number) for number in range(count)):
            merged.append(merged.pop() | rows if merged and not is_known(merged[-1]) else rows)
        while len(merged) > 1 and not is_known(merged[-1]):
            merged.append(merged.pop() | merged.pop())
        for rows in merged:
            groups[rows] = groups.max() + 1
    return groups


def from_curve(time, event):
    return lambda i, u: product_limit(time, event, u, reverse=True, before=True)


def from_cox_model(time, exits, weights, z, strata=None):
    """Breslow's ties, with events leaving first, and a baseline for each stratum."""
    strata = np.zeros(len(time)) if strata is None else strata
    censored = np.flatnonzero(~exits & (weights > 0))
    exposed = np.array(
        [
            (strata == strata[c]) & ((time > time[c]) | ((time == time[c]) & ~exits))
            for c in censored
        ]
    )

    def score(coef):
        hazards = exposed * weights * np.exp(z @ coef)
        return weights[censored] @ (z[censored] - hazards @ z / hazards.sum(axis=1)[:, None])

    ratios = np.exp(z @ optimize.root(score, np.zeros(z.shape[1]), tol=1e-14).x)
    steps = weights[censored] / (exposed @ (weights * ratios))

    def chance(i, u):
        passed = time[censored] < u
        return np.exp(-ratios[i] * (steps @ (passed & (strata[censored] == strata[i]))))

    return chance
