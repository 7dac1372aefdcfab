import numpy as np

from .curves import product_limit


def thresholds(marker):
    return np.append(-np.inf, np.unique(marker))


def trapezoids(tp, fp):
    return np.sum((fp[:-1] - fp[1:]) * (tp[:-1] + tp[1:]) / 2)


def weighted_curve(marker, cases, controls):
    positive = marker > thresholds(marker)[:, None]
    return positive @ cases / cases.sum(), positive @ controls / controls.sum()


def ipcw_weights(time, status, t, weights, training=None):
    """Status 1 is the cause of interest, and 2 competes."""
    source = (time, status > 0) if training is None else training

    def followed(at, before):
        sizes = weights if training is None else 1
        return product_limit(*source, at, sizes, reverse=True, before=before)

    exit_weight = np.array(
        [
            w / followed(u, True) if s and u <= t and w else 0
            for u, s, w in zip(time, status, weights, strict=True)
        ]
    )
    survivors = weights * ((time > t) | ((time == t) & (status == 0))) / (followed(t, True) or 1)
    return exit_weight * (status == 1), exit_weight * (status == 2) + survivors


def ipcw_influence(time, status, marker, t, weights, training=None):
    """Scaled so that its squares sum to the variance."""
    cases, controls = ipcw_weights(time, status, t, weights, training)
    wins = (np.sign(marker[:, None] - marker) + 1) / 2
    pairs = np.outer(cases, controls) / cases.sum() / controls.sum()
    centred = pairs * (wins - np.sum(pairs * wins))
    direct = centred.sum(axis=0) + centred.sum(axis=1)
    influence = direct.copy()
    for u in (
        np.unique(time[(time < t) & (status == 0) & (weights > 0)]) if training is None else ()
    ):
        at_risk, censored = weights * (time >= u), weights * ((time == u) & (status == 0))
        martingale = censored - at_risk * censored.sum() / at_risk.sum()
        influence += martingale * direct[time > u].sum() / at_risk.sum()
    n = np.count_nonzero(weights)
    return influence * np.sqrt(n / (n - 1))


def roles(time, status, t, weights, chance, entry=None):
    """Each row's weight as a case and as a control."""
    entry = np.full(len(time), -np.inf) if entry is None else entry
    cases, controls = np.zeros((2, len(time)))
    for i in np.flatnonzero(weights):
        if status[i] and time[i] <= t:
            (cases if status[i] == 1 else controls)[i] = weights[i] / chance(i, time[i])
        elif entry[i] < t <= time[i]:
            controls[i] = weights[i] / chance(i, t)
    return cases, controls


def area(marker, cases, controls, strata=None):
    pairs = np.outer(cases, controls) * (True if strata is None else strata[:, None] == strata)
    return np.sum(pairs * (np.sign(marker[:, None] - marker) + 1) / 2) / pairs.sum()


def bayes_curve(time, event, marker, t):
    everyone = product_limit(time, event, t)
    positive = marker > thresholds(marker)[:, None]
    within = np.array([product_limit(time, event, t, rows) for rows in positive])
    share = positive.mean(axis=1)
    return share * (1 - within) / (1 - everyone), share * within / everyone


def neighbour_curve(time, event, marker, t, span, window):
    n, ascending = len(marker), np.sort(marker)
    mid_rank = np.array([np.sum(marker < x) + np.sum(marker <= x) for x in marker]) / 2

    def near(i):
        if window == "rank":
            return np.abs(mid_rank - mid_rank[i]) < n * span
        reach = ascending[min(np.sum(marker < marker[i]) + int(n * span + 0.5), n - 1)] - marker[i]
        return np.abs(marker - marker[i]) <= reach

    survival = np.array([product_limit(time, event, t, near(i)) for i in range(n)])
    return weighted_curve(marker, 1 - survival, survival)
