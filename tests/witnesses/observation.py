"""Each row's chance of being under observation."""

import numpy as np
from scipy import optimize, special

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
        count = max(min(round(size ** (1 / 3)), 50, int(size / 20 + 1e-9)), 1)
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


def censoring_index(time, exits, weights, scores, at, strata=None):
    """For a matrix of rows by models, in each stratum on its own."""
    strata = np.zeros(len(time), int) if strata is None else strata
    index = np.zeros(len(time))
    for rows in (strata == stratum for stratum in np.unique(strata)):
        t, censored, x = time[rows], ~exits[rows] & (time[rows] < at), scores[rows]
        w = weights[rows] / weights[rows & (weights > 0)].min()
        ranks = np.array([w @ (x < each) + (w @ (x == each) + 1) / 2 for each in x])
        z, hazard = special.ndtri(ranks / (w.sum() + 1)), np.zeros(len(t))
        for u in np.unique(t[censored & (w > 0)]):
            exposed = (t > u) | ((t == u) & censored)
            hazard += exposed * (w @ (censored & (t == u))) / (w @ exposed)
        z -= np.average(z, axis=0, weights=w * hazard)
        information = (w * hazard * z.T) @ z
        information += np.eye(len(information)) * np.diag(information).mean() / 1000
        step = np.linalg.solve(information, (w * (censored - hazard)) @ z)
        index[rows] = (z * step).sum(axis=1) * np.sign(step.sum())
    return index


def from_curve(time, event):
    return lambda i, u: product_limit(time, event, u, reverse=True, before=True)


def from_cox_model(time, exits, weights, z, strata=None):
    """Efron's ties, with events leaving first, and a baseline for each stratum."""
    strata = np.zeros(len(time)) if strata is None else strata
    censored = np.flatnonzero(~exits & (weights > 0))
    exposed = np.array(
        [
            (strata == strata[c]) & ((time > time[c]) | ((time == time[c]) & ~exits))
            for c in censored
        ]
    )

    # The k-th of d rows that are censored together meets the others with k / d of their hazard
    # gone, and has their mean weight.
    tied = (strata[censored, None] == strata) & (time[censored, None] == time) & ~exits
    tied &= weights > 0
    gone = np.array([tied[k, :c].sum() / tied[k].sum() for k, c in enumerate(censored)])
    exposed, own = exposed - gone[:, None] * tied, tied @ weights / tied.sum(axis=1)

    def score(coef):
        hazards = exposed * weights * np.exp(z @ coef)
        return weights[censored] @ z[censored] - own @ (hazards @ z / hazards.sum(axis=1)[:, None])

    ratios = np.exp(z @ optimize.root(score, np.zeros(z.shape[1]), tol=1e-14).x)
    steps = own / (exposed @ (weights * ratios))

    def chance(i, u):
        passed = time[censored] < u
        return np.exp(-ratios[i] * (steps @ (passed & (strata[censored] == strata[i]))))

    return chance
